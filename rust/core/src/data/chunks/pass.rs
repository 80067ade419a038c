//! One pass over all chunks: what is asked of each, and how the answers merge.

use super::{Wire, garbled, wire};
use crate::data::points::{Origin, Points};
use crate::{Context, Result, Table};

/// Runs passes over the chunks, wherever they are.
pub trait Scheduler: Sync {
    /// Calls `map_chunk` on the chunks, and merges the parts as the job says. It returns what is left
    /// of them, in the chunks' order.
    fn run(&self, job: &Job, context: &Context) -> Result<Vec<Vec<u8>>>;
}

/// A pass, as a scheduler sees it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Job {
    /// What to hand to `map_chunk` and `merge_parts`.
    pub request: Vec<u8>,
    /// How the parts are brought together.
    pub merging: Merging,
    /// The chunks to visit, in ascending order.
    pub chunks: Vec<usize>,
    /// Whether later passes need the state that this one leaves in each chunk.
    pub keeps_state: bool,
}

/// How the parts of a pass are brought together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Merging {
    /// Merging does not shrink them, so they go to the caller as they are.
    Collect,
    /// Any neighbouring parts may be merged, and again.
    Tree,
    /// Each chunk gives this many parts. All those of one number are merged in a single call.
    Shuffle(usize),
}

/// Some rows of a chunked table, where they are.
#[derive(Debug, Clone)]
pub struct Chunk<'a> {
    /// The rows.
    pub table: Table<'a>,
    /// A value for each of them, if the table has such.
    pub side: Option<&'a [f64]>,
    /// The chunk's number.
    pub index: usize,
    /// The position of its first row in the whole table.
    pub first_row: usize,
    /// What an earlier pass left here.
    pub state: Vec<u8>,
}

/// Which of a chunk's rows and columns a pass is about.
#[derive(Debug, Clone, Default)]
pub(crate) struct Choice {
    /// Whether there are rows with missing values to leave out.
    pub omits: bool,
    /// The window that rows must lie in, for the method that knows how to read it.
    pub window: Option<Vec<u8>>,
    pub columns: Option<Vec<usize>>,
}

wire!(Choice { omits, window, columns });

pub(crate) trait Pass: Wire {
    /// Tells the pass from all others, and shows as its stage.
    const STAGE: &'static str;
    type Part: Wire;

    fn merging(&self) -> Merging {
        Merging::Tree
    }

    fn visits(&self, _chunk: usize) -> bool {
        true
    }

    fn keeps_state(&self) -> bool {
        false
    }

    /// One part, or one per shard of a shuffle. There is at least one point.
    fn map(&self, points: &Points, chunk: &mut Chunk, context: &Context)
    -> Result<Vec<Self::Part>>;

    /// There is at least one part, and they are in the chunks' order.
    fn merge(&self, parts: impl Iterator<Item = Result<Self::Part>>) -> Result<Self::Part>;
}

/// Merges each later part into the first.
pub(crate) fn merge_all<T>(
    mut parts: impl Iterator<Item = Result<T>>,
    mut add: impl FnMut(&mut T, T) -> Result<()>,
) -> Result<T> {
    let mut total = parts.next().ok_or_else(garbled)??;
    parts.try_for_each(|part| add(&mut total, part?)).map(|()| total)
}

impl Points<'_> {
    pub fn is_chunked(&self) -> bool {
        self.table.chunks().is_some()
    }

    pub(super) fn choice(&self) -> Choice {
        let columns = self.columns.as_deref().cloned();
        match &self.origin {
            Origin::Chunks(kept) => {
                Choice { omits: kept.omits, window: kept.window.clone(), columns }
            }
            _ => Choice { columns, ..Choice::default() },
        }
    }

    /// The result of a pass over chunked points. `None` if it met no row.
    pub fn run<P: Pass>(&self, pass: &P, context: &Context) -> Result<Option<P::Part>> {
        let chunked = self.table.chunks().ok_or_else(garbled)?;
        let mut request = (P::STAGE.to_string(), self.choice()).to_bytes()?;
        pass.put(&mut request)?;
        let lengths = chunked.lengths().enumerate();
        let chunks =
            lengths.filter(|&(i, rows)| rows > 0 && pass.visits(i)).map(|(i, _)| i).collect();
        let job = Job { request, merging: pass.merging(), chunks, keeps_state: pass.keeps_state() };
        let stage = context.stage(P::STAGE, 1);
        stage.advance(0)?;
        let parts = chunked.scheduler.run(&job, context)?;
        stage.advance(1)?;
        let mut parts = parts.into_iter().filter(|part| !part.is_empty()).peekable();
        parts
            .peek()
            .is_some()
            .then(|| pass.merge(parts.map(|part| Wire::from_bytes(&part))))
            .transpose()
    }

    /// The result of a pass that is sure to meet a row.
    pub fn pass<P: Pass>(&self, pass: &P, context: &Context) -> Result<P::Part> {
        self.run(pass, context)?.ok_or_else(garbled)
    }
}
