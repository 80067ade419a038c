//! Clusters that are fitted on a sample of landmarks, and the rows that belong to one alone.

mod factorize;
mod far_groups;
mod fit;
mod landmarks;
mod matrix;
mod scores;
mod wide;

use ndarray::Array2;

use self::fit::LandmarkFit;
use self::landmarks::Landmarks;
pub(super) use self::matrix::matrix_rows;
use self::matrix::unordered_hashes;
use self::scores::Scorer;
pub(super) use self::scores::{Scores, UNAMBIGUOUS};
use super::model::ClusterAssignments;
use super::options::RepresentativeOptions;
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::note::{counted, listed};
use crate::data::chunks::wire;
use crate::data::points::Points;
use crate::kernels::geometry::Space;
use crate::kernels::graph::Ties;
use crate::kernels::panels::Panel;
use crate::prepare::{DistinctRows, MappedRows};
use crate::{Context, Note, NoteCode, Result};

/// The rows of a fit.
struct Input<'a> {
    space: Space<'a>,
    distinct: &'a DistinctRows,
    /// For a matrix, the coordinate that stands for no distance at all.
    matrix_floor: Option<f64>,
}

/// What is kept of the clusters to score new rows.
#[derive(Debug, Clone)]
pub(super) struct ClusterModel {
    pub landmarks: Landmarks,
    pub n_neighbors: usize,
    /// The two matrices of the [`Scorer`].
    pub affinities: Array2<f64>,
    overlaps: Array2<f64>,
    /// For each cluster, the radius beyond which a row is an outlier.
    pub fences: Vec<f64>,
}

wire!(ClusterModel { landmarks, n_neighbors, affinities, overlaps, fences });

impl ClusterModel {
    pub fn score(&self, rows: &Space, context: &Context) -> Result<Scores> {
        let affinities = Panel::from_view(self.affinities.view())?;
        let scorer = Scorer { affinities, overlaps: Panel::from_view(self.overlaps.view())? };
        let (rows, finder) = (self.landmarks.queries(rows), self.landmarks.finder(context)?);
        scorer.score(&rows, &finder, self.n_neighbors, context)
    }
}

/// Positions count among the validated rows.
pub(super) struct Clusters {
    pub model: ClusterModel,
    pub scores: Scores,
    /// Takes the mean over the landmarks that are tied to each landmark.
    pub backward: Ties,
    pub count_is_guess: bool,
    distinct: DistinctRows,
    /// The number that was asked for, if fewer were found.
    missed_count: Option<usize>,
    /// For each cluster that has no row to itself, its least ambiguous row that is no outlier.
    stopgaps: Vec<usize>,
    notes: Vec<Note>,
}

impl Clusters {
    pub fn fit(
        rows: &MappedRows,
        matrix_floor: Option<f64>,
        options: &RepresentativeOptions,
        context: &Context,
    ) -> Result<Self> {
        let most_sorted = if matrix_floor.is_some() { 0 } else { options.max_landmarks };
        let mut distinct = DistinctRows::find(&rows.points, most_sorted, context)?;
        if matrix_floor.is_some() {
            distinct.identities = unordered_hashes(&rows.points, context)?;
        }
        distinct.shuffle(&rows.points, options.random_state, context)?;
        let n_clusters = options.n_clusters.unwrap_or(1);
        ensure_option!(
            n_clusters <= distinct.rows.len(),
            "n_clusters",
            "is {n_clusters}, but the table has {}; ask for at most that many clusters",
            counted(distinct.rows.len(), "distinct row")
        );
        let coordinates = rows.coordinates(context)?;
        let input = Input { space: coordinates.space(), distinct: &distinct, matrix_floor };
        let LandmarkFit { landmarks, n_neighbors, backward, scorer, scores, fences, guess, clumps } =
            LandmarkFit::new(&input, options, context)?;
        let (count_is_guess, notes) = (guess.is_some(), guess.into_iter().chain(clumps).collect());
        let missed_count = options.n_clusters.filter(|&asked| fences.len() < asked);
        let (affinities, overlaps) = (scorer.affinities.to_array()?, scorer.overlaps.to_array()?);
        let model = ClusterModel { landmarks, n_neighbors, affinities, overlaps, fences };
        let stopgaps = Vec::new();
        let found = Self {
            model,
            scores,
            backward,
            count_is_guess,
            distinct,
            missed_count,
            stopgaps,
            notes,
        };
        Ok(Self { stopgaps: found.find_stopgaps(), ..found })
    }

