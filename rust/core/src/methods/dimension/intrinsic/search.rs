//! Which rows to ask about, and their neighbours among all rows.

use std::sync::Arc;

use super::PATCH_RANK;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::vectorized;
use crate::kernels::geometry::{Space, dot};
use crate::kernels::neighbors::{most_neighbors, nearest_of_rows};
use crate::kernels::rows::Sample;
use crate::measure::Neighborhoods;
use crate::{Context, Result};

/// Many queries look a short way, for precise counts. A large table gets the lesser number.
const QUERIES: (usize, usize) = (1024, 2048);
const QUERY_WORK: usize = 1 << 30;
/// A quarter as many look further: each sees more rows, so they are as precise.
const MIDDLE_RANK: usize = 64;
/// A few anchors look far, for patches and for the profile at large distances.
const ANCHORS: usize = 64;
const FAR_RANK: usize = 1024;
/// Beyond that rank they look among one row in this many, and so on.
pub(super) const THINNING: usize = 8;
/// Rows are chosen from a random sample of at least this many.
const POOL: usize = 1 << 14;

/// The neighbours of some rows, with the space that they were found in.
#[derive(Clone)]
pub(super) struct Layer<'a> {
    pub space: Space<'a>,
    pub found: Arc<Neighborhoods>,
}

/// As many neighbours as a power of two up to `most` allows, within half of the rows.
fn rank(most: usize, n_rows: usize, theiler: usize) -> usize {
    1 << most.min(most_neighbors(n_rows, theiler).div_ceil(2)).max(1).ilog2()
}

fn query_count(n_rows: usize, width: usize) -> usize {
    (QUERY_WORK / n_rows.saturating_mul(width)).clamp(QUERIES.0, QUERIES.1)
}

pub(super) struct Search<'a> {
    /// It may go on past `PATCH_RANK`.
    pub near: Layer<'a>,
    pub middle: Layer<'a>,
    /// Among all rows, then among one in `THINNING`, and so on.
    pub far: Vec<Layer<'a>>,
    /// A random sample of the rows, from the middle of the data to its rim.
    pub pool: Vec<usize>,
    /// How many rows were searched.
    pub n_rows: usize,
}

impl<'a> Search<'a> {
    pub fn run(space: &Space<'a>, theiler: usize, context: &Context) -> Result<Self> {
        let n_rows = space.n_rows();
        let pool = from_centre_out(space, context)?;
        let width = if space.metric().is_matrix() { 1 } else { space.n_columns() };
        let n_queries = query_count(n_rows, width);
        let mut sets = Vec::new();
        // If the middle search asks about every row, it serves as the near one too.
        let near = (n_queries / 4 < n_rows).then_some((n_queries, PATCH_RANK));
        for (count, most) in near.into_iter().chain([(n_queries / 4, MIDDLE_RANK)]) {
            let rows =
                if count < n_rows { evenly(&pool, count)? } else { buffer::collect(0..n_rows)? };
            sets.push((rows, rank(most, n_rows, theiler)));
        }
        sets.push((evenly(&pool, ANCHORS)?, rank(FAR_RANK, n_rows, theiler)));
        let search =
            |(rows, k): &(Vec<usize>, usize)| nearest_of_rows(space, rows, *k, theiler, context);
        let found = sets.iter().map(search).collect::<Result<Vec<_>>>()?;
        let layer = |((queries, _), nearest)| Layer {
            space: space.clone(),
            found: Arc::new(Neighborhoods { queries, nearest }),
        };
        let mut layers: Vec<Layer> = sets.into_iter().zip(found).map(layer).collect();
        let mut far = layers.split_off(layers.len() - 1);
        let (near, middle) = (layers[0].clone(), layers[layers.len() - 1].clone());
        let mut size = n_rows;
        while size > 4 * FAR_RANK && most_neighbors(size / THINNING, theiler) > FAR_RANK / 4 {
            size /= THINNING;
            let thinned = space.select_rows(evenly(&pool, size)?);
            let anchors = evenly(&buffer::collect(0..thinned.n_rows())?, ANCHORS)?;
            let k = rank(FAR_RANK, thinned.n_rows(), theiler);
            let found = Arc::new(Neighborhoods::find(&thinned, anchors, k, theiler, context)?);
            far.push(Layer { space: thinned, found });
        }
        Ok(Self { near, middle, far, pool, n_rows })
    }
}

/// Up to `count` of `items` at even steps.
pub(super) fn evenly(items: &[usize], count: usize) -> Result<Vec<usize>> {
    let (len, count) = (items.len() as u64, count.min(items.len()) as u64);
    buffer::collect((0..count).map(|i| items[((i * len + len / 2) / count) as usize]))
}

/// Up to [`POOL`] random rows, by distance from their mean. Even steps along this order cover the
/// middle and the rim alike, and neither row order nor a shift, scaling or rotation changes them.
fn from_centre_out(space: &Space, context: &Context) -> Result<Vec<usize>> {
    let rows = match space.n_rows() {
        all if all <= POOL => buffer::collect(0..all)?,
        _ => Sample::draw(space.points(), POOL, 0, context)?.rows()?,
    };
    // A row's squared distances to all others grow with its distance from the mean.
    let squares = match space.known_sums().filter(|_| rows.len() < space.n_columns()) {
        Some(sums) => {
            buffer::collect(rows.iter().map(|&a| rows.iter().map(|&b| sums.between(a, b)).sum()))?
        }
        None => {
            squares_from_mean(&space.as_queries(buffer::collect(rows.iter().copied())?), context)?
        }
    };
    let mut keyed = buffer::collect(squares.into_iter().map(f64::to_bits).zip(rows))?;
    keyed.sort_unstable();
    buffer::collect(keyed.into_iter().map(|(_, position)| position))
}

/// A row of distances needs no centre: its own sum of squares is taken.
fn squares_from_mean(space: &Space, context: &Context) -> Result<Vec<f64>> {
    const PARTS: usize = 16;
    let (n_rows, width) = (space.n_rows(), space.n_columns());
    let context = context.for_work(n_rows.saturating_mul(width));
    let parts = || blocks(n_rows, n_rows.div_ceil(PARTS));
    let mut centre = buffer::zeros::<f64>(width)?;
    if !space.metric().is_matrix() {
        let sums = context.map(parts(), |room, rows| {
            let (room, mut sums) = (buffer::scratch(room, width)?, buffer::zeros::<f64>(width)?);
            vectorized!(_ => for row in rows {
                sums.iter_mut().zip(space.row(row, room)).for_each(|(sum, x)| *sum += x);
            });
            Ok(sums)
        })?;
        for sums in sums {
            centre.iter_mut().zip(sums).for_each(|(mean, sum)| *mean += sum / n_rows as f64);
        }
    }
    let squares = context.map(parts(), |room, rows| {
        let (room, centred) = buffer::scratch(room, 2 * width)?.split_at_mut(width);
        let mut squares = buffer::with_capacity(rows.len())?;
        vectorized!(_ => for row in rows {
            for (to, (x, mean)) in centred.iter_mut().zip(space.row(row, room).iter().zip(&centre)) {
                *to = x - mean;
            }
            squares.push(dot(centred, centred));
        });
        Ok(squares)
    })?;
    buffer::collect(squares.into_iter().flatten())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_steps_are_distinct_and_span_the_list() {
        let items: Vec<usize> = (0..10).collect();
        assert_eq!(evenly(&items, 2).unwrap(), [2, 7]);
        assert_eq!(evenly(&items, 99).unwrap(), items);
        assert!(evenly(&items, 9).unwrap().is_sorted_by(|a, b| a < b));
    }
}
