//! Fuzzy c-means (Bezdek, 1981).

use ndarray::{Array2, ArrayView2};

use super::checks::{check_enough_rows, check_options, count_distinct, take_in_centers};
use super::fuzziness::{NEARLY_CRISP, copy_of, crispness, gap};
use super::start::StartRows;
use super::{Fit, FloatMatrix, FuzzyOptions, Stop, fit_unfused, k_means, memberships};
use crate::base::note::counted;
use crate::data::validate::validate;
use crate::kernels::centers::{CRISP, CenterPass, ChunkedRows, Rows, frame_for};
use crate::{Context, Float, Note, NoteCode, Result, Table};

/// A start need not be a converged partition.
const ROUGH: Stop = Stop { max_iter: 30, tol: 1e-2 };

/// The result of [`fuzzy_cmeans`].
#[derive(Debug, Clone, PartialEq)]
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
    pub partition_coefficient: f64,
    /// The mean objective over the least squared distance between centres. Lower is better.
    /// NaN for one cluster.
    pub xie_beni: f64,
    /// Iterations made at the final fuzziness.
    pub n_iter: usize,
    /// Whether the centres settled within `max_iter`.
    pub converged: bool,
    /// False if centres have fused.
    pub reliable: bool,
    /// What was done and found.
    pub notes: Vec<Note>,
}

/// Clusters in which every row has a share.
///
/// It alternates `u_ic ∝ d_ic^(−2/(f−1))` and `v_c = Σ u_ic^f·x_i / Σ u_ic^f`, with `d` the
/// Euclidean distance from row `x_i` to centre `v_c`, and `f` the fuzziness.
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
    n_clusters: usize,
    options: &FuzzyOptions,
    context: &Context,
) -> Result<FuzzyClusters> {
    of_table(x.into(), n_clusters, options, context)
}

fn of_table(
    table: Table,
    n_clusters: usize,
    options: &FuzzyOptions,
    context: &Context,
) -> Result<FuzzyClusters> {
    let cluster = if table.is_f32() { cluster::<f32> } else { cluster::<f64> };
    cluster(table, n_clusters, options, context)
}

fn cluster<F: Float>(
    table: Table,
    n_clusters: usize,
    options: &FuzzyOptions,
    context: &Context,
) -> Result<FuzzyClusters> {
    check_options(n_clusters, options)?;
    let (stop, mut notes) = (Stop::checked(options.max_iter, options.tol)?, Vec::new());
    let mut valid = validate(table.allowing_chunks(), options.nan_policy, &mut notes, context)?;
    let StartRows { points, weights, weight_unit } =
        StartRows::new(&valid.points, options, &mut notes, context)?;
    check_enough_rows(
        count_distinct(&points, weights.as_deref(), n_clusters, context)?,
        n_clusters,
    )?;
    if let Some(init) = &options.init {
        take_in_centers(&mut valid.bounds, init.view(), "init", context)?;
    }
    let frame = frame_for::<F>(&valid.bounds);
    let here = Rows::<F>::new(points, frame.clone(), weights.as_deref());
    let chunked = ChunkedRows { points: valid.points.clone(), frame: frame.clone(), weight_unit };
    let rows: &dyn CenterPass = if valid.points.is_chunked() { &chunked } else { &here };
    let start = match &options.init {
        Some(init) => {
            let mut init = copy_of(init.view())?;
            frame.enter(&mut init);
            // The choice of fuzziness compares with a crisp partition.
            match options.fuzziness {
                Some(_) => init,
                None => Fit::start(rows, init, CRISP, context)?.run(rows, ROUGH, context)?.centers,
            }
        }
        None => {
            let n_init =
                options.n_init.unwrap_or_else(|| affordable_starts(here.shape(), n_clusters));
            k_means(&here, n_clusters, (n_init, options.random_state), ROUGH, context)?.centers
        }
    };
    check_enough_rows(start.nrows(), n_clusters)?;
    let chosen = match options.fuzziness {
        Some(_) => None,
        None => fit_unfused(rows, start.view(), stop, context)?,
    };
    let mut fit = chosen.map(Ok).unwrap_or_else(|| {
        let fuzziness = options.fuzziness.unwrap_or(NEARLY_CRISP);
        Fit::start(rows, copy_of(start.view())?, fuzziness, context)?.run(rows, stop, context)
    })?;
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
        partition_coefficient: fit.partition_coefficient(),
        xie_beni: fit.sums.objective / fit.sums.weight / least_gap,
        n_iter: fit.n_iter,
        converged: fit.converged,
        reliable: fused == 0,
        notes,
        centers: fit.centers,
    })
}

fn affordable_starts((n_rows, width): (usize, usize), n_clusters: usize) -> usize {
    const WORK: usize = 200_000_000;
    (WORK / n_rows / (width + 8) / n_clusters).clamp(3, 10)
}

/// The least squared distance between centres, and how many have fused with an earlier one: they
/// are within a tenth of a row's usual distance, and did not start as a close pair of real clusters.
fn separation(fit: &Fit, start: ArrayView2<f64>, context: &Context) -> Result<(f64, usize)> {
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

fn remarks(fit: &Fit, fused: usize, options: &FuzzyOptions) -> impl Iterator<Item = Note> {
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
