//! Fuzzy c-means (Bezdek, 1981).

use ndarray::{Array2, ArrayView2};

use super::checks::{check_enough_rows, check_options, count_distinct, take_in_centers};
use super::count::count;
use super::fuzziness::{NEARLY_CRISP, crispness, gap};
use super::solve::{Problem, Solution};
use super::start_rows::StartRows;
use super::{CenterFit, FuzzyOptions, Stop, memberships};
use crate::base::note::counted;
use crate::data::validate::validate_for_passes;
use crate::kernels::centers::{CenterPass, ChunkedRows, WeightedRows, frame_for};
use crate::{Context, Float, FloatMatrix, Note, NoteCode, Result, Table};

/// The fuzziness of the scores when that of the fit is chosen, and so varies with the count.
const SCORED_AT: f64 = 2.0;

/// The result of [`fuzzy_cmeans`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FuzzyClusters {
    /// A row per cluster.
    pub centers: Array2<f64>,
    /// A row per sample and a column per cluster. Rows sum to 1, or are NaN if left out.
    /// A chunked table gets none, nor labels: [`fuzzy_memberships`](crate::fuzzy_memberships) gives each chunk's.
    pub memberships: FloatMatrix,
    /// Each row's nearest centre, or −1 if it was left out.
    pub labels: Vec<i64>,
    /// The fuzziness that was used.
    pub fuzziness: f64,
    /// The weighted sum of `membership^fuzziness · distance²`, which the method lowers.
    pub objective: f64,
    /// The mean of a row's summed squared memberships: 1 if crisp, `1/n_clusters` if uniform.
    /// Where the fuzziness was chosen, both scores take the memberships that these centres give at
    /// fuzziness 2, so that fits with different counts can be compared.
    pub partition_coefficient: f64,
    /// The mean objective over the least squared distance between centres. Lower is better.
    /// NaN for one cluster.
    pub xie_beni: f64,
    /// Iterations made at the final fuzziness.
    pub n_iter: usize,
    /// Whether the centres settled within `max_iter`.
    pub converged: bool,
    /// Whether the number of clusters was chosen automatically, and without clear evidence.
    pub count_is_guess: bool,
    /// False if centres have fused, or the count is a guess.
    pub reliable: bool,
    /// What was done and found.
    pub notes: Vec<Note>,
}

/// Clusters in which every row has a share (Bezdek, 1981).
///
/// It alternates `u_ic ∝ d_ic^(−2/(f−1))` and `v_c = Σ u_ic^f·x_i / Σ u_ic^f`, with `d` the
/// Euclidean distance from row `x_i` to centre `v_c`, and `f` the fuzziness.
///
/// If `n_clusters` is `None`, it is read from the gaps between the eigenvalues of the rows'
/// nearest-neighbour graph, as [`select_representatives`](crate::select_representatives) reads it.
///
/// ```
/// use datapith::{Context, fuzzy_cmeans};
///
/// let x = ndarray::array![[0.0], [1.0], [10.0], [11.0]];
/// let found = fuzzy_cmeans(&x, 2, &Default::default(), &Context::new())?;
/// assert!(found.labels[0] == found.labels[1] && found.labels[1] != found.labels[2]);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn fuzzy_cmeans<'a>(
    x: impl Into<Table<'a>>,
    n_clusters: impl Into<Option<usize>>,
    options: &FuzzyOptions,
    context: &Context,
) -> Result<FuzzyClusters> {
    of_table(x.into(), n_clusters.into(), options, context)
}

fn of_table(
    table: Table,
    n_clusters: Option<usize>,
    options: &FuzzyOptions,
    context: &Context,
) -> Result<FuzzyClusters> {
    let cluster = if table.is_f32() { cluster::<f32> } else { cluster::<f64> };
    cluster(table, n_clusters, options, context)
}

