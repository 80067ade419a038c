//! The public function: each cluster's core, or a subset of a given size.

use super::fit::Fit;
use super::guided::guided_rows;
use super::input::Input;
use super::model::{ClusterAssignments, RepresentativeModel};
use super::options::RepresentativeOptions;
use super::scores::{Scores, UNAMBIGUOUS};
use super::subset::Subset;
use crate::base::buffer;
use crate::base::note::{counted, listed};
use crate::{Context, Note, NoteCode, Result, Table};

/// The result of [`select_representatives`]. Positions are those of the caller's table.
#[derive(Debug, Clone, PartialEq)]
pub struct Representatives {
    /// The chosen rows. Without a size: each cluster's representatives in turn, the most typical
    /// first, and no copy of an earlier row. With one: that many rows, in ascending order.
    pub indices: Vec<usize>,
    /// With a size, how many rows each chosen row stands for, itself included.
    pub weights: Option<Vec<usize>>,
    /// With a size, the chosen row nearest to each row, or −1 for one that was left out.
    pub stand_ins: Option<Vec<i64>>,
    /// Every row's cluster. Clusters are numbered from the one with the most landmarks down.
    /// A large chunked table gets none, nor weights or stand-ins: the model gives each chunk's.
    pub assignments: ClusterAssignments,
    /// The clusters that were found. A size without `n_clusters` seeks none, and gives 1 as a guess.
    pub n_clusters: usize,
    /// Whether that number was chosen automatically, and without clear evidence.
    pub count_is_guess: bool,
    /// False if there are fewer clusters than were asked for.
    pub reliable: bool,
    /// What was done and found.
    pub notes: Vec<Note>,
    /// What scores new rows.
    pub model: RepresentativeModel,
}

/// The rows that represent a table, based on Okun and Priisalu (2007).
///
/// Fuzzy c-means starts a symmetric factorisation of the rows' similarity, and an orthogonal one
/// follows. Rows that then belong to one cluster alone represent it. They show what the clusters
/// are, but lack their borders, and so make a poor training set. For labelling or training, set
/// [`size`](RepresentativeOptions::size): that gives rows which cover the whole table.
///
/// ```
/// use datapith::{Context, RepresentativeOptions, SubsetSize, select_representatives};
///
/// let x = ndarray::array![[0.0], [1.0], [2.5], [20.0], [21.0], [22.5]];
/// let options = RepresentativeOptions { size: Some(SubsetSize::Rows(2)), ..Default::default() };
/// let found = select_representatives(&x, &options, &Context::new())?;
/// assert_eq!((found.indices, found.weights), (vec![1, 4], Some(vec![3, 3])));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn select_representatives<'a>(
    x: impl Into<Table<'a>>,
    options: &RepresentativeOptions,
    context: &Context,
) -> Result<Representatives> {
    of_table(x.into(), options, context)
}

pub(super) fn of_table(
    table: Table,
    options: &RepresentativeOptions,
    context: &Context,
) -> Result<Representatives> {
    options.check()?;
    if table.chunks.is_some() {
        return super::chunked::select(table, options, context);
    }
    let mut notes = Vec::new();
    let input = Input::new(table, options, &mut notes, context)?;
    let points = input.space.points();
    let size = options.size.map(|size| size.among(points.n_rows())).transpose()?;
    if let (Some(size), None) = (size, options.n_clusters) {
        return super::cover::select(&input, size, options, notes, context);
    }
    let mut fit = Fit::new(&input, options, context)?;
    notes.append(&mut fit.notes);
    let n_clusters = fit.fences.len();
    let lost = options.n_clusters.filter(|&asked| n_clusters < asked);
    notes.extend(lost.map(|asked| fewer_clusters_note(n_clusters, asked)));

    let stopgaps = stopgaps(&input, &fit, &mut notes);
    let (mut indices, weights, stand_ins) = match size {
        None => (cores(&input, &fit, &stopgaps, &mut notes, context)?, None, None),
        Some(size) => {
            let choose = || guided_rows(&input, &fit, size, context);
            let subset = Subset::new(&input, size, choose, &mut notes, context)?;
            let stand_ins = subset.stand_ins(points)?;
            (subset.rows, Some(subset.weights), Some(stand_ins))
        }
    };
    indices.iter_mut().for_each(|row| *row = points.original_row(*row));

    let Fit { landmarks, n_neighbors, scorer, scores, fences, count_is_guess, .. } = fit;
    let mut assignments = ClusterAssignments::new(scores, &fences, points)?;
    for (row, &first) in input.first.iter().enumerate() {
        assignments.is_representative[points.original_row(row)] |=
            stopgaps.contains(&(first as usize));
    }
    let model = RepresentativeModel {
        n_columns: table.shape().1,
        landmarks,
        n_neighbors,
        affinities: scorer.affinities.to_array()?,
        overlaps: scorer.overlaps.to_array()?,
        fences,
    };
    let reliable = lost.is_none();
    Ok(Representatives {
        indices,
        weights,
        stand_ins,
        assignments,
        n_clusters,
        count_is_guess,
        reliable,
        notes,
        model,
    })
}

