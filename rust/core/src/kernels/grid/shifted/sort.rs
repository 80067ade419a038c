//! Sorts each lane of a list of vectors by itself, with a bitonic network.
//!
//! A network takes no branch on the data, and lanes never meet, so it needs no shuffle either.
//! `rows::sort_floats` sorts one list, which it spreads over the lanes and so must shuffle.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::Keys;
use crate::base::simd::vectorized;
use crate::kernels::rows::{exchange, sort_down};
use crate::{Context, Result};

/// Vectors that are held in registers, through three rounds of the network.
const GROUP: usize = 8;
/// This many vectors fit the first-level cache.
const CACHED: usize = 512;
/// Up to this many vectors are one thread's work, without a check for cancellation.
const UNSHARED: usize = 4096;

/// Keys are compared as floats, for which every instruction set has a minimum and a maximum.
pub(super) fn sort_lanes(keys: &mut [Keys], context: &Context) -> Result<()> {
    let size = keys.len().next_power_of_two();
    if size <= CACHED {
        vectorized!(simd => sort_cached(simd, keys));
        return Ok(());
    }
    let (low, high) = keys.split_at_mut(size / 2);
    if size <= UNSHARED {
        sort_lanes(low, context).and_then(|()| sort_lanes(high, context))?;
    } else {
        context.join(|| sort_lanes(low, context), || sort_lanes(high, context))?;
    }
    merge::<true>(keys, size, context)
}

/// Sorts `size` vectors that rise and then fall or, if `MIRRORED`, whose halves both rise.
fn merge<const MIRRORED: bool>(keys: &mut [Keys], size: usize, context: &Context) -> Result<()> {
    if size <= CACHED {
        vectorized!(simd => finish(simd, keys, size));
        return Ok(());
    }
    vectorized!(simd => rounds::<_, GROUP, MIRRORED>(simd, keys, size));
    let mut parts = keys.chunks_mut(size / GROUP);
    let merge_part = |part| merge::<false>(part, size / GROUP, context);
    if size <= UNSHARED {
        parts.try_for_each(merge_part)
    } else {
        context.for_each(parts, merge_part)
    }
}

#[inline(always)]
fn sort_cached<S: Simd>(simd: S, keys: &mut [Keys]) {
    for group in keys.chunks_mut(GROUP) {
        let mut held = [f64x8::splat(simd, 0.0); GROUP];
        (0..GROUP).for_each(|i| held[i] = load(simd, group, i));
        sort_down(&mut held, GROUP);
        (0..GROUP).for_each(|i| store(held[i], group, i));
    }
    let mut size = GROUP;
    while size < keys.len() {
        size *= 2;
        rounds::<S, GROUP, true>(simd, keys, size);
        finish(simd, keys, size / GROUP);
    }
}

/// Sorts each run of `size` vectors, which rise and then fall.
#[inline(always)]
fn finish<S: Simd>(simd: S, keys: &mut [Keys], mut size: usize) {
    while size >= GROUP {
        rounds::<S, GROUP, false>(simd, keys, size);
        size /= GROUP;
    }
    match size {
        4 => rounds::<S, 4, false>(simd, keys, size),
        2 => rounds::<S, 2, false>(simd, keys, size),
        _ => (),
    }
}

/// The first log₂ `N` rounds of merging each run of `size` vectors.
#[inline(always)]
fn rounds<S: Simd, const N: usize, const MIRRORED: bool>(simd: S, keys: &mut [Keys], size: usize) {
    let step = size / N;
    for run in keys.chunks_mut(size) {
        for first in 0..step.min(run.len()) {
            let upper = if MIRRORED { step - 1 - first } else { first };
            let place = |i: usize| i * step + if i < N / 2 { first } else { upper };
            let mut held = [f64x8::splat(simd, 0.0); N];
            for (i, held) in held.iter_mut().enumerate() {
                *held = load(simd, run, place(i));
            }
            for i in 0..N / 2 {
                exchange(&mut held, i, if MIRRORED { N - 1 - i } else { i + N / 2 });
            }
            for gap in [N / 4, N / 8] {
                for i in 0..N {
                    if i & gap != 0 {
                        exchange(&mut held, i - gap, i);
                    }
                }
            }
            for (i, &held) in held.iter().enumerate() {
                store(held, run, place(i));
            }
        }
    }
}

/// A list is taken to go on with infinities up to a power of two. They never move.
#[inline(always)]
fn load<S: Simd>(simd: S, keys: &[Keys], place: usize) -> f64x8<S> {
    match keys.get(place) {
        Some(keys) => f64x8::load_array(simd, bytemuck::cast(keys.0)),
        None => f64x8::splat(simd, f64::INFINITY),
    }
}

#[inline(always)]
fn store<S: Simd>(held: f64x8<S>, keys: &mut [Keys], place: usize) {
    if let Some(keys) = keys.get_mut(place) {
        keys.0 = bytemuck::cast(held.to_array());
    }
}
