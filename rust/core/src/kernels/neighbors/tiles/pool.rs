//! The candidates of a panel of queries. They are kept by code distance for as long as that can
//! thin them, so that little more than `k` of them are ever measured in full.

use super::codes::{Grid, Panel};
use super::product::Words;
use crate::Result;
use crate::base::buffer;
use crate::base::simd::vectorized;
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::leaf::{LEAF, SIDE_BY_SIDE, set_bits, squares_between};
use crate::kernels::neighbors::search::Queries;

/// Marks a candidate whose code distance is only a lower bound. It sorts last.
const FAR: u64 = 1 << 63;

/// What a search's workers share.
pub(super) struct Job<'j> {
    pub rows: &'j Space<'j>,
    pub queries: &'j Queries<'j, 'j>,
    pub grid: &'j Grid,
    pub k: usize,
}

/// A worker's room to measure in.
pub(super) struct Bench {
    staged: Vec<f64>,
    measured: Vec<(u64, u32)>,
}

pub(super) struct Pool<'f> {
    /// No candidate with a larger squared code distance is needed.
    pub bounds: Words,
    lens: [u32; LEAF],
    /// For each query, `capacity` places for a squared code distance above a row.
    candidates: Vec<u64>,
    capacity: usize,
    first_query: usize,
    filled: u32,
    far: u32,
    /// How many of each query's neighbours have been measured and written out, in order.
    written: [u32; LEAF],
    distances: &'f mut [f64],
    indices: &'f mut [usize],
}

impl Job<'_> {
    fn capacity(&self) -> usize {
        2 * self.k + 8
    }

    pub fn bench(&self) -> Result<Bench> {
        let staged = buffer::zeros((SIDE_BY_SIDE + 1) * self.rows.n_columns())?;
        Ok(Bench { staged, measured: buffer::with_capacity(self.capacity() + self.k)? })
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
        Ok(Self {
            bounds,
            lens: [0; LEAF],
            candidates: buffer::zeros(panel.filled.count_ones() as usize * job.capacity())?,
            capacity: job.capacity(),
            first_query: panel.first_row,
            filled: panel.filled,
            far: panel.far,
            written: [0; LEAF],
            distances,
            indices,
        })
    }

    /// Offers the query in `lane` the row in `other_lane` of a panel.
    #[inline(always)]
    pub fn offer(
        &mut self,
        job: &Job,
        bench: &mut Bench,
        lane: usize,
        square: i32,
        (other, other_lane): (Panel, usize),
    ) {
        let (row, allowed) =
            job.queries.filter(self.first_query + lane, job.rows)(other.first_row + other_lane);
        let len = self.lens[lane] as usize;
        let far = u64::from(other.far >> other_lane) << 63;
        self.candidates[lane * self.capacity + len] = far | (square as u64) << 32 | u64::from(row);
        self.lens[lane] += u32::from(allowed & (square <= self.bounds.0[lane]));
        if self.lens[lane] as usize == self.capacity {
            self.make_room(job, bench, lane);
        }
    }

    pub fn finish(&mut self, job: &Job, bench: &mut Bench) {
        set_bits(self.filled).for_each(|lane| self.thin(job, lane));
        set_bits(self.filled).for_each(|lane| self.measure(job, bench, lane));
    }

    #[inline(never)]
    fn make_room(&mut self, job: &Job, bench: &mut Bench, lane: usize) {
        self.thin(job, lane);
        if 4 * (self.capacity - self.lens[lane] as usize) < self.capacity - job.k {
            self.measure(job, bench, lane);
        }
    }

    /// Drops the candidates that `k` others are sure to beat.
    fn thin(&mut self, job: &Job, lane: usize) {
        let list = &mut self.candidates[lane * self.capacity..][..self.lens[lane] as usize];
        if list.len() <= job.k || self.far >> lane & 1 == 1 {
            return;
        }
        let (_, &mut last, beyond) = list.select_nth_unstable(job.k - 1);
        if last & FAR != 0 {
            return;
        }
        let bound =
            job.grid.bound(((last >> 32) as f64).sqrt() + job.grid.slack).min(self.bounds.0[lane]);
        let mut kept = 0;
        for next in 0..beyond.len() {
            beyond[kept] = beyond[next];
            kept += usize::from((beyond[next] & !FAR) >> 32 <= bound as u64);
        }
        (self.bounds.0[lane], self.lens[lane]) = (bound, (job.k + kept) as u32);
    }

    /// Measures a query's candidates in full, and merges them into what is written out.
    fn measure(&mut self, job: &Job, bench: &mut Bench, lane: usize) {
        let (k, width, Bench { staged, measured }) = (job.k, job.rows.n_columns(), bench);
        let (distances, indices) =
            (&mut self.distances[lane * k..][..k], &mut self.indices[lane * k..][..k]);
        let written = distances.iter().zip(&*indices).take(self.written[lane] as usize);
        measured.clear();
        measured.extend(written.map(|(distance, &row)| (distance.to_bits(), row as u32)));
        let list = &mut self.candidates[lane * self.capacity..][..self.lens[lane] as usize];
        list.sort_unstable();
        // Among many copies of the query, a later row cannot win, whatever its distance.
        let last_needed =
            measured.get(k - 1).filter(|last| last.0 == 0).map_or(u32::MAX, |last| last.1);
        let (point, others) = staged.split_at_mut(width);
        job.queries.space.read_row(self.first_query + lane, point);
        for (batch, rows) in list.chunks(SIDE_BY_SIDE).enumerate() {
            if rows.iter().all(|&row| row as u32 > last_needed) {
                continue;
            }
            let mut upcoming = list.iter().skip((batch + 1) * SIDE_BY_SIDE);
            for (&row, out) in rows.iter().zip(others.chunks_exact_mut(width)) {
                upcoming.next().inspect(|&&row| job.rows.prefetch_row(row as u32 as usize));
                job.rows.read_row(row as u32 as usize, out);
            }
            let pairs = std::array::from_fn(|i| (&*point, &others[i * width..][..width]));
            let sums = vectorized!(_ => squares_between(pairs));
            measured.extend(
                sums.iter().zip(rows).map(|(sum, &row)| (sum.sqrt().to_bits(), row as u32)),
            );
        }
        measured.sort_unstable();
        for ((distance, index), found) in distances.iter_mut().zip(indices).zip(&*measured) {
            (*distance, *index) = (f64::from_bits(found.0), found.1 as usize);
        }
        (self.lens[lane], self.written[lane]) = (0, measured.len().min(k) as u32);
        if measured.len() >= k {
            self.bounds.0[lane] =
                self.bounds.0[lane].min(job.grid.bound(distances[k - 1] * job.grid.scale));
        }
    }
}
