//! Pair counts by tiles. A table gives the bin of each code distance, and the few that fall within
//! the slack of a radius are measured in full.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::block_pairs;
use super::codes::{Codes, Panel, block_rows};
use super::grid::{Grid, LONGEST_CODE, Slack};
use super::product::{PairProducts, Words, product};
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::simd::{set_bits, vectorized};
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::between::{SIDE_BY_SIDE, add_squares};
use crate::kernels::neighbors::leaf::LEAF;
use crate::kernels::neighbors::pairs::{Bins, Radii};
use crate::{Context, Result};

/// Holds every whole code distance, and is a power of two so that a mask replaces a bounds check.
const TABLE_SIZE: usize = 1 << 16;
const UNSURE: u16 = u16::MAX;

struct Job<'j> {
    spaces: [&'j Space<'j>; 2],
    radii: &'j Radii<'j>,
    /// The bin of each code distance, rounded down.
    table: Vec<u16>,
    bounds: Words,
}

struct Counter {
    bins: Bins,
    /// Counts by bin and lane, so that one addition need not wait for the last. The last bin takes
    /// the unsure, which saves a branch.
    by_lane: Vec<[u64; LEAF]>,
    /// Places within the two blocks.
    unsure: Vec<[u16; 2]>,
    /// Each block's rows, staged when first needed.
    staged: [Vec<f64>; 2],
    is_staged: [Vec<bool>; 2],
}

/// Ordered pairs of a query and a row. With no `queries`, of the rows, each with itself too.
pub(in crate::kernels::neighbors) fn count(
    space: &Space,
    queries: Option<&Space>,
    radii: &Radii,
    context: &Context,
) -> Result<Bins> {
    let grid = Grid::fit(space, false, context)?;
    let asking = queries.unwrap_or(space);
    let (codes, step) = (Codes::of_all(&grid, asking, context)?, block_rows(&grid));
    let slack = Slack::of(codes.error, queries.map_or(codes.error, |_| grid.worst_error));
    let bound = slack.bound(radii.distances[radii.distances.len() - 1] * grid.scale);
    let job = Job {
        spaces: [asking, space],
        radii,
        table: bin_table(&grid, slack, radii)?,
        bounds: Words([bound; LEAF]),
    };

    let new_state = || Ok((Counter::new(&job, step)?, Codes::default()));
    let own_blocks = buffer::collect(blocks(asking.n_rows(), step))?;
    let states = if queries.is_none() {
        let stage = context.stage("counting pairs", own_blocks.len() * (own_blocks.len() + 1) / 2);
        context.fold(block_pairs(&own_blocks), new_state, |(counter, _), (earlier, later)| {
            let weight = if earlier == later { 1 } else { 2 };
            counter.count(&job, [(&codes, earlier), (&codes, later)], weight);
            stage.advance(1)
        })?
    } else {
        let stage = context.stage("counting pairs", space.n_rows());
        context.fold(blocks(space.n_rows(), step), new_state, |(counter, passing), rows| {
            passing.fill(&grid, space, rows.clone(), &context.on_one_thread())?;
            for own in &own_blocks {
                context.check()?;
                counter.count(&job, [(&codes, own.clone()), (passing, rows.clone())], 1);
            }
            stage.advance(rows.len())
        })?
    };
    let parts = states.into_iter().flat_map(|(counter, _)| {
        [Bins(counter.by_lane.iter().map(|lanes| lanes.iter().sum()).collect()), counter.bins]
    });
    Ok(Bins::sum(parts))
}

fn bin_table(grid: &Grid, slack: Slack, radii: &Radii) -> Result<Vec<u16>> {
    // The tenth covers the round-off of a root in f32.
    let margin = slack.0 + 0.1;
    let mut table = buffer::filled(UNSURE, TABLE_SIZE)?;
    let ends = radii.distances.iter().map(|radius| (radius * grid.scale).min(4.0 * LONGEST_CODE));
    let mut start = 0;
    for (bin, end) in (0..UNSURE).zip(ends.chain([f64::INFINITY])) {
        let last_sure = ((end - margin) as usize).min(TABLE_SIZE);
        table[start.min(last_sure)..last_sure].fill(bin);
        start = ((end + margin + 1.0) as usize).min(TABLE_SIZE);
    }
    Ok(table)
}

