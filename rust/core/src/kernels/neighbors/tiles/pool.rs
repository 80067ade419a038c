//! The candidates of a panel of queries. They are kept by code distance for as long as that can
//! thin them, so that little more than `k` of them are ever measured in full.

use fearless_simd::prelude::*;

use super::candidates::{FAR, cut, keep_within};
use super::codes::Panel;
use super::grid::{Grid, Slack};
use super::polar::Polar;
use super::product::Words;
use crate::Result;
use crate::base::buffer;
use crate::base::simd::{set_bits, vectorized};
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::between::{SIDE_BY_SIDE, add_squares};
use crate::kernels::neighbors::leaf::{LEAF, Norm};
use crate::kernels::neighbors::queries::{Filter, Queries};
use crate::kernels::neighbors::shortlist::Shortlist;

/// What a search's workers share.
pub(super) struct Job<'j> {
    pub rows: &'j Space<'j>,
    pub queries: &'j Queries<'j, 'j>,
    /// Cells per unit of distance.
    scale: f64,
    slack: Slack,
    /// If there is one, its keys take the place of squared code distances.
    pub polar: Option<Polar>,
    pub k: usize,
}

/// A worker's room to measure in.
pub(super) struct Workspace {
    staged: Vec<f64>,
    measured: Shortlist,
    /// What [`Polar::filter`] finds.
    pub masks: [[u32; 2]; LEAF],
}

pub(super) struct Pool<'f> {
    /// No candidate with a larger squared code distance is needed.
    pub bounds: Words,
    lens: [u32; LEAF],
    /// For each query, `capacity` places for a squared code distance above a row.
    candidates: Vec<u64>,
    /// On a polar grid those are least keys. These are then the greatest, and the queries' lengths.
    greatest: Vec<u64>,
    radii: Vec<f64>,
    capacity: usize,
    first_query: usize,
    filled: u32,
    far: u32,
    /// The mask of the queries whose `k` nearest so far have been measured and written out, in order.
    written: u32,
    distances: &'f mut [f64],
    indices: &'f mut [usize],
}

impl<'j> Job<'j> {
    pub fn new(rows: &'j Space, queries: &'j Queries, grid: &Grid, slack: Slack, k: usize) -> Self {
        let polar = grid.is_polar.then(|| Polar::new(grid.reach, slack, grid.width()));
        Self { rows, queries, scale: grid.scale, slack, polar, k }
    }

    fn capacity(&self) -> usize {
        (2 * self.k + 4).next_multiple_of(8)
    }

    /// The largest squared code distance of a row that may be as near as one at `cut`.
    #[inline(always)]
    fn bound_past(&self, cut: u32) -> i32 {
        self.slack.bound(f64::from(cut).sqrt() + self.slack.0)
    }

    pub fn workspace(&self) -> Result<Workspace> {
        let staged = buffer::zeros((SIDE_BY_SIDE + 1) * self.rows.n_columns())?;
        Ok(Workspace {
            staged,
            measured: Shortlist::new(self.k, Norm::Squares)?,
            masks: [[0; 2]; LEAF],
        })
    }
}

impl<'f> Pool<'f> {
    pub fn new(
        job: &Job,
        panel: Panel,
        (distances, indices): (&'f mut [f64], &'f mut [usize]),
    ) -> Result<Self> {
        let mut bounds = Words::CLOSED;
        set_bits(panel.filled).for_each(|lane| bounds.0[lane] = i32::MAX);
        let places = panel.filled.count_ones() as usize * job.capacity();
        Ok(Self {
            bounds,
            lens: [0; LEAF],
            candidates: buffer::zeros(places)?,
            greatest: buffer::zeros(job.polar.map_or(0, |_| places))?,
            radii: job.polar.map_or_else(Vec::new, |_| panel.radii.0.to_vec()),
            capacity: job.capacity(),
            first_query: panel.first_row,
            filled: panel.filled,
            far: panel.far,
            written: 0,
            distances,
            indices,
        })
    }

    /// Offers the query in `lane` the row in `other_lane` of a panel.
    #[inline(always)]
    pub fn offer(
        &mut self,
        job: &Job,
        workspace: &mut Workspace,
        lane: usize,
        mut square: i32,
        (other, other_lane): (Panel, usize),
    ) {
        let row = (other.first_row + other_lane) as u32;
        let allowed = job.queries.filter(self.first_query + lane, job.rows).allows(row);
        let len = self.lens[lane] as usize;
        let far = FAR * u64::from(other.far >> other_lane & 1);
        if let Some(polar) = job.polar {
            let [least, greatest] = polar.keys(square, self.radii[lane], other.radii.0[other_lane]);
            self.greatest[lane * self.capacity + len] = far | (greatest as u64) << 32;
            square = least;
        }
        self.candidates[lane * self.capacity + len] = far | (square as u64) << 32 | u64::from(row);
        self.lens[lane] += u32::from(allowed & (square <= self.bounds.0[lane]));
        if self.lens[lane] as usize == self.capacity {
            self.make_room(job, workspace, lane);
        }
    }

