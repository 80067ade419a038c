//! A hash of each row's contents that is the same on every machine and for every number type.

use crate::base::buffer;
use crate::base::parallel::rows_per_block;
use crate::base::random::mix;
use crate::base::simd::vectorized;
use crate::data::copy::prefetch_ahead;
use crate::data::points::Points;
use crate::{Context, Float, Result};

/// From this width a row fills vectors by itself. Narrower tables are hashed down the columns.
const WIDE_ROW: usize = 16;
const COLUMN_STRIP_ROWS: usize = 4096;
/// An odd number of cache lines, so that a row spreads over the cache's sets.
const NARROW_STRIP_ROWS: usize = 264;

pub(crate) fn row_hashes(points: &Points, context: &Context) -> Result<Vec<u64>> {
    let mut hashes = buffer::zeros(points.n_rows())?;
    let hasher = RowHasher::new(points)?;
    hasher.context(context).fold(
        hashes.chunks_mut(hasher.step).enumerate(),
        || Ok(Vec::new()),
        |staging, (block, out)| hasher.hash(block * hasher.step, out, staging),
    )?;
    Ok(hashes)
}

pub(super) struct RowHasher<'a> {
    points: &'a Points<'a>,
    salts: Vec<u64>,
    /// The hash of a row of zeros, if rows are read by their entries.
    blank: Option<u64>,
    /// Rows per call of `hash`.
    pub step: usize,
}

impl<'a> RowHasher<'a> {
    pub fn new(points: &'a Points<'a>) -> Result<Self> {
        let width = points.n_columns();
        let salts = buffer::collect((1..width as u64 + 1).map(mix))?;
        let blank = (points.is_sparse())
            .then(|| salts.iter().fold(0u64, |sum, &salt| sum.wrapping_add(term(0.0, salt))));
        let step = match points.is_column_major() || blank.is_some() {
            true => COLUMN_STRIP_ROWS,
            false if width < WIDE_ROW => NARROW_STRIP_ROWS,
            false => rows_per_block(width),
        };
        Ok(Self { points, salts, blank, step })
    }

    pub fn context<'c>(&self, context: &Context<'c>) -> Context<'c> {
        context.for_work(self.points.n_rows().saturating_mul(self.salts.len()) / 2)
    }

    pub fn hash(&self, first_row: usize, out: &mut [u64], staging: &mut Vec<f64>) -> Result<()> {
        let rows = first_row..first_row + out.len();
        if let Some(blank) = self.blank {
            for (row, hash) in rows.zip(out) {
                *hash = blank;
                self.points.for_each_entry(row, |column, value| {
                    let salt = self.salts[column];
                    *hash = hash.wrapping_add(term(value, salt)).wrapping_sub(term(0.0, salt));
                });
            }
        } else if self.points.is_column_major() {
            out.fill(0);
            for (column, &salt) in self.salts.iter().enumerate() {
                let values = self.points.column(column, rows.clone(), staging)?;
                vectorized!(_ => add_column(values, salt, out));
            }
        } else if self.salts.len() < WIDE_ROW {
            let columns = buffer::scratch(staging, out.len() * self.salts.len())?;
            self.points.read_columns(rows, out.len(), columns);
            out.fill(0);
            vectorized!(_ => for (values, &salt) in columns.chunks(out.len()).zip(&self.salts) {
                add_terms(values, salt, out);
            });
        } else if let Some(values) = self.points.contiguous_rows::<f32>(rows.clone()) {
            vectorized!(_ => hash_rows(values, &self.salts, out));
        } else {
            let values = self.points.rows(rows, staging)?;
            vectorized!(_ => hash_rows(values, &self.salts, out));
        }
        Ok(())
    }
}

/// A row's hash is the sum of these terms. Adding zero turns −0.0 into 0.0, and every NaN counts as
/// the least number, whatever its bits.
#[inline(always)]
pub(super) fn term(value: f64, salt: u64) -> u64 {
    let value = if value > f64::MIN { value } else { f64::MIN };
    mix((value + 0.0).to_bits().wrapping_add(salt))
}

#[inline(always)]
fn add_column(values: &[f64], salt: u64, hashes: &mut [u64]) {
    for (values, hashes) in values.chunks(64).zip(hashes.chunks_mut(64)) {
        prefetch_ahead(values);
        add_terms(values, salt, hashes);
    }
}

#[inline(always)]
fn add_terms(values: &[f64], salt: u64, hashes: &mut [u64]) {
    for (hash, &value) in hashes.iter_mut().zip(values) {
        *hash = hash.wrapping_add(term(value, salt));
    }
}

#[inline(always)]
fn hash_rows<F: Float>(values: &[F], salts: &[u64], hashes: &mut [u64]) {
    for (hash, row) in hashes.iter_mut().zip(values.chunks_exact(salts.len())) {
        let mut sum = 0u64;
        for (value, &salt) in row.iter().zip(salts) {
            sum = sum.wrapping_add(term(value.wide(), salt));
        }
        *hash = sum;
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, ShapeBuilder};

    use super::*;

    #[test]
    fn layout_and_number_type_do_not_matter() {
        let value = |(i, j): (usize, usize)| (i * 7 + j * j) as i32 % 50;
        let rows = Array2::from_shape_fn((30, 40), value).mapv(|x| x as f32);
        let columns = Array2::from_shape_fn((30, 40).f(), value);
        let hashes = |points| row_hashes(&points, &Context::new()).unwrap();
        assert_eq!(hashes(Points::new(&rows)), hashes(Points::new(&columns)));
    }
}