fn cluster<F: Float>(
    table: Table,
    n_clusters: Option<usize>,
    options: &FuzzyOptions,
    context: &Context,
) -> Result<FuzzyClusters> {
    let n_clusters = n_clusters.or(options.init.as_ref().map(|init| init.nrows().max(1)));
    check_options(n_clusters, options)?;
    let (stop, mut notes) = (Stop::checked(options.max_iter, options.tol)?, Vec::new());
    let mut valid = validate_for_passes(table, options.nan_policy, &mut notes, context)?;
    valid.refuse_extreme_cell::<F>(context)?;
    let at_hand = StartRows::new(&valid.points, options, &mut notes, context)?;
    let (n_clusters, doubt) = match n_clusters {
        Some(n_clusters) => (n_clusters, None),
        None => count(&at_hand, options.random_state, context)
            .map(|found| (found.n_clusters, found.doubt))?,
    };
    notes.extend(doubt.map(|doubt| doubt.note(n_clusters)));
    let (points, weights, weight_unit) =
        (&at_hand.points, at_hand.weights.as_deref(), at_hand.weight_unit);
    check_enough_rows(count_distinct(points, weights, n_clusters, context)?, n_clusters)?;
    if let Some(init) = &options.init {
        take_in_centers(&mut valid.bounds, init.view(), "init", context)?;
    }
    let frame = frame_for::<F>(&valid.bounds);
    let here = WeightedRows::<F>::new(points.clone(), frame.clone(), weights);
    let chunked = ChunkedRows { points: valid.points.clone(), frame: frame.clone(), weight_unit };
    let rows: &dyn CenterPass = if valid.points.is_chunked() { &chunked } else { &here };
    let problem = Problem { n_clusters, options, stop };
    let solved = match table.is_f32() || valid.points.is_chunked() {
        true => None,
        false => problem.solve_on_copy((rows, &frame), (&at_hand, &valid.bounds), context)?,
    };
    let Solution { start, mut fit } = match solved {
        Some(solution) => solution,
        None => problem.solve((rows, &here), &frame, context)?,
    };
    let is_rescored = options.fuzziness.is_none() && fit.fuzziness != SCORED_AT;
    let rescored =
        is_rescored.then(|| rows.sums(fit.centers.view(), SCORED_AT, context)).transpose()?;
    let scored = rescored.as_ref().unwrap_or(&fit.sums);
    let (least_gap, fused) = separation(&fit, start.view(), context)?;
    notes.extend(remarks(&fit, fused, options));
    frame.leave(&mut fit.centers);
    let (memberships, labels) = match valid.points.is_chunked() {
        true => (FloatMatrix::new(Vec::<F>::new(), n_clusters), Vec::new()),
        false => {
            memberships::in_precision::<F>(&valid, fit.centers.view(), fit.fuzziness, context)?
        }
    };
    Ok(FuzzyClusters {
        memberships,
        labels,
        fuzziness: fit.fuzziness,
        objective: libm::scalbn(fit.sums.objective, -2 * frame.exponent) * weight_unit,
        partition_coefficient: scored.partition_coefficient(),
        xie_beni: scored.objective / scored.weight / least_gap,
        n_iter: fit.n_iter,
        converged: fit.converged,
        count_is_guess: doubt.is_some(),
        reliable: fused == 0 && doubt.is_none(),
        notes,
        centers: fit.centers,
    })
}

/// The least squared distance between centres, and how many have fused with an earlier one: they
/// are within a tenth of a row's usual distance, and did not start as a close pair of real clusters.
fn separation(fit: &CenterFit, start: ArrayView2<f64>, context: &Context) -> Result<(f64, usize)> {
    let (near, formless) = (0.01 * fit.sums.inertia / fit.sums.weight, crispness(fit) < 0.1);
    let (mut least, mut fused) = (f64::NAN, 0);
    for a in 1..start.nrows() {
        let mut is_fused = false;
        for b in 0..a {
            let now = gap(fit.centers.view(), a, b);
            least = least.min(now);
            is_fused |= now <= near && (formless || 16.0 * now <= gap(start, a, b));
        }
        fused += usize::from(is_fused);
        context.check()?;
    }
    Ok((least, fused))
}

fn remarks(fit: &CenterFit, fused: usize, options: &FuzzyOptions) -> impl Iterator<Item = Note> {
    let fuzziness = fit.fuzziness;
    let lowered = (options.fuzziness.is_none() && fuzziness < 2.0).then(|| {
        let message = format!(
            "Used fuzziness {fuzziness}, because at larger values the clusters blur together; \
             pass fuzziness to choose it yourself."
        );
        if fuzziness == NEARLY_CRISP {
            let doubt = "That is k-means, and the rows may have no such clusters at all.";
            return Note::new(NoteCode::NoClearClusters, format!("{message} {doubt}"));
        }
        Note::new(NoteCode::Fuzziness, message)
    });
    let fused = (fused > 0).then(|| {
        let message = format!(
            "At fuzziness {fuzziness}, {} of {} fused with another, so the labels mean little; \
             leave fuzziness and init unset, or ask for fewer clusters.",
            counted(fused, "centre"),
            fit.centers.nrows()
        );
        Note::new(NoteCode::FusedCenters, message)
    });
    [lowered, fused, (!fit.converged).then(|| Stop::ran_out(fit.n_iter))].into_iter().flatten()
}
