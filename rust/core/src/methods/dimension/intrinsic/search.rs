//! Which rows to ask about, and their neighbours among all rows.

use std::sync::Arc;

use super::{IntrinsicOptions, MIN_ROWS, PATCH_RANK};
use crate::base::buffer;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::kernels::geometry::{Space, dot};
use crate::kernels::neighbors::{measure_ahead, most_neighbors, nearest_of_sets};
use crate::kernels::rows::Sample;
use crate::measure::{ChunkedKnn, Neighborhoods, Wanted};
use crate::prepare::Findings;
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
pub(super) const THINNING: usize = 32;
/// Rows are chosen from a random sample of at least this many.
const POOL: usize = 1 << 14;

/// The neighbours of some rows, with the space that they were found in.
#[derive(Clone)]
pub(super) struct Layer<'a> {
    pub space: Space<'a>,
    pub found: Arc<Neighborhoods>,
}

impl<'a> Layer<'a> {
    /// As many as a power of two up to `most` allows, within half of the rows.
    pub fn find(
        space: &Space<'a>,
        rows: Vec<usize>,
        most: usize,
        theiler: usize,
        context: &Context,
    ) -> Result<Self> {
        let found = Neighborhoods::find(
            space,
            rows,
            rank(most, space.n_rows(), theiler),
            theiler,
            context,
        )?;
        Ok(Self { space: space.clone(), found: Arc::new(found) })
    }
}

fn rank(most: usize, n_rows: usize, theiler: usize) -> usize {
    1 << most.min(half_of_neighbors(n_rows, theiler)).max(1).ilog2()
}

fn query_count(n_rows: usize, width: usize) -> usize {
    (QUERY_WORK / n_rows.saturating_mul(width)).clamp(QUERIES.0, QUERIES.1)
}

/// The numbers of rows in the thinned layers.
fn layer_sizes(n_rows: usize, theiler: usize) -> impl Iterator<Item = usize> {
    let thinner = move |&size: &usize| {
        (half_of_neighbors(size, theiler) >= FAR_RANK).then_some(size / THINNING)
    };
    std::iter::successors(Some(n_rows / THINNING), thinner)
        .take_while(move |&size| half_of_neighbors(size, theiler) >= 2 * MIN_ROWS)
}

fn half_of_neighbors(n_rows: usize, theiler: usize) -> usize {
    most_neighbors(n_rows, theiler).div_ceil(2)
}

pub(super) struct Search<'a> {
    /// It may go on past `PATCH_RANK`.
    pub near: Layer<'a>,
    pub middle: Layer<'a>,
    /// Among all rows, then among one in `THINNING`, and so on.
    pub far: Vec<Layer<'a>>,
    /// How many rows were searched.
    pub n_rows: usize,
}

impl<'a> Search<'a> {
    pub fn run(space: &Space<'a>, options: &IntrinsicOptions, context: &Context) -> Result<Self> {
        let (n_rows, theiler, seed) = (space.n_rows(), options.theiler, options.random_state);
        measure_ahead(space, context)?;
        let pool = from_centre_out(space, POOL.max(n_rows / THINNING), seed, context)?;
        let width = if space.metric().is_matrix() { 1 } else { space.n_columns() };
        let n_queries = query_count(n_rows, width);
        let mut sets = Vec::new();
        // If the middle search asks about every row, it serves as the near one too.
        let near = (n_queries / 4 < n_rows).then_some((n_queries, PATCH_RANK));
        for (count, most) in near.into_iter().chain([(n_queries / 4, MIDDLE_RANK)]) {
            let rows = if count < n_rows {
                evenly(&pool, count, seed)?
            } else {
                buffer::collect(0..n_rows)?
            };
            sets.push((rows, rank(most, n_rows, theiler)));
        }
        sets.push((evenly(&pool, ANCHORS, seed)?, rank(FAR_RANK, n_rows, theiler)));
        let found = nearest_of_sets(space, &sets, theiler, context)?;
        let layer = |((queries, _), nearest)| Layer {
            space: space.clone(),
            found: Arc::new(Neighborhoods { queries, nearest }),
        };
        let mut layers: Vec<Layer> = sets.into_iter().zip(found).map(layer).collect();
        let mut far = layers.split_off(layers.len() - 1);
        let (near, middle) = (layers[0].clone(), layers[layers.len() - 1].clone());
        for size in layer_sizes(n_rows, theiler) {
            let thinned = space.select_rows(evenly(&pool, size, seed)?);
            let anchors = evenly(&buffer::collect(0..size)?, ANCHORS, seed)?;
            far.push(Layer::find(&thinned, anchors, FAR_RANK, theiler, context)?);
        }
        Ok(Self { near, middle, far, n_rows })
    }