fn fewer_clusters_note(found: usize, asked: usize) -> Note {
    let message = format!(
        "Found {} rather than {asked}, since the others won no row; ask for fewer, or lower \
         n_neighbors.",
        counted(found, "cluster")
    );
    Note::new(NoteCode::FewerClusters, message)
}

/// For each cluster that has no row to itself, its least ambiguous row that is no outlier.
fn stopgaps(input: &Input, fit: &Fit, notes: &mut Vec<Note>) -> Vec<usize> {
    let Scores { labels, ambiguity, .. } = &fit.scores;
    let (mut best, mut lacking) = (vec![None; fit.fences.len()], fit.fences.len());
    for &row in input.distinct.iter().filter(|&&row| !fit.is_outlier(row)) {
        let so_far = best[labels[row]].map_or(f64::INFINITY, |best: usize| ambiguity[best]);
        if so_far > UNAMBIGUOUS && ambiguity[row] < so_far {
            best[labels[row]] = Some(row);
            lacking -= usize::from(ambiguity[row] <= UNAMBIGUOUS);
        }
        if lacking == 0 {
            return Vec::new();
        }
    }
    let rows: Vec<usize> =
        best.into_iter().flatten().filter(|&row| ambiguity[row] > UNAMBIGUOUS).collect();
    let message = format!(
        "No row belongs to cluster {} alone, so the least ambiguous one represents it; fewer \
         clusters may fit better.",
        listed(rows.iter().map(|&row| labels[row].to_string()))
    );
    notes.push(Note::new(NoteCode::AmbiguousClusters, message));
    rows
}

/// Cluster by cluster, from the densest place outwards.
fn cores(
    input: &Input,
    fit: &Fit,
    stopgaps: &[usize],
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Vec<usize>> {
    let repeats = input.first.len() - input.distinct.len();
    if repeats > 0 {
        let repeats = counted(repeats, "repeated row");
        let message = format!("Scored {repeats} like their first copies, which alone are listed.");
        notes.push(Note::new(NoteCode::Duplicates, message));
    }
    let Scores { labels, ambiguity, radii, .. } = &fit.scores;
    let mut clusters = vec![Vec::new(); fit.fences.len()];
    for (place, &row) in input.distinct.iter().enumerate() {
        if (ambiguity[row] <= UNAMBIGUOUS && !fit.is_outlier(row)) || stopgaps.contains(&row) {
            buffer::reserve(&mut clusters[labels[row]], 1)?;
            // Radii that differ by round-off count as equal, so that units do not change the order.
            clusters[labels[row]].push(((radii[row] as f32).to_bits(), place as u32));
        }
        if place % (1 << 16) == 0 {
            context.check()?;
        }
    }
    context.for_work(input.distinct.len() * 10).for_each(clusters.iter_mut(), |cluster| {
        cluster.sort_unstable();
        Ok(())
    })?;
    buffer::collect(clusters.iter().flatten().map(|&(_, place)| input.distinct[place as usize]))
}
