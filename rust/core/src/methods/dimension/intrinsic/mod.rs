//! The default estimator, in three steps.
//!
//! 1. The view. `roles` sets categories aside and counts the unrelated columns. `view` brings the
//!    rest to one scale, and `floor` finds their noise, unless `groups` shows that it is clusters.
//! 2. The evidence. `search` finds neighbours, `profile` reads how fast they recede and `patches`
//!    how many directions they span. `evidence` turns those into statistics.
//! 3. The calibrated step. `posterior` gives each dimension a chance, with the constants in
//!    `fitted`, and `answer` reads the estimate, the interval and the verdict from those chances.

mod answer;
mod columns;
mod derived;
mod details;
mod evidence;
mod fitted;
mod floor;
mod groups;
mod measurement;
mod notes;
mod patches;
mod posterior;
mod profile;
mod roles;
mod search;
mod unrelated;
mod view;

use self::answer::{Answer, Reading, TOLERANCE};
pub use self::evidence::Statistics;
use self::measurement::Measurement;
use crate::base::numeric::quantile;
use crate::data::points::Points;
use crate::prepare::RowOrder;
use crate::{Context, Dimension, DistanceOptions, Note, Result, Table};

/// The rank of the neighbour that bounds a row's smallest patch.
const PATCH_RANK: usize = 16;
/// That patch must hold no more than half of the rows.
const MIN_ROWS: usize = 2 * PATCH_RANK;
/// The simulations that the verdict rests on have at least so many rows to a dimension.
const MIN_ROWS_PER_DIMENSION: f64 = 8.0;
/// They have no parts of unlike dimension either, which make counts more uneven than this.
const MOST_UNEVEN: f64 = 0.6;

/// Options of [`intrinsic_dimension`].
pub type IntrinsicOptions = DistanceOptions;

/// How many continuous quantities must be known to rebuild a row, up to its noise.
///
/// Categories are set aside, and a column that is unrelated to the rest counts as one. The others
/// are measured by how fast neighbours recede, (ψ(2k) − ψ(k)) / E ln(T₂ₖ / Tₖ) for the distance Tₖ
/// to the k-th (Levina and Bickel 2004), and by the principal variances of neighbourhoods of
/// several sizes (Little, Maggioni and Rosasco 2017), above the noise floor if there is one. A model
/// that was fitted on simulated tables turns these into a chance for each whole number, and for the
/// case that none is right. The answer, its interval and its verdict all come from those chances.
///
/// It heeds the table's kinds and fields, and [`NanPolicy::Use`](crate::NanPolicy::Use).
///
/// ```
/// use datapith::{Context, IntrinsicOptions, intrinsic_dimension, ndarray::Array2};
///
/// let helix = Array2::from_shape_fn((500, 3), |(i, j)| {
///     let turn = 10.0 * ((i * i) as f64).sin();
///     [turn.cos(), turn.sin(), turn / 5.0][j]
/// });
/// let found = intrinsic_dimension(&helix, &IntrinsicOptions::default(), &Context::new())?;
/// assert_eq!(found.n_components(), Some(1));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn intrinsic_dimension<'a>(
    x: impl Into<Table<'a>>,
    options: &IntrinsicOptions,
    context: &Context,
) -> Result<Dimension> {
    estimate(x.into(), options, context)
}

/// For the script that fits the constants: the weight and the statistics of each view, and the
/// dimensions that lie outside it. Empty if the neighbours do not decide the answer.
#[doc(hidden)]
pub fn intrinsic_statistics(
    x: Table,
    options: &IntrinsicOptions,
    context: &Context,
) -> Result<Vec<(f64, Statistics, usize)>> {
    let Measurement { readings, roles, .. } = Measurement::of(x, options, context)?;
    let each = readings.into_iter().filter(|_| !roles.related.is_empty());
    Ok(each.map(|view| (view.weight, view.evidence.statistics, roles.unrelated.len())).collect())
}

