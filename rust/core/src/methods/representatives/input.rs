//! The table as coordinates, its repeats, and an order of its rows that their places do not affect.

use std::cmp::Ordering;

use super::matrix::{matrix_space, unordered_hashes};
use super::options::{Affinity, RepresentativeOptions};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::data::points::Points;
use crate::kernels::geometry::Space;
use crate::kernels::rows::{Copies, row_hashes, sample_key, sort_key};
use crate::prepare::{Preparation, prepare};
use crate::{Context, Metric, Note, Result, Table};

/// The complete rows of a table. Positions count among them.
pub(super) struct Input<'a> {
    /// For a matrix, a row's coordinates rise with its distance from each row, and are below 2 in size.
    pub space: Space<'a>,
    pub metric: Affinity,
    /// The coordinate in a matrix that stands for no distance at all.
    pub closest: f64,
    /// Each row's first copy.
    pub first: Vec<u32>,
    /// The first copies, in a random order that depends on their contents alone.
    pub distinct: Vec<usize>,
    /// Whether they are sorted by value instead, so that units and offsets do not matter either.
    /// They are if all of them are landmarks.
    pub is_sorted: bool,
}

impl<'a> Input<'a> {
    pub fn new(
        table: Table<'a>,
        options: &RepresentativeOptions,
        notes: &mut Vec<Note>,
        context: &Context,
    ) -> Result<Self> {
        let RepresentativeOptions { metric, standardize, nan_policy, .. } = *options;
        let (space, closest) = if metric.is_matrix() {
            matrix_space(table, metric, context)?
        } else {
            let wanted = Preparation { metric: metric.of_coordinates(), standardize, nan_policy };
            let (prepared, findings) = prepare(table, &wanted, context)?;
            notes.extend(findings.into_notes());
            (prepared.space, 0.0)
        };
        let points = space.points();
        let hashes = row_hashes(points, context)?;
        let copies = Copies::find(points, &hashes, context)?;
        let hashes = if metric.is_matrix() { unordered_hashes(points, context)? } else { hashes };
        let distinct = copies.distinct()?;
        let is_sorted = distinct.len() <= options.max_landmarks && !metric.is_matrix();
        let key = |row: usize| match is_sorted {
            true => (sort_key(points.value(row, 0) + 0.0), row),
            false => (sample_key(hashes[row], options.random_state) as i64 ^ i64::MIN, row),
        };
        let mut keyed = buffer::collect(distinct.into_iter().map(key))?;
        context.sort_by(&mut keyed, &|a, b| a.0.cmp(&b.0))?;
        for tied in keyed.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1) {
            tied.sort_unstable_by(|a, b| by_value(points, a.1, b.1));
        }
        let distinct = buffer::collect(keyed.into_iter().map(|(_, row)| row))?;
        let n_clusters = options.n_clusters.unwrap_or(1);
        ensure_option!(
            n_clusters <= distinct.len(),
            "n_clusters",
            "is {n_clusters}, but the table has {}; ask for at most that many clusters",
            counted(distinct.len(), "distinct row")
        );
        Ok(Self { space, metric, closest, first: copies.first, distinct, is_sorted })
    }

    /// The sample that clusters are fitted on.
    pub fn landmark_rows(&self, options: &RepresentativeOptions) -> &[usize] {
        &self.distinct[..self.distinct.len().min(options.max_landmarks)]
    }

    /// For each first copy, how many rows have its contents.
    pub fn copies(&self) -> Result<Vec<u32>> {
        let mut copies = buffer::zeros(self.first.len())?;
        self.first.iter().for_each(|&row| copies[row as usize] += 1);
        Ok(copies)
    }
}

impl Affinity {
    /// How a [`Space`] is to read the rows.
    pub(super) fn of_coordinates(self) -> Metric {
        if self == Self::Cosine { Metric::Cosine } else { Metric::Euclidean }
    }
}

fn by_value(points: &Points, a: usize, b: usize) -> Ordering {
    let compare = |j| points.value(a, j).partial_cmp(&points.value(b, j));
    (0..points.n_columns()).filter_map(compare).find(|order| order.is_ne()).unwrap_or(a.cmp(&b))
}
