//! Which columns carry a table.
//!
//! `search` and `prune` hold the greedy searches. `published`, `novelty`, `explained` and `nearby` are
//! the ways of judging a subset, and `given` and `automatic` choose among them.

mod automatic;
mod chunked;
mod explained;
mod given;
mod nearby;
mod novelty;
mod options;
mod prune;
mod published;
mod ranked;
mod request;
mod search;
mod target;
mod trend;

use ndarray::ArrayView1;
use rand::RngExt;

pub use self::options::{FeatureMethod, FeatureOptions, FeatureSelection, KnownDimension};
use self::request::{Ranking, Request};
pub use self::target::TargetKind;
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::random::seeded;
use crate::data::bounds::Bounds;
use crate::data::validate::{Validated, validate};
use crate::kernels::grid::checked_scales;
use crate::kernels::subsets::checked_total;
use crate::{Context, Note, NoteCode, Result, Table};

const MAX_SUBSAMPLES: usize = 10_000;

/// Chooses the columns that carry the table's dimensions or, given a target `y`, that explain it.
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
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn select_features<'a>(
    x: impl Into<Table<'a>>,
    y: Option<ArrayView1<f64>>,
    options: &FeatureOptions,
    context: &Context,
) -> Result<FeatureSelection> {
    select(x.into(), y, None, options, context)
}

/// [`select_features`] with no target, for a caller who has the table's dimension already. That saves
/// estimating it again.
///
/// ```
/// use datapith::{Context, intrinsic_dimension, ndarray::Array2, select_features_for_dimension};
///
/// let x = Array2::from_shape_fn((500, 3), |(i, j)| ((i * i) as f64).sin() * (j + 1) as f64);
/// let context = Context::new();
/// let known = (&intrinsic_dimension(&x, &Default::default(), &context)?).into();
/// let selection = select_features_for_dimension(&x, known, &Default::default(), &context)?;
/// assert_eq!(selection.selected.len(), 1);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn select_features_for_dimension<'a>(
    x: impl Into<Table<'a>>,
    dimension: KnownDimension,
    options: &FeatureOptions,
    context: &Context,
) -> Result<FeatureSelection> {
    select(x.into(), None, Some(dimension), options, context)
}

/// A checked call, which can run on any rows of the table.
struct Plan {
    method: FeatureMethod,
    scales: Option<Vec<u64>>,
    kind: TargetKind,
    dimension: Option<KnownDimension>,
    request: Request,
}

fn select(
    table: Table,
    y: Option<ArrayView1<f64>>,
    dimension: Option<KnownDimension>,
    options: &FeatureOptions,
    context: &Context,
) -> Result<FeatureSelection> {
    let method = options.method.unwrap_or(if y.is_some() {
        FeatureMethod::Relevance
    } else {
        FeatureMethod::Redundancy
    });
    let is_supervised = method == FeatureMethod::Relevance;
    ensure_option!(y.is_some() || !is_supervised, "method", "\"relevance\" needs a target; pass y");
    ensure_option!(
        y.is_none() || is_supervised,
        "method",
        "{:?} does not use a target; leave out y, or use \"relevance\"",
        method.name()
    );
    let subsamples = options.n_subsamples;
    ensure_option!(
        subsamples <= MAX_SUBSAMPLES,
        "n_subsamples",
        "must be at most {MAX_SUBSAMPLES}, not {subsamples}"
    );
    let scales = options.scales.as_deref().map(|scales| checked_scales(scales, 2)).transpose()?;
    scales.as_deref().map_or(Ok(()), checked_total)?;

    let mut notes = Vec::new();
    let (data, target) = if chunked::is_taken_whole(table, options) {
        let (whole, side) = table.whole(options.nan_policy, "scales", context)?;
        let data = validate(whole, options.nan_policy, &mut notes, context)?;
        match y.map(|y| if table.chunks.is_some() { ArrayView1::from(&side) } else { y.reborrow() })
        {
            Some(y) => target::align(data, y, options.nan_policy, &mut notes, context)?,
            None => (data, Vec::new()),
        }
    } else {
        chunked::sampled(table, options, &mut notes, context)?
    };
    let kind = match y {
        Some(_) => target::resolve(options.y_kind, &target, &mut notes, context)?,
        None => options.y_kind,
    };
    let request = Request::new(&data, options, &mut notes)?;
    let plan = Plan { method, scales, kind, dimension, request };
    let ranking = plan.rank(&data, &target, context)?;
    let frequencies = (subsamples > 0)
        .then(|| plan.frequencies(&data, &target, subsamples, context))
        .transpose()?;

    let selected = plan.request.selected(&ranking).to_vec();
    let Ranking { order, scores, score_name, reference, notes: found, doubt, .. } = ranking;
    notes.extend(found);
    if selected.is_empty() {
        let message = if is_supervised {
            "No column explains more of y than chance would, so none was kept; y may be independent of them, or need more rows."
        } else {
            "The columns carry no dimension at these scales, so none was kept; leave the scales to be chosen."
        };
        notes.push(Note::new(NoteCode::NothingSelected, message));
    }
    let reliable = doubt.is_none();
    notes.extend(doubt);
    let n_samples = data.points.population();
    Ok(FeatureSelection {
        selected,
        ranking: order,
        scores,
        score_name,
        reference,
        frequencies,
        method,
        reliable,
        notes,
        n_samples,
    })
}

impl Plan {
    fn rank(&self, data: &Validated, target: &[f64], context: &Context) -> Result<Ranking> {
        let (request, backward) = (&self.request, self.method == FeatureMethod::Elimination);
        match (self.method, self.scales.clone()) {
            (FeatureMethod::Relevance, Some(scales)) => {
                given::relevance(data, target, self.kind, scales, request, context)
            }
            (FeatureMethod::Relevance, None) => {
                automatic::relevance(&data.points, target, self.kind, request, context)
            }
            (_, Some(scales)) => given::redundancy(data, scales, backward, request, context),
            (_, None) => {
                automatic::redundancy(&data.points, self.dimension, backward, request, context)
            }
        }
    }

    fn frequencies(
        &self,
        data: &Validated,
        target: &[f64],
        subsamples: usize,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let stage = context.stage("selecting on subsamples", subsamples);
        let mut counts = vec![0u32; data.points.n_columns()];
        for subsample in 0..subsamples {
            let mut random = seeded(self.request.random_state, 1 + subsample as u64);
            let first = subsample % data.points.n_rows();
            let rows = buffer::collect(
                (0..data.points.n_rows()).filter(|&row| random.random() || row == first),
            )?;
            let target = buffer::collect(rows.iter().filter_map(|&row| target.get(row).copied()))?;
            let points = data.points.select_rows(rows);
            let ranking = self.rank(
                &Validated { bounds: Bounds::of(&points, context)?, points },
                &target,
                context,
            )?;
            self.request.selected(&ranking).iter().for_each(|&column| counts[column] += 1);
            stage.advance(1)?;
        }
        Ok(counts.into_iter().map(|count| f64::from(count) / subsamples as f64).collect())
    }
}
