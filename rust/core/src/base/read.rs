//! Reading points as floats, whatever their layout and number type.

use std::ops::Range;

use fearless_simd::Simd;
use ndarray::{Array2, ArrayView1, ArrayView2, s};

use super::buffer;
use super::parallel::{blocks, rows_per_block};
use super::points::Points;
use super::simd::{prefetch, vectorized};
use super::table::{Number, with_view};
use super::transpose::transpose_lines;
use crate::{Context, Float, Result};

pub(super) const CACHE_LINE: usize = 64;
/// From this many values a run is worth a call of its own, and vectors.
const LONG_RUN: usize = 16;

/// Some positions along an axis of the points, and the choice that they count within.
#[derive(Clone, Copy)]
struct Span<'c> {
    first: usize,
    len: usize,
    chosen: Option<&'c [usize]>,
}

impl Span<'_> {
    /// Where the `i`-th of them is in the table.
    #[inline(always)]
    fn stored(self, i: usize) -> usize {
        self.chosen.map_or(self.first + i, |chosen| chosen[self.first + i])
    }
}

impl<'a> Points<'a> {
    fn row_span(&self, first: usize, len: usize) -> Span<'_> {
        Span { first, len, chosen: self.rows.as_deref().map(Vec::as_slice) }
    }

    fn column_span(&self, first: usize, len: usize) -> Span<'_> {
        Span { first, len, chosen: self.columns.as_deref().map(Vec::as_slice) }
    }

    /// Fills `out` with a column's values from `first_row` on.
    pub fn read_column<F: Float>(&self, column: usize, first_row: usize, out: &mut [F]) {
        let (column, rows) = (self.original_column(column), self.row_span(first_row, out.len()));
        with_view!(&self.table.values, view => gather(view.column(column), rows, out));
    }

    /// Fills `out` with a column's values in the given rows.
    pub fn read_column_at(&self, column: usize, rows: &[u32], out: &mut [f64]) {
        let column = self.original_column(column);
        with_view!(&self.table.values, view => {
            let (line, pairs) = (view.column(column), out.iter_mut().zip(rows));
            match &self.rows {
                Some(chosen) => pairs.for_each(|(x, &row)| *x = line[chosen[row as usize]].as_f64()),
                None => pairs.for_each(|(x, &row)| *x = line[row as usize].as_f64()),
            }
        });
    }

    /// Fills `out` with a row's values.
    pub fn read_row<F: Float>(&self, row: usize, out: &mut [F]) {
        let (row, columns) = (self.stored_row(row), self.column_span(0, out.len()));
        with_view!(&self.table.values, view => gather(view.row(row), columns, out));
    }

    /// Fills `out` with whole rows from `first_row` on, row-major.
    pub fn read_rows<F: Float>(&self, first_row: usize, out: &mut [F]) {
        let width = self.n_columns();
        let (rows, columns) =
            (self.row_span(first_row, out.len() / width), self.column_span(0, width));
        with_view!(&self.table.values, view => read_block(view.view(), rows, columns, width, out));
    }

    /// Writes each column's values in `rows` at the start of its run of `stride` values in `out`.
    pub fn read_columns<F: Float>(&self, rows: Range<usize>, stride: usize, out: &mut [F]) {
        self.read_some_columns(rows, 0..self.n_columns(), stride, out);
    }

    /// The same for a range of the columns.
    pub fn read_some_columns<F: Float>(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
        stride: usize,
        out: &mut [F],
    ) {
        let rows = self.row_span(rows.start, rows.len());
        let columns = self.column_span(columns.start, columns.len());
        with_view!(&self.table.values, view => read_block(view.t(), columns, rows, stride, out));
    }

    /// A block of rows, row-major: the caller's memory where it can be, or else staged in `scratch`.
    pub fn rows<'s, F: Float>(
        &'s self,
        rows: Range<usize>,
        scratch: &'s mut Vec<F>,
    ) -> Result<&'s [F]> {
        if let Some(own) = self.contiguous_rows(rows.clone()) {
            return Ok(own);
        }
        let staged = buffer::scratch(scratch, rows.len() * self.n_columns())?;
        self.read_rows(rows.start, staged);
        Ok(staged)
    }

    /// The same for a part of a column.
    pub fn column<'s, F: Float>(
        &'s self,
        column: usize,
        rows: Range<usize>,
        scratch: &'s mut Vec<F>,
    ) -> Result<&'s [F]> {
        let view = F::view_of(&self.table.values).filter(|_| self.rows.is_none());
        let line =
            view.map(|view| view.index_axis_move(ndarray::Axis(1), self.original_column(column)));
        if let Some(own) = line.and_then(|line| line.to_slice()) {
            return Ok(&own[rows]);
        }
        let staged = buffer::scratch(scratch, rows.len())?;
        self.read_column(column, rows.start, staged);
        Ok(staged)
    }

    /// The caller's own memory, if it holds these rows as `F` in one piece.
    pub fn contiguous_rows<F: Float>(&self, rows: Range<usize>) -> Option<&'a [F]> {
        self.view::<F>()?.slice_move(s![rows, ..]).to_slice()
    }

    /// A row-major copy.
    pub fn to_array<F: Float>(&self, context: &Context) -> Result<Array2<F>> {
        let mut copy = buffer::matrix(self.n_rows(), self.n_columns())?;
        let values = copy.as_slice_mut().unwrap_or_default();
        let step = rows_per_block(self.n_columns());
        context.for_each(values.chunks_mut(step * self.n_columns()).enumerate(), |(i, out)| {
            self.read_rows(i * step, out);
            Ok(())
        })?;
        Ok(copy)
    }
}

