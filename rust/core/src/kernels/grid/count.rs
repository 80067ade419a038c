//! The occupancy at each of a set of scales, by whichever way of counting suits its size.

use super::frame::Frame;
use super::occupancy::Occupancy;
use super::partition::Partition;
use super::{chunked, dense, hashed};
use crate::base::context::Stage;
use crate::base::error::ensure_option;
use crate::base::simd::vectorized;
use crate::data::points::Points;
use crate::{Context, Result};

const MAX_SCALE: u64 = 1 << 32;
const MAX_SCALE_COUNT: usize = 10_000;

/// Counters may take as much memory as the input does, and at least this much.
const LEAST_BUDGET: usize = 8 << 20;

pub(super) type Counted = (u64, Occupancy);

/// Ascending scales that differ by powers of two. Their cells nest, so one count serves them all.
pub(crate) struct Chain(pub Vec<u64>);

impl Chain {
    /// The chains that hold all the `scales`, from the one with the finest scale down.
    pub fn all(scales: &[u64]) -> Vec<Self> {
        let odd_part = |scale: &u64| scale >> scale.trailing_zeros();
        let mut scales = scales.to_vec();
        scales.sort_unstable_by_key(|scale| (odd_part(scale), *scale));
        let chains = scales.chunk_by(|a, b| odd_part(a) == odd_part(b));
        let mut chains: Vec<_> = chains.map(|chain| Self(chain.to_vec())).collect();
        chains.sort_unstable_by_key(|chain| std::cmp::Reverse(chain.finest()));
        chains
    }

    pub fn finest(&self) -> u64 {
        self.0[self.0.len() - 1]
    }

    /// The finest scale over the coarsest.
    pub fn span(&self) -> u64 {
        self.finest() / self.0[0]
    }

    /// What `read` makes of the counts at each scale, from the `counts` at the finest.
    pub fn descend<C, T>(
        &self,
        mut counts: C,
        read: impl Fn(&C) -> Result<T>,
        halve: impl Fn(C, u64) -> Result<C>,
    ) -> Result<Vec<(u64, T)>> {
        let (mut counted, mut scale) = (Vec::with_capacity(self.0.len()), self.finest());
        for &wanted in self.0.iter().rev() {
            while scale > wanted {
                (counts, scale) = (halve(counts, scale)?, scale / 2);
            }
            counted.push((scale, read(&counts)?));
        }
        Ok(counted)
    }
}

/// The caller's scales in ascending order, if there are at least `fewest` and all are possible.
pub(crate) fn checked_scales(scales: &[u64], fewest: usize) -> Result<Vec<u64>> {
    let count = scales.len();
    ensure_option!(
        (fewest..=MAX_SCALE_COUNT).contains(&count),
        "scales",
        "must list from {fewest} to {MAX_SCALE_COUNT} numbers of cells per axis, such as 5 to 25, not {count}"
    );
    let mut sorted = scales.to_vec();
    sorted.sort_unstable();
    for extreme in [sorted[0], sorted[count - 1]] {
        ensure_option!(
            (1..=MAX_SCALE).contains(&extreme),
            "scales",
            "are cells per axis, from 1 to {MAX_SCALE}, not {extreme}"
        );
    }
    for pair in sorted.windows(2) {
        ensure_option!(
            pair[0] < pair[1],
            "scales",
            "lists {} twice; give each scale once",
            pair[0]
        );
    }
    Ok(sorted)
}

/// The occupancy at each of the ascending `scales`. The points must lie inside the frame.
pub(crate) fn count_cells(
    points: &Points,
    frame: &Frame,
    scales: &[u64],
    context: &Context,
) -> Result<Vec<Occupancy>> {
    if points.is_chunked() {
        return chunked::count(points, frame, scales, context);
    }
    let (rows, columns) = (points.n_rows(), points.n_columns());
    let context =
        &context.for_work(rows.saturating_mul(scales.len()).saturating_mul(columns.div_ceil(4)));
    let chains = Chain::all(scales);
    let stage = context.stage("counting cells", rows.saturating_mul(chains.len()));

    let (mut small, mut sparse, mut wide) = (Vec::new(), Vec::new(), Vec::new());
    for chain in chains {
        match hashed::field_bits(chain.finest(), columns) {
            Some(_) if dense::is_small(chain.finest(), points, context.threads()) => {
                small.push(chain)
            }
            Some(bits) => sparse.push((chain, bits)),
            None => wide.push(chain),
        }
    }
    let value_bytes = if points.table().is_f32() { 4 } else { 8 };
    let budget = rows.saturating_mul(columns).saturating_mul(value_bytes).max(LEAST_BUDGET);
    let mut counted = hashed::count(&sparse, points, frame, budget, &stage, context)?;
    let read = |grid: &[u32]| Occupancy::of_counts(grid.iter().copied());
    counted.extend(dense::count(&small, points, frame, &read, &stage, context)?);
    for chains in wide.chunks((budget / (rows * Partition::BYTES_PER_ROW)).max(1)) {
        let refine = |partition: &mut Partition, chain| {
            count_wide(partition, chain, points, frame, &stage, context)
        };
        counted.extend(context.map(chains.iter(), refine)?.into_iter().flatten());
    }
    let mut occupancies = vec![Occupancy::default(); scales.len()];
    for (scale, part) in counted {
        occupancies[scales.partition_point(|&other| other < scale)].add(&part, 1.0);
    }
    Ok(occupancies)
}

