//! A dense or sparse matrix, summed up and read in tiles.

use std::ops::Range;

use super::cells::Cells;
use super::input::{NonNegative, check_cells};
use super::units::frame_up_to;
use crate::base::parallel::{blocks, rows_per_block};
use crate::base::simd::vectorized;
use crate::data::points::Points;
use crate::data::validate::check_shape;
use crate::kernels::panels::vector::{Select, Simd, SimdBase, SimdFloat, constant, lanes, load};
use crate::kernels::panels::{Frame, Panel, Reader, TILE, is_slow_tile, stripe_rows};
use crate::kernels::sparse::SparseRows;
use crate::{Context, Float, NanPolicy, Result};

/// Dense tiles up to this wide are transposed, so that vectors run across their rows.
const MOST_TRANSPOSED: usize = 24;

/// Sums over the cells that are there, in working units. Those of row chunks add up.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Totals {
    pub shape: (usize, usize),
    pub stored: usize,
    pub missing: usize,
    pub nonzero: usize,
    pub sum: f64,
    pub squares: f64,
    pub largest: f64,
}

impl Totals {
    pub fn mean(&self) -> f64 {
        self.sum / (self.shape.0 as f64 * self.shape.1 as f64 - self.missing as f64)
    }

    /// `‖X − WH‖ / ‖X‖`, from the Frobenius loss.
    pub fn relative_error(&self, misfit: f64) -> f64 {
        (2.0 * misfit / self.squares).sqrt()
    }

    /// Negative cells count as missing here.
    fn of<F: Float>(reader: &Reader<F>, shape: (usize, usize), context: &Context) -> Result<Self> {
        let (n_rows, width) = reader.shape();
        let mut totals = Self { shape, stored: n_rows * width, ..Self::default() };
        context.for_work(totals.stored / 4).merge_in_order(
            blocks(n_rows, rows_per_block(width).max(16)),
            || Ok(Vec::new()),
            |staged, rows| {
                let (values, mut part) = (reader.read_flat(rows, staged)?, Self::default());
                vectorized!(simd => for run in values.chunks(4096) { part.include(simd, run) });
                Ok(part)
            },
            |part| {
                (totals.sum, totals.squares) =
                    (totals.sum + part.sum, totals.squares + part.squares);
                totals.missing += part.missing;
                totals.nonzero += part.nonzero;
                totals.largest = totals.largest.max(part.largest);
            },
        )?;
        Ok(totals)
    }

    #[inline(always)]
    fn include<S: Simd, F: Float>(&mut self, simd: S, values: &[F]) {
        let (zero, one) = (constant::<S, F>(simd, 0.0), constant::<S, F>(simd, 1.0));
        let (whole, mut last) = (values.chunks_exact(lanes::<S, F>()), [F::of(0.0); 16]);
        last[..whole.remainder().len()].copy_from_slice(whole.remainder());
        let [mut sum, mut squares, mut largest, mut missing, mut nonzero] = [zero; 5];
        for chunk in whole.chain([&last[..lanes::<S, F>()]]) {
            let x = load(simd, chunk, 0);
            let there = x.simd_ge(zero);
            let x = there.select(x, zero);
            (sum, squares, largest) = (sum + x, x.mul_add(x, squares), largest.max(x));
            missing += there.select(zero, one);
            nonzero += x.simd_gt(zero).select(one, zero);
        }
        self.sum += sum.reduce_sum().wide();
        self.squares += squares.reduce_sum().wide();
        self.largest = self.largest.max(largest.reduce_max().wide());
        self.missing += missing.reduce_sum().wide() as usize;
        self.nonzero += nonzero.reduce_sum().wide() as usize;
    }
}

/// A checked matrix in working units.
pub(crate) struct Source<'a, F> {
    pub matrix: NonNegative<'a>,
    pub totals: Totals,
    /// The binary exponent by which working values exceed the user's.
    pub exponent: i32,
    reader: Reader<'a, F>,
}

impl<'a, F: Float> Source<'a, F> {
    /// Without a `nan_policy`, missing cells cannot be asked for.
    pub fn checked(
        matrix: NonNegative<'a>,
        nan_policy: Option<NanPolicy>,
        context: &Context,
    ) -> Result<Self> {
        check_shape(matrix.shape())?;
        matrix.stored().check_readable()?;
        if let NonNegative::Sparse(table) = matrix {
            table.check_structure(context)?;
        }
        let plain = Self::in_units(matrix, 0, context)?;
        if plain.totals.missing > 0 || plain.totals.largest.is_infinite() {
            check_cells(matrix, nan_policy, context)?;
        }
        let frame = frame_up_to(plain.totals.largest, size_of::<F>() == 4);
        if frame.exponent == 0 {
            Ok(plain)
        } else {
            Self::in_units(matrix, frame.exponent, context)
        }
    }

