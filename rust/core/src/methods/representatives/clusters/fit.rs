//! The fit on the landmarks, and the scores that it gives every row.

use std::cmp::Reverse;

use ndarray::Axis;

use super::super::options::RepresentativeOptions;
use super::Input;
use super::factorize::factorize;
use super::far_groups::landmarks_of_far_groups;
use super::landmarks::Landmarks;
use super::scores::{Scorer, Scores};
use super::wide::nearest_by_product;
use crate::base::buffer;
use crate::base::note::counted;
use crate::base::numeric::quantile;
use crate::kernels::geometry::Space;
use crate::kernels::graph::{Graph, Ties, cut_at_wide_gaps, without_near_copies};
use crate::kernels::neighbors::Nearest;
use crate::kernels::panels::{Panel, cross_product};
use crate::methods::cluster_count::{Count, MOST_COUNTED, count_clusters};
use crate::{Context, Note, NoteCode, Result};

/// Near-copies are merged only if that leaves each cluster this many landmarks.
const CLUMPS_PER_CLUSTER: usize = 10;

pub(super) struct LandmarkFit {
    pub landmarks: Landmarks,
    pub n_neighbors: usize,
    /// Takes the mean over the landmarks that are tied to each landmark.
    pub backward: Ties,
    pub scorer: Scorer,
    /// The scores of every row of the input.
    pub scores: Scores,
    /// For each cluster, the radius beyond which a row is an outlier.
    pub fences: Vec<f64>,
    /// Why the number of clusters is a guess, if it is.
    pub guess: Option<Note>,
    /// That near-copies were merged, if they were.
    pub clumps: Option<Note>,
}

impl LandmarkFit {
    /// Fits a sample, and once more if its outliers turn out to hold clusters of their own.
    pub fn new(input: &Input, options: &RepresentativeOptions, context: &Context) -> Result<Self> {
        let mut rows =
            input.distinct.rows.iter().copied().take(options.max_landmarks).collect::<Vec<_>>();
        let fit = Self::on(input, &rows, options, context)?;
        if rows.len() == input.distinct.rows.len() || input.matrix_floor.is_some() {
            return Ok(fit);
        }
        // The bulk of the rows keeps half of the clusters at least.
        let most = options.n_clusters.unwrap_or(MOST_COUNTED) / 2;
        let mut added = landmarks_of_far_groups(input, (&fit.scores, &fit.fences), most, context)?;
        added.retain(|row| !rows.contains(row));
        if added.is_empty() {
            return Ok(fit);
        }
        drop(fit);
        rows.extend(added);
        Self::on(input, &rows, options, context)
    }

    fn on(
        input: &Input,
        rows: &[usize],
        options: &RepresentativeOptions,
        context: &Context,
    ) -> Result<Self> {
        let landmarks = Landmarks::new(input, rows, context)?;
        let all = landmarks.queries(&input.space);
        let (own, k) = (all.select_rows(rows.to_vec()), options.neighbors_among(rows.len()));
        let search = |k| own_neighbors(&landmarks, &own, k, context);
        let nearest = search(k)?;
        let mut graph = Graph::new(&nearest.indices)?;

        let fewest = options.n_clusters.map_or(MOST_COUNTED + 1, |n| CLUMPS_PER_CLUSTER * n);
        if input.matrix_floor.is_none()
            && let Some(kept) = without_near_copies(&graph, &nearest, fewest, &search)?
        {
            let kept = buffer::collect(kept.iter().map(|&landmark| rows[landmark]))?;
            let fit = Self::on(input, &kept, options, context)?;
            return Ok(Self { clumps: Some(near_copies_note(kept.len())), ..fit });
        }

        let Count { n_clusters, doubt, eigen } = match options.n_clusters {
            Some(n_clusters) => {
                if let Some(neighbors) = cut_at_wide_gaps(&nearest, n_clusters)? {
                    graph = Graph::new(&neighbors)?;
                }
                Count { n_clusters, doubt: None, eigen: None }
            }
            None => count_clusters(&graph, options.random_state, context)?,
        };
        let factor = factorize((&graph, &own), (n_clusters, eigen), options, context)?;
        let (scorer, known) = scorer_by_size(&graph, &nearest, &factor, context)?;
        let scores = if rows.len() == input.distinct.rows.len() {
            spread_to_copies(&known, rows, &input.distinct.first)?
        } else {
            scorer.score(&all, &landmarks.finder(context)?, k, context)?
        };
        let fences = fences(&scores, &input.distinct.first, context)?;
        let guess = doubt.map(|doubt| doubt.note(n_clusters));
        let (n_neighbors, backward) = (k, graph.backward);
        Ok(Self { landmarks, n_neighbors, backward, scorer, scores, fences, guess, clumps: None })
    }
}

