//! The dimension against distance, after Denti, Doimo, Laio and Mira (2022), "The generalized ratios
//! intrinsic dimension estimator".

use crate::assess::neighbors::{lattice_note, time_order, too_few_neighbors};
use crate::kernels::neighbors::most_neighbors;
use crate::measure::{Cloud, Neighborhoods, affordable_queries};
use crate::{Context, DistanceOptions, Note, Result, TableOrLists};

/// The most rows whose neighbours are found: among all rows, and among a share of them.
const QUERIES: (usize, usize) = (16_384, 2048);
/// The most neighbours in one search. Further ranks are reached among a share of the rows.
const LAST_RANK: usize = 128;
const THINNING: usize = 8;

/// The result of [`dimension_profile`], from the smallest distance up.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct DimensionProfile {
    /// The geometric mean of the distances to the k-th and the 2k-th neighbour.
    pub distances: Vec<f64>,
    /// The likeliest dimension given the ratios of those two. NaN where they are equally far.
    pub dimensions: Vec<f64>,
    /// The standard errors of those, from the Fisher information.
    pub standard_errors: Vec<f64>,
    /// Each k: 1, 2, 4, and so on.
    pub n_neighbors: Vec<usize>,
    /// What was done to the data.
    pub notes: Vec<Note>,
}

/// The dimension at each scale, from the ratio of the distances to the 2k-th and the k-th neighbour.
/// Noise shows as a high value at small distances, and a manifold as a plateau.
///
/// It is the Gride estimator: in d dimensions μ = T₂ₖ / Tₖ has a density proportional to
/// d (μᵈ − 1)ᵏ⁻¹ / μ^((2k−1)d+1), and the answer is the d that makes the rows' ratios likeliest.
///
/// ```
/// use datapith::{Context, dimension_profile, ndarray::Array2};
///
/// let square = Array2::from_shape_fn((2000, 2), |(i, j)| (((2 * i + j) as f64).sin() * 1e4).fract());
/// let profile = dimension_profile(&square, &Default::default(), &Context::new())?;
/// assert_eq!(profile.dimensions[2].round(), 2.0);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn dimension_profile<'a>(
    x: impl Into<TableOrLists<'a>>,
    options: &DistanceOptions,
    context: &Context,
) -> Result<DimensionProfile> {
    trace(x.into(), options, context)
}

fn trace(
    input: TableOrLists,
    options: &DistanceOptions,
    context: &Context,
) -> Result<DimensionProfile> {
    let mut cloud = match input {
        TableOrLists::Table(table) => Cloud::new(table, options, context)?,
        TableOrLists::Lists(lists) => Cloud::of_lists(lists, 2, options)?,
    };
    let (mut profile, theiler) = (DimensionProfile::default(), cloud.theiler);
    // Past half of the rows, distances show the data's outline alone.
    let last_rank = |n_rows: usize| most_neighbors(n_rows, theiler).min(n_rows / 2).min(LAST_RANK);
    let k = last_rank(cloud.n_rows()).min(cloud.most_neighbors());
    if k < 2 {
        let reason = too_few_neighbors(&cloud, 3);
        return Ok(DimensionProfile { notes: cloud.findings.with([reason]), ..profile });
    }
    let found = cloud.search_apart(k, affordable_queries(&cloud.space).min(QUERIES.0), context)?;
    profile.extend(&found, 1, cloud.space.unit(), context)?;
    let goes_on = k == LAST_RANK && cloud.given.is_none();
    let mut thinning = THINNING;
    while goes_on && last_rank(cloud.n_rows() / thinning) >= 2 * LAST_RANK / THINNING {
        let thinned = cloud.thinned(cloud.n_rows() / thinning, context)?;
        let (queries, k) =
            (cloud.sample_of(&thinned, QUERIES.1, context)?, last_rank(thinned.n_rows()));
        let further = Neighborhoods::find(&thinned, queries, k, theiler, context)?;
        profile.extend(&further, thinning, cloud.space.unit(), context)?;
        thinning *= THINNING;
    }
    cloud.record_queries(found.queries.len());
    let is_tied =
        found.lattice_spacing().is_some() || profile.dimensions.iter().any(|x| x.is_nan());
    let doubts = [is_tied.then(lattice_note), time_order(&cloud, &found, None)];
    Ok(DimensionProfile { notes: cloud.findings.with(doubts.into_iter().flatten()), ..profile })
}

impl DimensionProfile {
    /// Goes on from the last rank, with neighbours found among one row in `thinning`.
    fn extend(
        &mut self,
        found: &Neighborhoods,
        thinning: usize,
        unit: f64,
        context: &Context,
    ) -> Result<()> {
        let mut rank = self.n_neighbors.last().map_or(1, |last| 2 * last / thinning);
        while 2 * rank <= found.k() {
            let (near, far) = (found.mean_distance(rank), found.mean_distance(2 * rank));
            self.distances.push(near.sqrt() * far.sqrt() * unit);
            let fit = found.nearest.fit_ratios(rank, 2 * rank, context)?;
            // Distances that differ by round-off alone would give any large number.
            let known = |value: f64| if far > near * (1.0 + 1e-6) { value } else { f64::NAN };
            self.dimensions.push(known(fit.dimension));
            self.standard_errors.push(known(fit.error));
            self.n_neighbors.push(rank * thinning);
            rank *= 2;
        }
        Ok(())
    }
}
