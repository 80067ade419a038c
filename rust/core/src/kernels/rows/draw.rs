//! Drawing a [`Sample`] from chunks: each gives its rows below the threshold, and the least keys win.

use super::Sample;
use crate::base::buffer;
use crate::data::chunks::{Chunk, CopiedRows, Merging, Pass, Wire, merge_all, wire};
use crate::data::points::Points;
use crate::{Context, Result};

/// A pass costs far more than this many values, so a draw brings enough for a later, larger one.
const FEWEST_VALUES: usize = 1 << 21;
const MOST_SPARE_ROWS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub(crate) struct Draw {
    threshold: u64,
    size: usize,
    random_state: u64,
}

wire!(Draw { threshold, size, random_state });

impl Pass for Draw {
    const STAGE: &'static str = "drawing a sample";
    /// Distinct rows in the table's order, and their keys.
    type Part = (CopiedRows, Vec<u64>);

    fn merging(&self) -> Merging {
        // With a high threshold every chunk may give a whole sample.
        if self.threshold < u64::MAX / 2 { Merging::Collect } else { Merging::Tree }
    }

    fn map(
        &self,
        points: &Points,
        chunk: &mut Chunk,
        context: &Context,
    ) -> Result<Vec<Self::Part>> {
        let (side, Self { threshold, size, random_state }) = (chunk.side_of(points)?, *self);
        let target = chunk.side.map(|_| &side[..]);
        let mut sample = Sample::below(threshold, points, target, size, random_state, context)?;
        sample.picks.sort_unstable_by_key(|pick| pick.row);
        let mut rows = CopiedRows::read(&points.select_rows(sample.rows()?), chunk, context)?;
        rows.copies = buffer::collect(sample.picks.iter().map(|pick| pick.copies as usize))?;
        Ok(vec![(rows, buffer::collect(sample.picks.iter().map(|pick| pick.key))?)])
    }

    fn merge(&self, parts: impl Iterator<Item = Result<Self::Part>>) -> Result<Self::Part> {
        let (mut rows, keys) = merge_all(parts, |(rows, keys), part| {
            buffer::reserve(keys, part.1.len())?;
            keys.extend(part.1);
            rows.append(part.0)
        })?;
        let mut order = buffer::collect(keys.iter().copied().zip(0usize..))?;
        order.sort_unstable();
        order.dedup_by(|copy, kept| {
            rows.copies[kept.1] += if copy.0 == kept.0 { rows.copies[copy.1] } else { 0 };
            copy.0 == kept.0
        });
        let mut kept = buffer::collect(order.iter().take(self.size).map(|&(_, row)| row))?;
        kept.sort_unstable();
        Ok((rows.select(&kept)?, buffer::collect(kept.iter().map(|&row| keys[row]))?))
    }
}

impl Sample {
    /// Points at hand from which a draw of `size` gives the same rows, with the same numbers of copies,
    /// as one from `points`, which may be chunked. The values beside a chunk count as its target.
    pub fn source<'a>(
        points: &Points<'a>,
        size: usize,
        random_state: u64,
        context: &Context,
    ) -> Result<Points<'a>> {
        if !points.is_chunked() {
            return Ok(points.clone());
        }
        let size = size.max((FEWEST_VALUES / points.table().shape().1).min(MOST_SPARE_ROWS));
        points.fetched((size, random_state).to_bytes()?, || {
            Self::raising_threshold(points.n_rows(), size, |threshold| {
                let (rows, keys) = points.pass(&Draw { threshold, size, random_state }, context)?;
                Ok((rows, keys.len()))
            })
        })
    }

    /// At most `size` distinct rows of points that may be chunked, in key order, with the sample.
    pub fn take<'a>(
        points: &Points<'a>,
        size: usize,
        random_state: u64,
        context: &Context,
    ) -> Result<(Points<'a>, Self)> {
        let source = Self::source(points, size, random_state, context)?;
        let side = source.side()?;
        let target = (!side.is_empty()).then_some(&side[..]);
        let sample = Self::draw_with(&source, target, size, random_state, context)?;
        Ok((source.select_rows(sample.rows()?), sample))
    }
}
