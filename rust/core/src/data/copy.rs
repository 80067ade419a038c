//! The loops that copy a part of a view as floats, for each way that its memory can run.

use fearless_simd::Simd;
use ndarray::{ArrayView1, ArrayView2};

use super::table::Number;
use crate::Float;
use crate::base::parallel::blocks;
use crate::base::simd::{CACHE_LINE, prefetch, vectorized};
use crate::base::transpose::transpose_lines;

/// From this many values a run is worth a call of its own, and vectors.
const LONG_RUN: usize = 16;

/// Some positions along an axis of the points, and the choice that they count within.
#[derive(Clone, Copy)]
pub(super) struct Span<'c> {
    pub first: usize,
    pub len: usize,
    pub chosen: Option<&'c [usize]>,
}

impl Span<'_> {
    /// Where the `i`-th of them is in the table.
    #[inline(always)]
    pub fn stored(self, i: usize) -> usize {
        self.chosen.map_or(self.first + i, |chosen| chosen[self.first + i])
    }
}

/// Writes the values at `along` of each of the view's rows at `lines`, `stride` apart.
pub(super) fn read_block<T: Number, F: Float>(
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
            return vectorized!(_ => for (values, out) in values.chunks(STRIP).zip(out.chunks_mut(STRIP)) {
                prefetch_ahead(values);
                convert(values, out);
            });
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

/// [`read_block`] for a view that is stored by columns, with `step` values in each column.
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

/// For a pass through memory in short steps: asks for as much as `values`, some way on.
#[inline(always)]
pub(crate) fn prefetch_ahead<T>(values: &[T]) {
    const BYTES_AHEAD: usize = 4096;
    for at in (0..values.len()).step_by(CACHE_LINE / size_of::<T>()) {
        prefetch(values, at + BYTES_AHEAD / size_of::<T>());
    }
}

pub(super) fn gather<T: Number, F: Float>(line: ArrayView1<T>, span: Span, out: &mut [F]) {
    let range = span.first..span.first + span.len;
    match (span.chosen, line.as_slice()) {
        (Some(chosen), Some(line)) => pick(line, &chosen[range], out),
        (Some(chosen), None) => {
            out.iter_mut().zip(&chosen[range]).for_each(|(x, &i)| *x = F::of(line[i].as_f64()));
        }
        (None, Some(line)) if span.len < LONG_RUN => convert(&line[range], out),
        (None, Some(line)) => vectorized!(_ => convert_run(&line[span.first..], out)),
        (None, None) => out.iter_mut().zip(range).for_each(|(x, i)| *x = F::of(line[i].as_f64())),
    }
}

/// A choice often leaves out only a few positions, such as dead units, so runs are copied whole.
fn pick<T: Number, F: Float>(line: &[T], chosen: &[usize], out: &mut [F]) {
    const RUN: usize = 8;
    let one_by_one = |places: &[usize], out: &mut [F]| {
        out.iter_mut().zip(places).for_each(|(x, &i)| *x = F::of(line[i].as_f64()));
    };
    let ((runs, rest), (outs, last)) =
        (chosen.as_chunks::<RUN>(), out[..chosen.len()].as_chunks_mut::<RUN>());
    for (places, out) in runs.iter().zip(outs) {
        let is_run = || (0..RUN).fold(0, |off, i| off | (places[i] ^ (places[0] + i))) == 0;
        match places[RUN - 1] == places[0] + RUN - 1 && is_run() {
            true => convert(&line[places[0]..][..RUN], out),
            false => one_by_one(places, out),
        }
    }
    one_by_one(rest, last);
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
        let values = *values;
        for i in 0..LONG_RUN {
            out[i] = F::of(values[i].as_f64());
        }
    }
    convert(&line[len - rest.len()..], rest);
}