/// Writes the values at `along` of each of the view's rows at `lines`, `stride` apart.
fn read_block<T: Number, F: Float>(
    view: ArrayView2<T>,
    lines: Span,
    along: Span,
    stride: usize,
    out: &mut [F],
) {
    const STRIP: usize = 64;
    if lines.len == 0 || along.len == 0 {
        return;
    }
    if let (Some(values), None) = (view.to_slice(), along.chosen) {
        let step = view.ncols();
        if lines.chosen.is_none() && along.len == step && stride == step {
            let (values, out) = (&values[lines.first * step..], &mut out[..lines.len * step]);
            return vectorized!(_ => convert(values, out));
        }
        vectorized!(_ => for i in 0..lines.len {
            let line = &values[lines.stored(i) * step..][..step];
            convert_run(&line[along.first..], &mut out[i * stride..][..along.len]);
        });
    } else if let (Some(values), None) = (view.t().to_slice(), lines.chosen) {
        let step = view.nrows();
        vectorized!(simd => read_across(simd, (values, step), lines, along, stride, out));
    } else if along.len >= LONG_RUN
        && (view.nrows() < LONG_RUN || view.strides()[1].abs() <= view.strides()[0].abs())
    {
        for i in 0..lines.len {
            gather(view.row(lines.stored(i)), along, &mut out[i * stride..][..along.len]);
        }
    } else {
        let mut values = [F::of(0.0); STRIP];
        for strip in blocks(lines.len, STRIP) {
            let part = Span { first: lines.first + strip.start, len: strip.len(), ..lines };
            for j in 0..along.len {
                gather(view.column(along.stored(j)), part, &mut values[..part.len]);
                strip.clone().zip(&values).for_each(|(i, &x)| out[i * stride + j] = x);
            }
        }
    }
}

/// The same where memory runs the other way, with `step` values for each position of `along`.
#[inline(always)]
fn read_across<S: Simd, T: Number, F: Float>(
    simd: S,
    (values, step): (&[T], usize),
    lines: Span,
    along: Span,
    stride: usize,
    out: &mut [F],
) {
    const VALUES_AHEAD: usize = 1024;
    match (step, along.chosen.is_none() && lines.len == step) {
        (2, true) => {
            return split::<T, F, 2>(&values[2 * along.first..][..2 * along.len], stride, out);
        }
        (3, true) => {
            return split::<T, F, 3>(&values[3 * along.first..][..3 * along.len], stride, out);
        }
        _ => {}
    }
    // What is read next: the rest of a stored line, or else later ones.
    let ahead = if lines.len < step { lines.len } else { VALUES_AHEAD.max(8 * step) };
    let (shape, reading) = ((along.len, lines.len), (|x: T| F::of(x.as_f64()), ahead));
    let values = &values[lines.first..];
    transpose_lines(
        simd,
        #[inline(always)]
        |j| &values[along.stored(j) * step..],
        shape,
        reading,
        stride,
        out,
    );
}

/// Transposes lines that are too short for a square. The compiler vectorises a constant length.
#[inline(always)]
fn split<T: Number, F: Float, const LEN: usize>(values: &[T], stride: usize, out: &mut [F]) {
    let (lines, mut runs) = (values.as_chunks::<LEN>().0, out.chunks_mut(stride));
    let runs: [_; LEN] =
        std::array::from_fn(|_| &mut runs.next().unwrap_or_default()[..lines.len()]);
    for (first, lines) in (0..).step_by(4 * LONG_RUN).zip(lines.chunks(4 * LONG_RUN)) {
        prefetch_ahead(lines.as_flattened());
        for j in 0..LEN {
            for (to, line) in runs[j][first..].iter_mut().zip(lines) {
                *to = F::of(line[j].as_f64());
            }
        }
    }
}

