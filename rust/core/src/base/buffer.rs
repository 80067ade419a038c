//! Allocation that fails with an error. Every buffer sized by the data comes from here, because a
//! failed `Vec` allocation aborts the process.

use bytemuck::Zeroable;
use ndarray::Array2;

use crate::{Error, Result};

fn out_of_memory<T>(len: usize) -> Error {
    Error::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) }
}

/// Asks Linux for huge pages, as NumPy does: faulting in small ones can cost more than a pass over them.
fn in_huge_pages<T>(buffer: Vec<T>) -> Vec<T> {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = buffer.as_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let bytes =
            (buffer.capacity() * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if bytes > 0 {
            // SAFETY: the range lies inside the buffer, and this advice never changes its contents.
            unsafe {
                libc::madvise(start.add(skipped).cast_mut().cast(), bytes, libc::MADV_HUGEPAGE)
            };
        }
    }
    buffer
}

/// Makes room for `additional` more items.
pub(crate) fn reserve<T>(buffer: &mut Vec<T>, additional: usize) -> Result<()> {
    buffer.try_reserve(additional).map_err(|_| out_of_memory::<T>(additional))
}

pub(crate) fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(capacity).map_err(|_| out_of_memory::<T>(capacity))?;
    Ok(in_huge_pages(buffer))
}

/// Zeros whose pages are first touched by whichever thread writes them.
pub(crate) fn zeros<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(len)
        .map(in_huge_pages)
        .map_err(|()| out_of_memory::<T>(len))
}

/// Faults in the pages of some zeros.
pub(crate) fn touch<T: Zeroable>(zeros: &mut [T]) {
    const PAGE: usize = 4096;
    zeros.iter_mut().step_by(PAGE / size_of::<T>()).for_each(|first| *first = T::zeroed());
}

pub(crate) fn filled<T: Clone>(value: T, len: usize) -> Result<Vec<T>> {
    let mut buffer = with_capacity(len)?;
    buffer.resize(len, value);
    Ok(buffer)
}

/// A row-major matrix of zeros.
pub(crate) fn matrix<T: Zeroable>(rows: usize, columns: usize) -> Result<Array2<T>> {
    let len = rows.saturating_mul(columns);
    Array2::from_shape_vec((rows, columns), zeros(len)?).map_err(|_| out_of_memory::<T>(len))
}

/// The first `len` items of a scratch buffer, grown if need be. Their values are unspecified.
pub(crate) fn scratch<T: Zeroable>(buffer: &mut Vec<T>, len: usize) -> Result<&mut [T]> {
    if buffer.len() < len {
        *buffer = Vec::new();
        *buffer = zeros(len)?;
    }
    Ok(&mut buffer[..len])
}

pub(crate) fn collect<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let items = items.into_iter();
    let (least, most) = items.size_hint();
    let mut buffer = with_capacity(least)?;
    if most == Some(least) {
        buffer.extend(items);
    } else {
        for item in items {
            reserve(&mut buffer, 1)?;
            buffer.push(item);
        }
    }
    Ok(buffer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn impossible_sizes_are_errors() {
        assert!(matches!(zeros::<f64>(usize::MAX / 4), Err(Error::OutOfMemory { .. })));
        assert!(matches!(matrix::<f32>(usize::MAX, 3), Err(Error::OutOfMemory { .. })));
        assert!(matches!(collect(0..usize::MAX), Err(Error::OutOfMemory { .. })));
    }
}