    /// Unchecked.
    pub fn in_units(matrix: NonNegative<'a>, exponent: i32, context: &Context) -> Result<Self> {
        let source = Self::with_totals(matrix, exponent, Totals::default());
        Ok(Self { totals: Totals::of(&source.reader, matrix.shape(), context)?, ..source })
    }

    /// Unchecked, and unread.
    pub fn with_totals(matrix: NonNegative<'a>, exponent: i32, totals: Totals) -> Self {
        let reader =
            Reader::new(Points::new(matrix.stored()), Frame { exponent, ..Frame::default() });
        Self { matrix, totals, exponent, reader }
    }

    pub fn read<'s>(&'s self, rows: Range<usize>, staged: &'s mut Vec<F>) -> Result<Cells<'s, F>> {
        let NonNegative::Sparse(table) = &self.matrix else {
            if self.totals.shape.1 > MOST_TRANSPOSED {
                return self.reader.read(rows, staged).map(Cells::Rows);
            }
            let (lines, ahead) = self.reader.read_columns(rows, staged)?;
            return Ok(Cells::Columns(lines, ahead));
        };
        let entries = table.starts[rows.start]..table.starts[rows.end];
        Ok(Cells::Sparse(SparseRows {
            starts: &table.starts[rows.start..=rows.end],
            columns: &table.columns[entries.clone()],
            values: self.reader.read_flat(entries, staged)?,
        }))
    }

    /// Rows of a dense matrix, row-major, or entries of a sparse one.
    pub fn read_flat<'s>(&'s self, rows: Range<usize>, staged: &'s mut Vec<F>) -> Result<&'s [F]> {
        self.reader.read_flat(rows, staged)
    }

    /// The rows in a stripe, and the context that a pass at this rank runs in.
    pub fn plan<'c>(&self, rank: usize, context: &Context<'c>) -> (usize, Context<'c>) {
        let ((n_rows, width), row_work) = (self.totals.shape, self.row_work(rank));
        let step = match self.matrix {
            NonNegative::Dense(_) => stripe_rows(n_rows, row_work),
            // A stripe's sums are dense, so it needs several entries per column to pay for them.
            NonNegative::Sparse(_) => {
                let count = (self.totals.stored / (16 * width)).max(2).next_power_of_two();
                n_rows.div_ceil(count).next_multiple_of(TILE).max(stripe_rows(n_rows, row_work))
            }
        };
        (step, context.for_work(n_rows.saturating_mul(row_work) / 16))
    }

    /// Visits each tile of a stripe with its rows' places in the stripe.
    pub fn for_tiles(
        &self,
        (stripe, rank): (Range<usize>, usize),
        staged: &mut Vec<F>,
        context: &Context,
        mut visit: impl FnMut(Range<usize>, Cells<F>) -> Result<()>,
    ) -> Result<()> {
        let slow = is_slow_tile(self.row_work(rank));
        for (number, place) in blocks(stripe.len(), TILE).enumerate() {
            if slow || number % 64 == 63 {
                context.check()?;
            }
            let cells = self.read(stripe.start + place.start..stripe.start + place.end, staged)?;
            visit(place, cells)?;
        }
        Ok(())
    }

    pub(super) fn is_dense(&self) -> bool {
        matches!(self.matrix, NonNegative::Dense(_))
    }

    /// A factor with a row per column of the matrix, as [`Cells`] multiply by it.
    pub(super) fn operand(&self, tall: &Panel<f64>) -> Result<Panel<F>> {
        if self.is_dense() { tall.transposed()?.converted() } else { tall.converted() }
    }

    /// The shape of an operand, and of the sums that [`Cells::accumulate`] adds to.
    pub(super) fn sums_shape(&self, rank: usize) -> (usize, usize) {
        if self.is_dense() { (rank, self.totals.shape.1) } else { (self.totals.shape.1, rank) }
    }

    /// Such sums, with a row per column of the matrix.
    pub(super) fn by_column(&self, sums: Panel<f64>) -> Result<Panel<f64>> {
        if self.is_dense() { sums.transposed() } else { Ok(sums) }
    }

    fn row_work(&self, rank: usize) -> usize {
        2 * (rank + 4) * (self.totals.stored / self.totals.shape.0 + 2 * rank)
    }
}
