//! The two functions that a scheduler calls, wherever it likes.

use crate::data::chunks::{Choice, Chunk, Fetch, Pass, Recount, Wire, garbled};
use crate::data::points::Points;
use crate::kernels::centers::Pulls;
use crate::kernels::grid::{Grids, ListCells};
use crate::kernels::neighbors::Lists;
use crate::kernels::rows::Draw;
use crate::methods::nmf::{AddUp, Factors};
use crate::methods::spatial::clip_chunk;
use crate::{Context, Result};

/// Evaluates an expression with the pass of a request, whichever it is.
macro_rules! with_pass {
    ($request:expr, |$choice:pat_param, $pass:ident| $body:expr) => {
        with_pass!(@ $request, $choice, $pass, $body, Fetch, Recount, Draw, Grids, ListCells, Lists, Pulls, AddUp, Factors)
    };
    (@ $request:expr, $choice:pat_param, $pass:ident, $body:expr, $($type:ty),+) => {{
        let mut rest: &[u8] = $request;
        let (stage, $choice) = <(String, Choice)>::take(&mut rest)?;
        match stage.as_str() {
            $(<$type>::STAGE => <$type>::take(&mut rest).and_then(|$pass| $body),)+
            _ => Err(garbled()),
        }
    }};
}

/// A chunk's part of a [`Job`](crate::chunks::Job): one, or one per shard, or none if it has no row in use.
/// It leaves the chunk's new state in the chunk.
///
/// ```
/// use datapith::chunks::{Chunk, Chunked, Job, Scheduler, map_chunk};
/// use datapith::{Context, Result, ndarray};
///
/// struct OneByOne<'a>(Vec<Chunk<'a>>);
///
/// impl Scheduler for OneByOne<'_> {
///     fn run(&self, job: &Job, context: &Context) -> Result<Vec<Vec<u8>>> {
///         let part = |&i: &usize| map_chunk(&job.request, &mut self.0[i].clone(), context);
///         Ok(job.chunks.iter().map(part).collect::<Result<Vec<_>>>()?.concat())
///     }
/// }
///
/// let (halves, context) = ([ndarray::array![[0.0], [1.0]], ndarray::array![[9.0]]], Context::new());
/// let chunk = |index: usize| Chunk { table: (&halves[index]).into(), side: None, index, first_row: 2 * index, state: vec![] };
/// let surveys = vec![("left".into(), chunk(0).survey(&context)?), ("right".into(), chunk(1).survey(&context)?)];
/// let chunked = Chunked::new(OneByOne(vec![chunk(0), chunk(1)]), surveys, None)?;
/// let found = datapith::fuzzy_cmeans(chunked.table(), 1, &Default::default(), &context)?;
/// assert!((found.centers[(0, 0)] - 10.0 / 3.0).abs() < 1e-12);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn map_chunk(request: &[u8], chunk: &mut Chunk, context: &Context) -> Result<Vec<Vec<u8>>> {
    with_pass!(request, |choice, pass| {
        let points = chosen(chunk, choice, context)?;
        if points.n_rows() == 0 {
            return Ok(Vec::new());
        }
        pass.map(&points, chunk, context)?.iter().map(Wire::to_bytes).collect()
    })
}

/// Makes one part of several, which are in the chunks' order. An empty part stands for none.
pub fn merge_parts(request: &[u8], parts: &[&[u8]]) -> Result<Vec<u8>> {
    let mut parts = parts.iter().filter(|part| !part.is_empty()).peekable();
    if parts.peek().is_none() {
        return Ok(Vec::new());
    }
    with_pass!(request, |_, pass| pass.merge(parts.map(|part| Wire::from_bytes(part)))?.to_bytes())
}

fn chosen<'a>(chunk: &Chunk<'a>, choice: Choice, context: &Context) -> Result<Points<'a>> {
    let mut points = if choice.omits { chunk.complete(context)? } else { Points::new(chunk.table) };
    if let Some(window) = &choice.window {
        points = clip_chunk(&points, window, context)?;
    }
    Ok(choice.columns.map_or_else(|| points.clone(), |columns| points.select_columns(columns)))
}
