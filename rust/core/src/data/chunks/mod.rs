//! Tables whose rows are elsewhere, in chunks.
//!
//! A method runs its usual code on such a table. The few kernels that read every row send a [`Pass`]
//! to the chunks instead, and everything else works on rows that were fetched.

mod fetch;
mod pass;
mod survey;
mod wire;

use std::fmt;
use std::sync::OnceLock;

pub(crate) use fetch::{CopiedRows, Fetch, Fetched};
pub(crate) use pass::{Choice, Pass, merge_all};
pub use pass::{Chunk, Job, Merging, Scheduler};
pub(crate) use survey::{Kept, Recount, Survey};
pub(crate) use wire::{Wire, garbled, wire, wire_as};

use crate::base::error::ensure_input;
use crate::data::table::Storage;
use crate::{Result, Table};

/// A table in chunks of rows, each of which has been looked over by [`Chunk::survey`].
pub struct Chunked<'a> {
    scheduler: Box<dyn Scheduler + 'a>,
    surveys: Vec<Survey>,
    /// What messages call each chunk.
    labels: Vec<String>,
    /// The position of each chunk's first row, and then the number of rows.
    starts: Vec<usize>,
    /// What messages call the value that goes with each row, if there is one.
    side: Option<String>,
    /// The whole table, if it is in memory and the chunks are only slices of it.
    here: Option<Table<'a>>,
    /// Rows that were fetched. They stay as long as the table, so that they can be borrowed like it.
    shelf: OnceLock<Box<Fetched>>,
}

impl<'a> Chunked<'a> {
    /// From each chunk's label and survey, in order. `side` names the values that chunks carry beside
    /// their rows: the target of `select_features`, or the weights of `fuzzy_cmeans`.
    pub fn new(
        scheduler: impl Scheduler + 'a,
        chunks: Vec<(String, Vec<u8>)>,
        side: Option<String>,
    ) -> Result<Self> {
        let surveys = chunks.iter().map(|(_, survey)| Survey::from_bytes(survey));
        let surveys: Vec<Survey> = surveys.collect::<Result<_>>()?;
        ensure_input!(!surveys.is_empty(), "the table has no chunks; pass one row per sample");
        let mut starts = vec![0];
        for (survey, (label, _)) in surveys.iter().zip(&chunks) {
            ensure_input!(
                survey.layout() == surveys[0].layout(),
                "{label} differs from {} in its columns or their type; give all the same ones",
                chunks[0].0
            );
            starts.push(starts[starts.len() - 1] + survey.rows);
        }
        let labels = chunks.into_iter().map(|(label, _)| label).collect();
        let (scheduler, shelf) = (Box::new(scheduler), OnceLock::new());
        Ok(Self { scheduler, surveys, labels, starts, side, here: None, shelf })
    }

    pub(crate) fn of_table(self, table: Table<'a>) -> Self {
        Self { here: Some(table), ..self }
    }

    /// What the methods take: the grid estimators, `morisita_index`, `intrinsic_dimension`, Levina-Bickel,
    /// TwoNN, `correlation_dimension`, `select_features`, `fuzzy_cmeans`, `nmf` and `select_representatives`.
    /// The others return an error.
    pub fn table(&self) -> Table<'_> {
        Table::new(Storage::Chunked(self))
    }

    /// The number of columns, and whether they hold `f32`.
    pub(crate) fn layout(&self) -> (usize, bool) {
        self.surveys[0].layout()
    }

    pub(crate) fn n_rows(&self) -> usize {
        self.starts[self.surveys.len()]
    }

    pub(crate) fn lengths(&self) -> impl Iterator<Item = usize> + Clone {
        self.surveys.iter().map(|survey| survey.rows)
    }

    pub(crate) fn has_side(&self) -> bool {
        self.side.is_some()
    }
}

impl fmt::Debug for Chunked<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} rows in {} chunks", self.n_rows(), self.surveys.len())
    }
}