    /// The same in one pass over the chunks of a large table. Rows are in a layer by their contents.
    pub fn in_chunks(
        chunked: &ChunkedKnn<'a>,
        seed: u64,
        findings: &mut Findings,
        context: &Context,
    ) -> Result<Self> {
        let (n_rows, pool) =
            (chunked.n_rows, from_centre_out(&chunked.sample, POOL, seed, context)?);
        let n_queries = query_count(n_rows, chunked.sample.n_columns());
        let mut wanted = Vec::new();
        for (count, k) in
            [(n_queries, PATCH_RANK), (n_queries / 4, MIDDLE_RANK), (ANCHORS, FAR_RANK)]
        {
            wanted.push(Wanted { rows: evenly(&pool, count, seed)?, k, thinning: 1 });
        }
        for (layer, size) in (1..).zip(layer_sizes(n_rows, 0)) {
            let thinning = THINNING.pow(layer);
            let rows = evenly(&chunked.thinned(&pool, thinning, context)?, ANCHORS, seed)?;
            wanted.push(Wanted { rows, k: rank(FAR_RANK, size, 0), thinning });
        }
        let found =
            chunked.surroundings(&wanted, &mut findings.repeats, context)?.into_iter().zip(&wanted);
        let found = found.map(|((space, rows), wanted)| {
            let found = Arc::new(Neighborhoods::find(&space, rows, wanted.k, 0, context)?);
            Ok(Layer { space, found })
        });
        let mut far = found.collect::<Result<Vec<_>>>()?;
        findings.queries = Some((n_queries, n_rows));
        Ok(Self { near: far.remove(0), middle: far.remove(0), far, n_rows })
    }
}

/// Up to `count` of `items` at even steps. The seed shifts the steps.
pub(super) fn evenly(items: &[usize], count: usize, seed: u64) -> Result<Vec<usize>> {
    let (len, count) = (items.len() as u64, count.min(items.len()) as u64);
    let shift = (len / 2 + mix(seed) % len) % len;
    buffer::collect((0..count).map(|i| items[((i * len + shift) / count) as usize]))
}

/// Up to `size` random rows, by distance from their mean. Even steps along this order cover the
/// middle and the rim alike, and neither row order nor a shift, scaling or rotation changes them.
pub(super) fn from_centre_out(
    space: &Space,
    size: usize,
    seed: u64,
    context: &Context,
) -> Result<Vec<usize>> {
    let rows = match space.n_rows() {
        all if all <= size => buffer::collect(0..all)?,
        _ => Sample::draw(space.points(), size, seed, context)?.rows()?,
    };
    let pool = space.as_queries(buffer::collect(rows.iter().copied())?);
    let (width, mut staged) = (pool.n_columns(), Vec::new());
    // A row of distances needs no centre: its sum of squares grows with the distance from the mean.
    let mut centre = buffer::zeros::<f64>(width)?;
    for block in pool.points().blocks().filter(|_| !space.metric().is_matrix()) {
        context.check()?;
        let rows = pool.each_row(block, &mut staged)?;
        vectorized!(_ => for row in rows {
            for (sum, x) in centre.iter_mut().zip(row) {
                *sum += x;
            }
        });
    }
    centre.iter_mut().for_each(|sum| *sum /= rows.len() as f64);
    let (mut keyed, mut centred) = (buffer::with_capacity(rows.len())?, buffer::zeros(width)?);
    for block in pool.points().blocks() {
        context.check()?;
        let each = pool.each_row(block.clone(), &mut staged)?.zip(&rows[block]);
        vectorized!(_ => for (row, &position) in each {
            for (to, (x, mean)) in centred.iter_mut().zip(row.iter().zip(&centre)) {
                *to = x - mean;
            }
            keyed.push((dot(&centred, &centred).to_bits(), position));
        });
    }
    keyed.sort_unstable();
    buffer::collect(keyed.into_iter().map(|(_, position)| position))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_steps_are_distinct_and_span_the_list() {
        let items: Vec<usize> = (0..10).collect();
        assert_eq!(evenly(&items, 2, 0).unwrap(), [2, 7]);
        for seed in 0..20 {
            assert_eq!(evenly(&items, 99, seed).unwrap(), items);
            assert!(evenly(&items, 9, seed).unwrap().is_sorted_by(|a, b| a < b));
        }
    }
}
