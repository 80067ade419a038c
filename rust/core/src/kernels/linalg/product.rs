//! Matrix products on ndarray views of any layout. They cannot be cancelled: call them per block.

use faer::{Accum, MatMut, MatRef, Par};
use ndarray::{ArrayView2, ArrayViewMut2};

use crate::Float;

/// `out = left · right`.
pub(crate) fn set_product<F: Float>(
    out: ArrayViewMut2<F>,
    left: ArrayView2<F>,
    right: ArrayView2<F>,
) {
    multiply(out, Accum::Replace, left, right);
}

/// `out += left · right`.
pub(crate) fn add_product<F: Float>(
    out: ArrayViewMut2<F>,
    left: ArrayView2<F>,
    right: ArrayView2<F>,
) {
    multiply(out, Accum::Add, left, right);
}

fn multiply<F: Float>(
    out: ArrayViewMut2<F>,
    mode: Accum,
    left: ArrayView2<F>,
    right: ArrayView2<F>,
) {
    faer::linalg::matmul::matmul(
        as_faer_mut(out),
        mode,
        as_faer(left),
        as_faer(right),
        F::of(1.0),
        Par::Seq,
    );
}

pub(super) fn as_faer<'a, F>(view: ArrayView2<'a, F>) -> MatRef<'a, F> {
    let strides = view.strides();
    // SAFETY: the pointer, shape and strides are those of a live view with the same lifetime.
    unsafe {
        MatRef::from_raw_parts(view.as_ptr(), view.nrows(), view.ncols(), strides[0], strides[1])
    }
}

pub(super) fn as_faer_mut<'a, F>(mut view: ArrayViewMut2<'a, F>) -> MatMut<'a, F> {
    let ((rows, columns), row_stride, column_stride) =
        (view.dim(), view.strides()[0], view.strides()[1]);
    // SAFETY: as above, and the view is consumed, so nothing else reaches its distinct elements.
    unsafe {
        MatMut::from_raw_parts_mut(view.as_mut_ptr(), rows, columns, row_stride, column_stride)
    }
}
