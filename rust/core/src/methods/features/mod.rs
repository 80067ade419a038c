//! Which columns carry a table.
//!
//! `held_out` judges columns by what they predict on held-out rows. `published` has the Morisita
//! scores of the literature, for a caller who gives scales.

mod chunked;
mod fields;
mod held_out;
mod options;
mod published;
mod request;
mod target;

use ndarray::ArrayView1;
use rand::RngExt;

pub use self::options::{ColumnRole, FeatureMethod, FeatureOptions, FeatureSelection};
use self::request::{Ranking, Request};
pub use self::target::TargetKind;
pub(crate) use self::target::resolve as resolve_target;
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::random::seeded;
use crate::data::bounds::Bounds;
use crate::data::validate::{Validated, validate, validate_mixed};
use crate::kernels::grid::checked_scales;
use crate::kernels::subsets::checked_total;
use crate::{Context, NanPolicy, Note, NoteCode, Result, Table};

const MAX_SUBSAMPLES: usize = 10_000;

/// Chooses the columns from which the others can be rebuilt or, given a target `y`, a few that
/// predict it as well as all do. Both are measured on rows that were held out.
///
/// Class labels are passed as numbers. A chunked table holds its target beside its rows, and `y`
/// only says that there is one.
///
/// ```
/// use datapith::{Context, FeatureOptions, ndarray::Array2, select_features};
///
/// // The middle column is a function of the first.
/// let x = Array2::from_shape_fn((2000, 3), |(i, j)| {
///     let noise = |seed: f64| ((i as f64 * seed).sin() * 1e4).fract();
///     [noise(1.0), noise(1.0).exp(), noise(2.3)][j]
/// });
/// let selection = select_features(&x, None, &FeatureOptions::default(), &Context::new())?;
/// assert_eq!(selection.selected, [0, 2]);
/// assert_eq!(selection.explained_by[1], [0]);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn select_features<'a>(
    x: impl Into<Table<'a>>,
    y: Option<ArrayView1<f64>>,
    options: &FeatureOptions,
    context: &Context,
) -> Result<FeatureSelection> {
    let (table, method) = (x.into(), checked_method(options, y.is_some())?);
    let mut scales =
        options.scales.as_deref().map(|scales| checked_scales(scales, 2)).transpose()?;
    scales.as_deref().map_or(Ok(()), checked_total)?;

    let mut notes = Vec::new();
    let (data, target) = read(table, y, options, &mut notes, context)?;
    let kind =
        y.map(|_| target::resolve(options.y_kind, &target, &mut notes, context)).transpose()?;
    if scales.take_if(|_| kind == Some(TargetKind::Classes)).is_some() {
        let message = "Classes have no dimension and so no published score: the scales were not used, and the columns were judged on held-out rows.";
        notes.push(Note::new(NoteCode::ScalesUnused, message));
    }
    let request = Request::new(&data, options, &mut notes)?;
    let plan = Plan { method, scales, kind, n_features: options.n_features };
    let ranking = plan.rank(&data, &target, &request, true, context)?;
    let without_leaks = request.without(&ranking.leaks).map(|request| {
        let ranking = plan.rank(&data, &target, &request, true, context)?;
        Ok(Box::new(plan.selection(&data, ranking, Vec::new())))
    });
    let frequencies = || plan.frequencies(&data, &target, &request, options.n_subsamples, context);
    Ok(FeatureSelection {
        without_leaks: without_leaks.transpose()?,
        frequencies: (options.n_subsamples > 0).then(frequencies).transpose()?,
        ..plan.selection(&data, ranking, notes)
    })
}

/// Checks the options that do not depend on the table.
fn checked_method(options: &FeatureOptions, has_target: bool) -> Result<FeatureMethod> {
    let usual = if has_target { FeatureMethod::Relevance } else { FeatureMethod::Redundancy };
    let method = options.method.unwrap_or(usual);
    let is_supervised = method == FeatureMethod::Relevance;
    ensure_option!(has_target || !is_supervised, "method", "\"relevance\" needs a target; pass y");
    ensure_option!(
        !has_target || is_supervised,
        "method",
        "{:?} does not use a target; leave out y, or use \"relevance\"",
        method.name()
    );
    let FeatureOptions { n_subsamples, min_explained, .. } = *options;
    ensure_option!(
        n_subsamples <= MAX_SUBSAMPLES,
        "n_subsamples",
        "must be at most {MAX_SUBSAMPLES}, not {n_subsamples}"
    );
    ensure_option!(
        min_explained > 0.0 && min_explained < 1.0,
        "min_explained",
        "must be a share above 0 and below 1, not {min_explained}"
    );
    Ok(method)
}

