//! What is known of all pairs of a short table's rows, so that no pair is measured twice.
//!
//! A *sum* is a distance, or its square under the norm of squares.

use std::hint::select_unpredictable;

use super::space::Space;
use crate::Result;
use crate::base::buffer;
use crate::kernels::linalg::{Eight, LANES, triangle};

/// Rows in a band.
pub(crate) const BAND: usize = 32;
/// Narrower rows are measured again sooner than their sum is looked up.
const FEWEST_COLUMNS: usize = 48;

/// For each band of rows, the sums to it from every row of that band and of the later ones.
#[derive(Debug)]
pub(crate) struct PairSums {
    values: Vec<Eight>,
    /// Where each band's values start.
    starts: Vec<usize>,
    n_rows: usize,
}

/// Those of some rows of a table.
#[derive(Debug)]
pub(super) struct KeptSums {
    sums: PairSums,
    /// The stored rows in ascending order, each with its place in `sums`.
    places: Vec<(usize, usize)>,
}

/// The sums between the rows of one space.
pub(crate) struct KnownSums<'s> {
    sums: &'s PairSums,
    places: Vec<usize>,
}

/// A row's part of the position of a sum, where it is the later of the two rows and the earlier.
#[derive(Clone, Copy)]
pub(super) struct Place {
    as_late: usize,
    as_early: usize,
}

impl PairSums {
    pub fn zeros(n_rows: usize) -> Result<Self> {
        let n_bands = n_rows.div_ceil(BAND);
        let start = |band: usize| (triangle(n_bands) - triangle(n_bands - band)) * BAND * BAND;
        let starts = buffer::collect((0..=n_bands).map(start))?;
        Ok(Self { values: buffer::zeros(starts[n_bands] / LANES)?, starts, n_rows })
    }

    /// [`BAND`] sums for each row from the band's first on, up to a whole number of bands.
    pub fn band(&self, band: usize) -> &[Eight] {
        &self.values[self.starts[band] / LANES..self.starts[band + 1] / LANES]
    }

    pub fn bands_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [Eight]> + Send {
        let mut rest = &mut self.values[..];
        let lens = self.starts.windows(2).map(|ends| (ends[1] - ends[0]) / LANES);
        lens.map(move |len| rest.split_off_mut(..len).unwrap_or_default())
    }

    #[inline(always)]
    fn place(&self, late: usize, early: usize) -> usize {
        let (band, lane) = (early / BAND, early % BAND);
        self.starts[band] + (late - band * BAND) * BAND + lane
    }

    #[inline(always)]
    pub fn between(&self, a: usize, b: usize) -> f64 {
        bytemuck::cast_slice(&self.values)[self.place(a.max(b), a.min(b))]
    }

    /// Within a band both orders of a pair have a place.
    pub fn set(&mut self, late: usize, early: usize, sum: f64) {
        let mirrored = if late / BAND == early / BAND { (early, late) } else { (late, early) };
        for place in [self.place(late, early), self.place(mirrored.0, mirrored.1)] {
            bytemuck::cast_slice_mut(&mut self.values)[place] = sum;
        }
    }

    /// Fills the places past the last row with NaN.
    pub fn mark_absent_rows(&mut self) {
        for late in self.n_rows..self.n_rows.next_multiple_of(BAND) {
            (0..=late).for_each(|early| self.set(late, early, f64::NAN));
        }
    }
}

impl<'s> KnownSums<'s> {
    #[inline(always)]
    pub fn between(&self, a: usize, b: usize) -> f64 {
        self.sums.between(self.places[a], self.places[b])
    }

    #[inline(always)]
    pub(super) fn place(&self, row: usize) -> Place {
        let row = self.places[row];
        Place { as_late: row * BAND, as_early: self.sums.place(row, row) - row * BAND }
    }

    /// As [`Self::between`], and quicker for rows that are in many pairs.
    #[inline(always)]
    pub(super) fn at(&self, a: Place, b: Place) -> f64 {
        let (first, second) = (a.as_late + b.as_early, b.as_late + a.as_early);
        bytemuck::cast_slice(&self.sums.values)
            [select_unpredictable(a.as_late > b.as_late, first, second)]
    }

    /// The bands, if their rows are the space's.
    pub fn in_order(&self) -> Option<&'s PairSums> {
        self.places.iter().copied().eq(0..self.sums.n_rows).then_some(self.sums)
    }
}

impl Space<'_> {
    /// Keeps the sums of this space's rows, for it and for every choice among them.
    pub fn keep_sums(&self, sums: PairSums) -> Result<()> {
        if self.n_columns() >= FEWEST_COLUMNS {
            let place = |row: usize| (self.points().stored_row(row), row);
            let mut places = buffer::collect((0..self.n_rows()).map(place))?;
            places.sort_unstable();
            self.sums.get_or_init(|| KeptSums { sums, places });
        }
        Ok(())
    }

    /// `None` unless the sums of all of its rows were kept.
    pub fn known_sums(&self) -> Option<KnownSums<'_>> {
        let kept = self.sums.get().filter(|kept| self.n_rows() <= kept.places.len())?;
        let place = |row: usize| {
            let stored = self.points().stored_row(row);
            match kept.places.get(row) {
                Some(&(own, place)) if own == stored && place == row => Some(place),
                _ => Some(
                    kept.places[kept.places.binary_search_by_key(&stored, |pair| pair.0).ok()?].1,
                ),
            }
        };
        Some(KnownSums {
            sums: &kept.sums,
            places: (0..self.n_rows()).map(place).collect::<Option<_>>()?,
        })
    }
}
