//! Exact nearest neighbours and pair counts.
//!
//! There are four methods: a [`tree`] for data of low dimension, [`tiles`] of integer products for
//! the rest, the same in [`strips`] for very wide rows, and a plain [`scan`]. A distance is always
//! summed in `f64` in column order, so all of them give the same bits, and [`plan`] is free to choose
//! by speed. A short table that is searched many times keeps [`all_pairs`] of its rows.
//! A sparse table goes through its [`postings`] instead.

mod all_pairs;
mod between;
mod closest;
mod growth;
mod leaf;
mod lists;
mod pairs;
mod plan;
mod postings;
mod queries;
mod ranking;
mod ratios;
mod repeats;
mod scan;
mod search;
mod shortlist;
mod spanning;
mod strips;
#[cfg(test)]
mod tests;
mod tiles;
mod tree;
mod window;

pub(crate) use all_pairs::{estimate_ahead, measure_ahead, measure_ahead_in_full};
pub(crate) use closest::{Closest, closest, closest_apart};
pub(crate) use growth::{expected_growth, log_spread};
pub(crate) use lists::{CoordinateMap, Lists, QueryBatch};
pub(crate) use pairs::{MAX_RADII, PairCounts, count_pairs, count_pairs_of_rows, largest_where};
pub(crate) use ratios::censored_sum;
pub(crate) use search::{
    Index, Nearest, most_neighbors, nearest_of_all, nearest_of_rows, nearest_to,
};
pub(crate) use spanning::DistanceMatrix;