fn estimate(table: Table, options: &IntrinsicOptions, context: &Context) -> Result<Dimension> {
    let mut found = Measurement::of(table, options, context)?;
    let mut notes = std::mem::take(&mut found.notes);
    if !found.categories.is_empty() {
        notes.push(notes::categories(&Points::new(table).label(&found.categories)));
    }
    let (roles, n_samples) = (&found.roles, found.n_samples);
    let (count, is_counted) = (roles.unrelated.len(), roles.related.is_empty());
    for Reading { posterior, .. } in found.readings.iter_mut().filter(|_| is_counted) {
        posterior.whole = Vec::from_iter((1..=count).map(|j| f64::from(j == count)));
        posterior.fractional = 0.0;
    }
    let main = found.readings.iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
    let result = match main {
        None if is_counted
            && (count == 0 || roles.is_factorial || found.n_distinct >= MIN_ROWS) =>
        {
            let exact = Dimension::new(
                COUNTED,
                n_samples,
                notes,
                count as f64,
                (count as f64, count as f64),
            );
            Dimension { standard_error: 0.0, ..exact }
        }
        None => {
            Dimension::unknown(PLATEAU, n_samples, notes, notes::too_few_rows(found.n_distinct))
        }
        Some(main)
            if !is_counted && main.evidence.profile.count > 50.0 * found.n_distinct as f64 =>
        {
            Dimension::unknown(PLATEAU, n_samples, notes, notes::equally_far())
        }
        Some(main) if found.are_clusters && !is_counted => {
            let most = (roles.related.len() + roles.noise.len() + count) as f64;
            let mut result = Dimension {
                standard_error: 0.0,
                curve: Some(main.evidence.profile.curve(count as f64)),
                ..Dimension::new(COUNTED, n_samples, notes, most, (count as f64, most))
            };
            result.doubt(notes::only_clusters([count as f64, most]));
            result
        }
        Some(main) => report(&found, main, notes),
    };
    Ok(Dimension { categories: found.categories, ..result })
}

/// The names of the methods.
const COUNTED: &str = "unrelated_columns";
const TANGENT_SPACE: &str = "tangent_space";
const PLATEAU: &str = "plateau";

/// `main` is the view with the most weight.
fn report(found: &Measurement, main: &Reading, mut notes: Vec<Note>) -> Dimension {
    let (roles, profile) = (&found.roles, &main.evidence.profile);
    let is_counted = roles.related.is_empty();
    let added = if is_counted { 0 } else { roles.unrelated.len() };
    let answer = Answer::of(&found.readings, added);
    let Answer { dimension, estimate, standard_error, interval: (low, high), .. } = answer;
    let most = (roles.related.len() + roles.unrelated.len()) as f64;
    let interval =
        ((low - roles.doubtful.len() as f64).max(low.min(1.0)).min(most), high.min(most));
    let details =
        details::details(&main.evidence.patches, added, dimension.round().max(interval.1) as usize);
    if !is_counted {
        notes.extend(notes::of_profile(main, dimension - added as f64, found.noise_share));
    }
    if !answer.is_whole || !answer.is_reliable {
        notes.extend(notes::by_detail(&details));
    }
    let method = match answer.is_whole {
        _ if is_counted => COUNTED,
        true => TANGENT_SPACE,
        false => PLATEAU,
    };
    let mut result = Dimension {
        estimate,
        standard_error,
        details,
        curve: Some(profile.curve(added as f64)),
        ..Dimension::new(method, found.n_samples, notes, dimension.min(most), interval)
    };
    doubt(&mut result, found, main, &answer, added);
    result
}

/// Says why the answer cannot be trusted, if it cannot: the table is unlike any that the model was
/// fitted on, or the chance of a large error is too high.
fn doubt(
    result: &mut Dimension,
    found: &Measurement,
    main: &Reading,
    answer: &Answer,
    added: usize,
) {
    let (roles, profile, n_rows) = (&found.roles, &main.evidence.profile, found.n_distinct);
    let has_fewer_rows = |each: f64| (n_rows as f64) < each * answer.dimension;
    let is_mixed = || {
        profile.unevenness() > MOST_UNEVEN && !notes::has_clumps(profile) && !main.is_above_floor
    };
    let alone = |view: usize| Answer::of_view(&found.readings[view], added).dimension;
    let reason = if has_fewer_rows(MIN_ROWS_PER_DIMENSION) && !roles.is_factorial {
        notes::too_sparse(n_rows)
    } else if roles.may_be_padded && roles.doubtful.len() as f64 > TOLERANCE * answer.dimension {
        notes::two_views([
            (answer.dimension - roles.doubtful.len() as f64).max(1.0),
            answer.dimension,
        ])
    } else if roles.related.is_empty() {
        return;
    } else if found.order == RowOrder::Path && (!answer.is_whole || n_rows < 200) {
        notes::one_path()
    } else if is_mixed() {
        let most = (roles.related.len() + roles.unrelated.len()) as f64;
        let [low, high] = profile.row_counts.map(|count| (count + added as f64).min(most));
        result.interval = (result.interval.0.min(low), result.interval.1.max(high));
        notes::mixed_dimensions(profile)
    } else if answer.is_reliable {
        return;
    } else if found.readings.len() == 2 && alone(1) > 1.3 * alone(0) {
        notes::two_views([alone(0), alone(1)])
    } else if main.posterior.fractional < 0.5 && has_fewer_rows(40.0) {
        notes::too_sparse(n_rows)
    } else {
        notes::no_gap(answer)
    };
    result.doubt(reason);
}

/// 0 at `from` and 1 at `to`, straight between them and level beyond.
fn ramp(x: f64, from: f64, to: f64) -> f64 {
    ((x - from) / (to - from)).clamp(0.0, 1.0)
}

fn median(mut values: Vec<f64>) -> f64 {
    quantile(&mut values, 0.5)
}