    pub fn count(&self) -> usize {
        self.model.fences.len()
    }

    pub fn is_complete(&self) -> bool {
        self.missed_count.is_none()
    }

    pub fn is_outlier(&self, row: usize) -> bool {
        self.scores.radii[row] > self.model.fences[self.scores.labels[row]]
    }

    fn find_stopgaps(&self) -> Vec<usize> {
        let Scores { labels, ambiguity, .. } = &self.scores;
        let (mut best, mut lacking) = (vec![None; self.count()], self.count());
        for &row in self.distinct.rows.iter().filter(|&&row| !self.is_outlier(row)) {
            let so_far = best[labels[row]].map_or(f64::INFINITY, |best: usize| ambiguity[best]);
            if so_far > UNAMBIGUOUS && ambiguity[row] < so_far {
                best[labels[row]] = Some(row);
                lacking -= usize::from(ambiguity[row] <= UNAMBIGUOUS);
            }
            if lacking == 0 {
                break;
            }
        }
        best.into_iter().flatten().filter(|&row| ambiguity[row] > UNAMBIGUOUS).collect()
    }

    /// Cluster by cluster, from the densest place outwards.
    pub fn cores(&self, context: &Context) -> Result<Vec<usize>> {
        let (Scores { labels, ambiguity, radii, .. }, rows) = (&self.scores, &self.distinct.rows);
        let mut clusters = vec![Vec::new(); self.count()];
        for (place, &row) in rows.iter().enumerate() {
            if (ambiguity[row] <= UNAMBIGUOUS && !self.is_outlier(row))
                || self.stopgaps.contains(&row)
            {
                buffer::reserve(&mut clusters[labels[row]], 1)?;
                // Radii that differ by round-off count as equal, so that units do not change the order.
                clusters[labels[row]].push(((radii[row] as f32).to_bits(), place as u32));
            }
            if place % (1 << 16) == 0 {
                context.check()?;
            }
        }
        context.for_work(rows.len() * 10).for_each(clusters.iter_mut(), |cluster| {
            cluster.sort_unstable();
            Ok(())
        })?;
        buffer::collect(clusters.iter().flatten().map(|&(_, place)| rows[place as usize]))
    }

    pub fn notes(&self, lists_cores: bool) -> Vec<Note> {
        let mut notes = self.notes.clone();
        notes.extend(self.missed_count.map(|asked| {
            let message = format!(
                "Found {} rather than {asked}, since the others won no row; ask for fewer, or lower \
                 n_neighbors.",
                counted(self.count(), "cluster")
            );
            Note::new(NoteCode::FewerClusters, message)
        }));
        if !self.stopgaps.is_empty() {
            let message = format!(
                "No row belongs to cluster {} alone, so the least ambiguous one represents it; fewer \
                 clusters may fit better.",
                listed(self.stopgaps.iter().map(|&row| self.scores.labels[row].to_string()))
            );
            notes.push(Note::new(NoteCode::AmbiguousClusters, message));
        }
        let repeats = self.distinct.first.len() - self.distinct.rows.len();
        if lists_cores && repeats > 0 {
            let repeats = counted(repeats, "repeated row");
            let message =
                format!("Scored {repeats} like their first copies, which alone are listed.");
            notes.push(Note::new(NoteCode::Duplicates, message));
        }
        notes
    }

    /// `points` are the rows of the fit.
    pub fn into_parts(
        self,
        points: &Points,
        context: &Context,
    ) -> Result<(ClusterAssignments, ClusterModel)> {
        let mut assignments =
            ClusterAssignments::new(self.scores, &self.model.fences, points, context)?;
        if !self.stopgaps.is_empty() {
            for (row, &first) in self.distinct.first.iter().enumerate() {
                assignments.is_representative[points.original_row(row)] |=
                    self.stopgaps.contains(&(first as usize));
            }
        }
        Ok((assignments, self.model))
    }
}