/// Each landmark's `k` nearest, itself included. `own` holds their rows of the input.
fn own_neighbors(
    landmarks: &Landmarks,
    own: &Space,
    k: usize,
    context: &Context,
) -> Result<Nearest> {
    match nearest_by_product(&landmarks.coordinates, k, context)? {
        Some(nearest) => Ok(nearest),
        None => landmarks.finder(context)?.nearest(own, k, context),
    }
}

fn near_copies_note(n_clumps: usize) -> Note {
    let message = format!(
        "Most rows have near-copies, so the clusters were fitted on one row from each of {}; pass \
         size to choose rows without such repeats.",
        counted(n_clumps, "clump")
    );
    Note::new(NoteCode::NearDuplicates, message)
}

/// Drops the clusters that win no landmark and numbers the rest from the largest down. Also gives
/// the landmarks' scores.
fn scorer_by_size(
    graph: &Graph,
    nearest: &Nearest,
    factor: &Panel<f64>,
    context: &Context,
) -> Result<(Scorer, Scores)> {
    let squares = cross_product(factor, factor, context)?;
    let length = |cluster: usize| squares.row(cluster)[cluster].sqrt().max(f64::MIN_POSITIVE);
    let (mut kept, mut ordered) = (Vec::from_iter(0..factor.n_columns()), false);
    loop {
        let scales = Vec::from_iter(kept.iter().map(|&cluster| 1.0 / length(cluster)));
        let entry = |i: usize, c: usize| factor.row(i)[kept[c]] * scales[c];
        let unit = Panel::from_fn(factor.n_rows(), kept.len(), entry)?;
        let affinities = graph.backward.average(&unit, context)?;
        let scorer = Scorer { affinities, overlaps: cross_product(&unit, &unit, context)? };
        let scores = scorer.score_known(nearest, context)?;
        let mut tallies = Vec::from_iter(kept.iter().map(|&cluster| (0, 0, cluster)));
        for (landmark, &label) in scores.labels.iter().enumerate().rev() {
            tallies[label] = (tallies[label].0 + 1, landmark, kept[label]);
        }
        tallies.retain(|tally| tally.0 > 0);
        if ordered && tallies.len() == kept.len() {
            return Ok((scorer, scores));
        }
        tallies.sort_unstable_by_key(|&(size, first, _)| (Reverse(size), first));
        (kept, ordered) = (tallies.iter().map(|tally| tally.2).collect(), true);
    }
}

/// The scores of all rows, when every distinct one is among the landmark `rows`.
fn spread_to_copies(known: &Scores, rows: &[usize], first: &[u32]) -> Result<Scores> {
    let mut place = buffer::zeros(first.len())?;
    rows.iter().enumerate().for_each(|(landmark, &row)| place[row] = landmark);
    let source = || first.iter().map(|&row| place[row as usize]);
    let mut posteriors = buffer::matrix(first.len(), known.posteriors.ncols())?;
    for (mut out, landmark) in posteriors.axis_iter_mut(Axis(0)).zip(source()) {
        out.assign(&known.posteriors.row(landmark));
    }
    Ok(Scores {
        labels: buffer::collect(source().map(|i| known.labels[i]))?,
        posteriors,
        ambiguity: buffer::collect(source().map(|i| known.ambiguity[i]))?,
        radii: buffer::collect(source().map(|i| known.radii[i]))?,
    })
}

/// Tukey's far fence on the radii of each cluster's distinct rows. Where they are nearly equal, as
/// in many dimensions, it keeps a distance from them: it is `Q3 + 3·max(Q3 − Q1, Q3 / 10)`.
fn fences(scores: &Scores, first: &[u32], context: &Context) -> Result<Vec<f64>> {
    let mut radii = vec![Vec::new(); scores.posteriors.ncols()];
    for row in (0..first.len()).filter(|&row| first[row] as usize == row) {
        let own = &mut radii[scores.labels[row]];
        buffer::reserve(own, 1)?;
        own.push(scores.radii[row]);
    }
    context.for_work(4 * first.len()).map(radii.into_iter(), |(), mut radii| {
        if radii.is_empty() {
            return Ok(f64::INFINITY);
        }
        let (low, high) = (quantile(&mut radii, 0.25), quantile(&mut radii, 0.75));
        Ok(high + 3.0 * (high - low).max(0.1 * high))
    })
}