/// For a pass through memory in short steps: asks for as much as `values`, some way on.
#[inline(always)]
pub(crate) fn prefetch_ahead<T>(values: &[T]) {
    const BYTES_AHEAD: usize = 4096;
    for at in (0..values.len()).step_by(CACHE_LINE / size_of::<T>()) {
        prefetch(values, at + BYTES_AHEAD / size_of::<T>());
    }
}

fn gather<T: Number, F: Float>(line: ArrayView1<T>, span: Span, out: &mut [F]) {
    let range = span.first..span.first + span.len;
    match (span.chosen, line.as_slice()) {
        (Some(chosen), _) => {
            out.iter_mut().zip(&chosen[range]).for_each(|(x, &i)| *x = F::of(line[i].as_f64()));
        }
        (None, Some(line)) if span.len < LONG_RUN => convert(&line[range], out),
        (None, Some(line)) => vectorized!(_ => convert_run(&line[span.first..], out)),
        (None, None) => out.iter_mut().zip(range).for_each(|(x, i)| *x = F::of(line[i].as_f64())),
    }
}

#[inline(always)]
fn convert<T: Number, F: Float>(values: &[T], out: &mut [F]) {
    for (x, value) in out.iter_mut().zip(values) {
        *x = F::of(value.as_f64());
    }
}

/// Converts the start of a line, and fetches as much again of it: the processor does not follow
/// many columns by itself.
#[inline(always)]
fn convert_run<T: Number, F: Float>(line: &[T], out: &mut [F]) {
    let len = out.len();
    if line.len() <= len {
        return convert(&line[..len], out);
    }
    let (runs, rest) = out.as_chunks_mut::<LONG_RUN>();
    for (out, values) in runs.iter_mut().zip(line.as_chunks::<LONG_RUN>().0) {
        for at in (0..LONG_RUN).step_by(CACHE_LINE / size_of::<T>()) {
            prefetch(values, len + at);
        }
        *out = values.map(|value| F::of(value.as_f64()));
    }
    convert(&line[len - rest.len()..], rest);
}

#[cfg(test)]
mod tests {
    use ndarray::{Axis, ShapeBuilder};

    use super::*;

    fn check<F: Float>(points: &Points, expected: ArrayView2<i32>) {
        let (expected, (n_rows, width)) = (expected.mapv(|x| F::of(x.into())), expected.dim());
        assert_eq!(points.to_array::<F>(&Context::new()).unwrap(), expected);
        for (rows, first) in [(0..n_rows, 0), (3..n_rows - 2, width / 2), (9..14, 0)] {
            let mut out = Array2::zeros((width - first, n_rows));
            points.read_some_columns(
                rows.clone(),
                first..width,
                n_rows,
                out.as_slice_mut().unwrap(),
            );
            assert_eq!(
                out.slice(s![.., ..rows.len()]),
                expected.slice(s![rows.clone(), first..]).t()
            );
            assert!(out.slice(s![.., rows.len()..]).iter().all(|&x| x == F::of(0.0)));
            let part = expected.slice(s![rows.clone(), first]).to_vec();
            assert_eq!(points.column::<F>(first, rows, &mut Vec::new()).unwrap(), part);
        }
    }

    #[test]
    fn every_layout_and_choice_reads_the_same_values() {
        for (width, fortran) in
            [2, 3, 5, 8, 17, 40].into_iter().flat_map(|w| [(w, false), (w, true)])
        {
            let x =
                Array2::from_shape_fn((150, width).set_f(fortran), |(i, j)| (100 * i + j) as i32);
            let (rows, columns) =
                (Vec::from_iter((0..150).rev().step_by(2)), Vec::from_iter(1..width));
            let (all, stepped) = (Points::new(&x), x.slice(s![..;-2, ..]));
            let some = x.select(Axis(0), &rows);
            let chosen = all.select_rows(rows).select_columns(columns.clone());
            assert_eq!(chosen.select_rows(vec![1]).original_row(0), 147);
            for (points, expected) in [
                (all.select_rows((0..150).rev().step_by(2).collect()), some.view()),
                (all.select_columns(columns), x.slice(s![.., 1..])),
                (chosen, some.slice(s![.., 1..])),
                (Points::new(stepped), stepped),
                (all, x.view()),
            ] {
                check::<f64>(&points, expected);
                check::<f32>(&points, expected);
            }
        }
    }
}