fn count_wide(
    partition: &mut Partition,
    chain: &Chain,
    points: &Points,
    frame: &Frame,
    stage: &Stage,
    context: &Context,
) -> Result<Vec<Counted>> {
    partition.reset(points.n_rows())?;
    let (mut counted, mut coarser) = (Vec::new(), 1);
    for &scale in &chain.0 {
        let read = |column: usize, rows: &[u32], out: &mut [f64]| {
            points.read_column_at(column, rows, out);
            let (axis, coarser) = (frame.axes[column], coarser as f64);
            vectorized!(_ => for value in out {
                *value = (axis.position(*value) * coarser).fract();
            });
        };
        partition.refine(points.n_columns(), scale / coarser, &read, context)?;
        counted.push((scale, partition.occupancy()?));
        coarser = scale;
    }
    stage.advance(points.n_rows())?;
    Ok(counted)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use ndarray::Array2;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rand::RngExt;

    use super::*;
    use crate::base::random::seeded;

    fn naive(x: &Array2<f64>, scale: u64) -> Occupancy {
        let mut cells = BTreeMap::<Vec<u64>, u32>::new();
        for row in x.rows() {
            let cell = row.iter().map(|u| ((u * scale as f64 + 1e-9) as u64).min(scale - 1));
            *cells.entry(cell.collect()).or_default() += 1;
        }
        Occupancy::of_counts(cells.into_values()).unwrap()
    }

    /// Copies of a few prototypes, some of them changed in one column, so that every column matters.
    fn clumped(rows: usize, columns: usize, prototypes: usize, seed: u64) -> Array2<f64> {
        let mut random = seeded(seed, 0);
        let mut level = move || f64::from(random.random_range(0..=1024u32)) / 1024.0;
        let mut x = Array2::from_shape_simple_fn((rows, columns), &mut level);
        for row in prototypes..rows {
            let copy = x.row(row % prototypes).to_owned();
            x.row_mut(row).assign(&copy);
            if level() < 0.5 {
                x[(row, (level() * 997.0) as usize % columns)] = level();
            }
        }
        x
    }

    fn assert_matches_naive(x: &Array2<f64>, scales: &[u64], threads: usize) {
        let frame = Frame::new(
            &vec![0.0; x.ncols()],
            &vec![1.0; x.ncols()],
            f64::EPSILON,
            scales[scales.len() - 1],
        );
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let counted =
            pool.install(|| count_cells(&Points::new(x), &frame, scales, &Context::new())).unwrap();
        for (&scale, occupancy) in scales.iter().zip(counted) {
            assert_eq!(occupancy, naive(x, scale), "scale {scale}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_way_of_counting_matches_a_naive_count(
            rows in 1..1500usize,
            columns in prop::sample::select(vec![1, 2, 3, 5, 8, 12, 16, 30, 64, 300]),
            prototypes in 1..300usize,
            scales in prop::collection::btree_set(prop_oneof![4 => 1..33u64, 1 => 1..5000u64, 1 => (0..33u32).prop_map(|n| 1 << n)], 1..6),
            seed: u64,
        ) {
            assert_matches_naive(&clumped(rows, columns, prototypes, seed), &Vec::from_iter(scales), 2);
        }
    }

    #[test]
    fn growing_and_sharded_tables_match_a_naive_count() {
        let x = clumped(90_000, 4, 50_000, 1);
        assert_matches_naive(&x, &[50, 100], 7);
        assert_matches_naive(&x, &[7, 21, 23, 25, 27, 29, 31, 33, 66], 1);
    }
}
