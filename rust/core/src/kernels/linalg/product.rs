//! Matrix products on ndarray views of any layout. They cannot be cancelled: call them per block.

use std::cell::Cell;
use std::hint::black_box;

use faer::{Accum, MatMut, MatRef, Par};
use ndarray::{ArrayView2, ArrayViewMut2};

use crate::base::buffer;
use crate::{Float, Result};

/// `out = left · right`.
pub(crate) fn set_product<F: Float>(
    out: ArrayViewMut2<F>,
    left: ArrayView2<F>,
    right: ArrayView2<F>,
) -> Result<()> {
    multiply(out, Accum::Replace, left, right)
}

/// `out += left · right`.
pub(crate) fn add_product<F: Float>(
    out: ArrayViewMut2<F>,
    left: ArrayView2<F>,
    right: ArrayView2<F>,
) -> Result<()> {
    multiply(out, Accum::Add, left, right)
}

fn multiply<F: Float>(
    out: ArrayViewMut2<F>,
    mode: Accum,
    left: ArrayView2<F>,
    right: ArrayView2<F>,
) -> Result<()> {
    claim_packing_buffer()?;
    faer::linalg::matmul::matmul(
        as_faer_mut(out),
        mode,
        as_faer(left),
        as_faer(right),
        F::of(1.0),
        Par::Seq,
    );
    Ok(())
}

/// In a thread's first product faer allocates twice the size of the last-level cache, and aborts if
/// it cannot. So this makes sure of the room, and then has faer take it at once.
pub(super) fn claim_packing_buffer() -> Result<()> {
    const ROOM: usize = 128 << 20;
    /// Smaller products are not packed.
    const SIDE: usize = 17;
    thread_local!(static CLAIMED: Cell<bool> = const { Cell::new(false) });
    if !CLAIMED.get() {
        let (factor, mut out) = (buffer::matrix::<f64>(SIDE, SIDE)?, buffer::matrix(SIDE, SIDE)?);
        drop(black_box(buffer::with_capacity::<u8>(ROOM)?));
        CLAIMED.set(true);
        set_product(out.view_mut(), factor.view(), factor.view())?;
    }
    Ok(())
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