/// The rows that can be used, and the target of each.
fn read<'a>(
    table: Table<'a>,
    y: Option<ArrayView1<f64>>,
    options: &FeatureOptions,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<(Validated<'a>, Vec<f64>)> {
    if !chunked::is_taken_whole(table, options) {
        return chunked::sampled(table, options, notes, context);
    }
    // The published scores need complete rows of numbers.
    let is_published = options.scales.is_some();
    let nan_policy = match options.nan_policy {
        NanPolicy::Use if is_published => NanPolicy::Omit,
        other => other,
    };
    let (whole, side) = table.whole(nan_policy, "scales", context)?;
    let data =
        if is_published { validate } else { validate_mixed }(whole, nan_policy, notes, context)?;
    match y.map(|y| if table.chunks().is_some() { ArrayView1::from(&side) } else { y.reborrow() }) {
        Some(y) => target::align(data, y, nan_policy, notes, context),
        None => Ok((data, Vec::new())),
    }
}

/// A checked call, which can run on any rows and columns of the table.
struct Plan {
    method: FeatureMethod,
    scales: Option<Vec<u64>>,
    /// The kind of the target, if there is one.
    kind: Option<TargetKind>,
    n_features: Option<usize>,
}

impl Plan {
    fn rank(
        &self,
        data: &Validated,
        target: &[f64],
        request: &Request,
        wants_reasons: bool,
        context: &Context,
    ) -> Result<Ranking> {
        let backward = self.method == FeatureMethod::Elimination;
        match (self.scales.clone(), self.kind) {
            (Some(scales), Some(_)) => published::relevance(data, target, scales, request, context),
            (Some(scales), None) => published::redundancy(data, scales, backward, request, context),
            (None, kind) => request.held_out(
                &data.points,
                kind.map(|kind| (target, kind)),
                wants_reasons,
                context,
            ),
        }
    }

    fn selection(
        &self,
        data: &Validated,
        ranking: Ranking,
        mut notes: Vec<Note>,
    ) -> FeatureSelection {
        let (table, n_samples) = (data.points.table(), data.points.population());
        let mut selection = ranking.into_selection(table, self.n_features, self.method, n_samples);
        notes.append(&mut selection.notes);
        if selection.selected.is_empty() {
            let message = match self.kind {
                Some(_) => {
                    "No column explains more of the target than chance would, so none was kept; it may be independent of them, or need more rows."
                }
                None => {
                    "The columns carry no dimension at these scales, so none was kept; leave the scales out."
                }
            };
            notes.push(Note::new(NoteCode::NothingSelected, message));
        }
        FeatureSelection { notes, ..selection }
    }

    fn frequencies(
        &self,
        data: &Validated,
        target: &[f64],
        request: &Request,
        subsamples: usize,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let (stage, table) =
            (context.stage("selecting on subsamples", subsamples), data.points.table());
        let mut counts = vec![0u32; fields::n_fields(table)];
        for subsample in 0..subsamples {
            let mut random = seeded(request.random_state, 1 + subsample as u64);
            let first = subsample % data.points.n_rows();
            let rows = buffer::collect(
                (0..data.points.n_rows()).filter(|&row| random.random() || row == first),
            )?;
            let target = buffer::collect(rows.iter().filter_map(|&row| target.get(row).copied()))?;
            let points = data.points.select_rows(rows);
            let half = Validated { bounds: Bounds::of(&points, context)?, points };
            let ranking = self.rank(&half, &target, request, false, context)?;
            ranking
                .selected(table, self.n_features)
                .into_iter()
                .for_each(|field| counts[field] += 1);
            stage.advance(1)?;
        }
        Ok(counts.into_iter().map(|count| f64::from(count) / subsamples as f64).collect())
    }
}