    /// Each query is known to have `k` rows, none of them far, within these squared code distances.
    pub fn narrow(&mut self, job: &Job, cuts: &Words) {
        for lane in set_bits(self.filled & !self.far) {
            self.bounds.0[lane] = job.bound_past(cuts.0[lane] as u32).min(self.bounds.0[lane]);
        }
    }

    pub fn finish(&mut self, job: &Job, workspace: &mut Workspace) {
        vectorized!(simd => for lane in set_bits(self.filled) {
            self.thin(simd, job, lane, 0);
        });
        set_bits(self.filled).for_each(|lane| self.measure(job, workspace, lane));
    }

    #[inline(never)]
    fn make_room(&mut self, job: &Job, workspace: &mut Workspace, lane: usize) {
        vectorized!(simd => self.thin(simd, job, lane, job.k / 8));
        if 4 * (self.capacity - self.lens[lane] as usize) < self.capacity - job.k {
            self.measure(job, workspace, lane);
        }
    }

    /// Drops candidates that `k` others are sure to beat. Up to `spare` of those may stay.
    #[inline(always)]
    fn thin<S: Simd>(&mut self, simd: S, job: &Job, lane: usize, spare: usize) {
        let (list, len) = (
            &mut self.candidates[lane * self.capacity..][..self.capacity],
            self.lens[lane] as usize,
        );
        if len <= job.k || self.far >> lane & 1 == 1 {
            return;
        }
        list[len..].fill(u64::MAX);
        let places = lane * self.capacity..(lane + 1) * self.capacity;
        let greatest = self.greatest.get_mut(places).unwrap_or_default();
        // Filling an empty slice is a masked store to no page, which takes hundreds of cycles.
        if !greatest.is_empty() {
            greatest[len..].fill(u64::MAX);
        }
        let ranked = if greatest.is_empty() { &*list } else { &*greatest };
        let Some(cut) = cut(simd, ranked, job.k..=job.k + spare, self.bounds.0[lane]) else {
            return;
        };
        let bound =
            job.polar.map_or_else(|| job.bound_past(cut), |_| cut as i32).min(self.bounds.0[lane]);
        let kept = keep_within(simd, list, greatest, bound);
        (self.bounds.0[lane], self.lens[lane]) = (bound, kept as u32);
    }

    /// Measures a query's candidates in full, and merges them into what is written out. Together
    /// they are at least `k`.
    fn measure(&mut self, job: &Job, workspace: &mut Workspace, lane: usize) {
        let (k, width, Workspace { staged, measured, .. }) =
            (job.k, job.rows.n_columns(), workspace);
        let (distances, indices) =
            (&mut self.distances[lane * k..][..k], &mut self.indices[lane * k..][..k]);
        let (is_written, list) = (
            self.written >> lane & 1 == 1,
            &self.candidates[lane * self.capacity..][..self.lens[lane] as usize],
        );
        measured.restart(f64::MAX);
        if is_written {
            measured.resume(distances, indices);
        }
        // Among many copies of the query, a later row cannot win, whatever its distance.
        let last_needed =
            if is_written && distances[k - 1] == 0.0 { indices[k - 1] as u32 } else { u32::MAX };
        let (point, others) = staged.split_at_mut(width);
        let point = job.queries.space.row(self.first_query + lane, point);
        vectorized!(simd => {
            for (batch, rows) in list.chunks(SIDE_BY_SIDE).enumerate() {
                if rows.iter().all(|&row| row as u32 > last_needed) {
                    continue;
                }
                let (mut upcoming, mut pairs) = (list.iter().skip(batch * SIDE_BY_SIDE + 2), [(point, point); SIDE_BY_SIDE]);
                for ((&row, room), pair) in rows.iter().zip(others.chunks_exact_mut(width)).zip(&mut pairs) {
                    upcoming.next().inspect(|&&row| job.rows.prefetch_row(row as u32 as usize));
                    pair.1 = job.rows.row(row as u32 as usize, room);
                }
                let sums = add_squares(simd, pairs, [0.0; SIDE_BY_SIDE]);
                measured.extend(simd, sums.iter().zip(rows).map(|(&sum, &row)| (sum, row as u32)), Filter::OPEN);
            }
            measured.finish(simd, distances, indices);
        });
        (self.lens[lane], self.written) = (0, self.written | 1 << lane);
        let reach = distances[k - 1] * job.scale;
        self.bounds.0[lane] = self.bounds.0[lane].min(match job.polar {
            None => job.slack.bound(reach),
            Some(_) if self.far >> lane & 1 == 1 => i32::MAX,
            Some(polar) => polar.key_at(reach, self.radii[lane]),
        });
    }
}