impl Counter {
    fn new(job: &Job, block_rows: usize) -> Result<Self> {
        let values = block_rows * job.spaces[0].n_columns();
        Ok(Self {
            bins: job.radii.bins()?,
            by_lane: buffer::zeros(job.radii.sums.len() + 1)?,
            unsure: buffer::with_capacity(block_rows * LEAF)?,
            staged: [buffer::zeros(values)?, buffer::zeros(values)?],
            is_staged: [vec![false; block_rows], vec![false; block_rows]],
        })
    }

    fn count(&mut self, job: &Job, [first, second]: [(&Codes, Range<usize>); 2], weight: u64) {
        self.is_staged.iter_mut().for_each(|flags| flags.fill(false));
        let starts = [first.1.start, second.1.start];
        vectorized!(simd => {
            let mut squares = [Words::CLOSED; LEAF];
            for across in first.0.panels(first.1) {
                for down in second.0.panels(second.1.clone()) {
                    let reached = product(simd, (down, &Words::CLOSED), (across, &job.bounds), &mut squares);
                    for row in set_bits(reached) {
                        let places = [across.first_row - starts[0], down.first_row - starts[1] + row];
                        let far = across.far | 0u32.wrapping_sub(down.far >> row & 1);
                        self.bin(simd, job, &squares[row], (Panel { far, ..across }, places), weight);
                    }
                }
                self.measure_unsure(simd, job, starts, weight);
            }
        });
    }

    /// Takes in the distances from one row to a panel.
    #[inline(always)]
    fn bin<S: PairProducts>(
        &mut self,
        simd: S,
        job: &Job,
        squares: &Words,
        (panel, places): (Panel, [usize; 2]),
        weight: u64,
    ) {
        let within = squares.within(simd, |at| job.bounds.load(simd, at)) & panel.filled;
        let mut cells = Words::CLOSED;
        for at in (0..LEAF).step_by(S::i32s::LEN) {
            let roots = squares.load(simd, at).to_float::<S::f32s>().sqrt();
            roots.to_int::<S::i32s>().store_slice(&mut cells.0[at..][..S::i32s::LEN]);
        }
        let (table, bins) = (&job.table[..TABLE_SIZE], &mut self.by_lane[..]);
        let mut unsure = within & panel.far;
        let last_bin = bins.len() - 1;
        for lane in set_bits(within & !panel.far) {
            let bin = table[cells.0[lane] as usize % TABLE_SIZE];
            bins[usize::from(bin).min(last_bin)][lane] += weight;
            unsure |= u32::from(bin == UNSURE) << lane;
        }
        for lane in set_bits(unsure) {
            self.unsure.push([(places[0] + lane) as u16, places[1] as u16]);
        }
    }

    #[inline(always)]
    fn measure_unsure<S: Simd>(&mut self, simd: S, job: &Job, starts: [usize; 2], weight: u64) {
        let width = job.spaces[0].n_columns();
        for pair in &self.unsure {
            for (side, place) in pair.map(usize::from).into_iter().enumerate() {
                if !std::mem::replace(&mut self.is_staged[side][place], true) {
                    job.spaces[side].read_row(
                        starts[side] + place,
                        &mut self.staged[side][place * width..][..width],
                    );
                }
            }
        }
        let row =
            |side: usize, place: u16| &self.staged[side][usize::from(place) * width..][..width];
        for batch in self.unsure.chunks(SIDE_BY_SIDE) {
            let pairs = std::array::from_fn(|i| {
                let [own, other] = batch[i.min(batch.len() - 1)];
                (row(0, own), row(1, other))
            });
            for &sum in &add_squares(simd, pairs, [0.0; SIDE_BY_SIDE])[..batch.len()] {
                self.bins.0[job.radii.bin_of(sum)] += weight;
            }
        }
        self.unsure.clear();
    }
}
