//! The public function: each cluster's core, or a subset of a given size.

use super::clusters::{Clusters, matrix_rows};
use super::model::{ClusterAssignments, RepresentativeModel};
use super::options::{Objective, RepresentativeOptions};
use super::sampled::of_sample;
use super::subset::{Request, Subset};
use super::traits::{Traits, traits_of};
use crate::base::buffer;
use crate::prepare::MappedRows;
use crate::{Context, Note, Result, Table};

/// The result of [`select_representatives`]. Positions are those of the caller's table.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Representatives {
    /// The chosen rows. Without a size: each cluster's representatives in turn, the most typical
    /// first, and no copy of an earlier row. With one: that many rows, in ascending order, or for
    /// [`Objective::Cover`] in the order of their choice.
    pub indices: Vec<usize>,
    /// With a size, what the rows were chosen for.
    pub objective: Option<Objective>,
    /// With a size, how many rows each chosen row stands for, itself included, or their total weight.
    pub weights: Option<Vec<f64>>,
    /// With a size, the chosen row nearest to each row in its stratum, or −1 for one that was left out.
    pub stand_ins: Option<Vec<i64>>,
    /// What sets apart the rows that each chosen row stands for, or without a size each cluster.
    pub traits: Traits,
    /// Every row's cluster. Clusters are numbered from the one with the most landmarks down.
    /// A large chunked table gets none, nor weights or stand-ins: the model gives each chunk's.
    pub assignments: ClusterAssignments,
    /// False for a size without `n_clusters`. The table then counts as one cluster, as a guess.
    pub has_clusters: bool,
    /// The clusters that were found.
    pub n_clusters: usize,
    /// Whether that number was chosen automatically, and without clear evidence.
    pub count_is_guess: bool,
    /// False if there are fewer clusters than were asked for.
    pub reliable: bool,
    /// What was done and found.
    pub notes: Vec<Note>,
    /// What places new rows.
    pub model: RepresentativeModel,
}

/// The rows that represent a table.
///
/// With a [`size`](RepresentativeOptions::size) they are that many rows that serve an [`Objective`].
/// Without one they are the cores of clusters, based on Okun and Priisalu (2007): fuzzy c-means starts
/// a symmetric factorisation of the rows' similarity, an orthogonal one follows, and rows that then
/// belong to one cluster alone represent it. Cores lack the clusters' borders, and so train poorly.
///
/// ```
/// use datapith::{Context, RepresentativeOptions, SubsetSize, select_representatives};
///
/// let x = ndarray::array![[0.0], [1.0], [2.5], [20.0], [21.0], [22.5]];
/// let options = RepresentativeOptions { size: Some(SubsetSize::Rows(2)), ..Default::default() };
/// let found = select_representatives(&x, &options, &Context::new())?;
/// assert_eq!((found.indices, found.weights), (vec![1, 4], Some(vec![3.0, 3.0])));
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
    options.check(table.shape().0)?;
    if !table.fits_here() && !options.metric.is_matrix() {
        return of_sample(table, options, context);
    }
    let table = table.whole(options.nan_policy, "a matrix as the metric", context)?.0;
    let mut matrix_floor = None;
    let (rows, cells, mut notes) = if options.metric.is_matrix() {
        let (rows, floor) = matrix_rows(table, options.metric, context)?;
        matrix_floor = Some(floor);
        (rows, None, Vec::new())
    } else {
        let (rows, cells, findings) = MappedRows::fit(table, &options.preparation(), context)?;
        (rows, Some(cells), findings.into_notes())
    };
    let points = &rows.points;
    let request =
        options.size.as_ref().map(|size| Request::new(&rows, size, options)).transpose()?;
    let clusters = (request.is_none() || options.n_clusters.is_some())
        .then(|| Clusters::fit(&rows, matrix_floor, options, context))
        .transpose()?;
    let subset =
        request.map(|request| Subset::new(request, clusters.as_ref(), context)).transpose()?;
    notes.extend(clusters.iter().flat_map(|clusters| clusters.notes(subset.is_none())));
    notes.extend(subset.iter().flat_map(Subset::note));

    let (mut indices, (groups, n_groups)) = match (&subset, &clusters) {
        (Some(subset), _) => (subset.rows.clone(), (&subset.groups[..], subset.rows.len())),
        (None, Some(clusters)) => {
            (clusters.cores(context)?, (&clusters.scores.labels[..], clusters.count()))
        }
        (None, None) => unreachable!("clusters are fitted whenever there is no size"),
    };
    indices.iter_mut().for_each(|row| *row = points.original_row(*row));
    let (sample_weight, target) = (options.sample_weight.as_deref(), options.target.as_ref());
    let traits =
        traits_of((points, cells.as_ref()), (groups, n_groups), sample_weight, target, context)?;
    let mut found = Representatives {
        objective: None,
        weights: None,
        stand_ins: None,
        assignments: ClusterAssignments::default(),
        has_clusters: clusters.is_some(),
        n_clusters: clusters.as_ref().map_or(1, Clusters::count),
        count_is_guess: clusters.as_ref().is_none_or(|clusters| clusters.count_is_guess),
        reliable: clusters.as_ref().is_none_or(Clusters::is_complete),
        model: RepresentativeModel { map: rows.map.clone(), clusters: None, subset: None },
        indices,
        traits,
        notes,
    };
    if let Some(Subset { groups, gaps, model, .. }) = subset {
        if !found.has_clusters {
            found.assignments =
                ClusterAssignments::of_one_cluster(&gaps, model.fence, points, context)?;
        }
        let stand_ins = context.tabulate(groups.len(), |row| found.indices[groups[row]] as i64)?;
        found.stand_ins = Some(points.per_table_row(stand_ins, -1)?);
        found.weights =
            Some(buffer::collect(found.traits.groups.iter().map(|group| group.n_rows))?);
        (found.objective, found.model.subset) = (Some(options.objective), Some(model));
    }
    if let Some(clusters) = clusters {
        let (assignments, model) = clusters.into_parts(points, context)?;
        (found.assignments, found.model.clusters) = (assignments, Some(model));
    }
    Ok(found)
}
