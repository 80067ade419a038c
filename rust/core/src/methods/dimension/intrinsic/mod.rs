//! The default estimator.
//!
//! `search` finds the neighbours of some rows, and is the only step that reads the whole table.
//! `profile` and `patches` turn them into [`Evidence`], from which `rules` reads the answer.

mod clumps;
mod nearest;
mod notes;
mod patches;
mod profile;
mod reading;
mod rules;
mod search;
mod sheet;
mod tangent;

use self::patches::Patches;
use self::profile::Profile;
use self::reading::{PLATEAU, Reading};
use self::search::Search;
pub use self::tangent::{Candidate, Candidates};
use crate::base::error::ensure_option;
use crate::kernels::geometry::{Preparation, Space, prepare};
use crate::kernels::neighbors::most_neighbors;
use crate::{Context, Dimension, DistanceOptions, Note, Result, Table};

/// The rank of the neighbour that bounds a row's smallest patch.
const PATCH_RANK: usize = 16;
/// That patch must hold no more than half of the rows.
const MIN_ROWS: usize = 2 * PATCH_RANK;

/// Options of [`intrinsic_dimension`].
pub type IntrinsicOptions = DistanceOptions;

/// How many dimensions the rows have: a whole number for a smooth manifold, a fraction otherwise.
///
/// It reads how fast the number of neighbours grows with distance, and how many directions the
/// neighbours span. Noise, rounding and clumps at small distances are looked past, with a note.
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

/// What the whole-number rule weighs, for the script that fits its constants. `None` where that
/// rule is not the one that answers.
#[doc(hidden)]
pub fn intrinsic_candidates(x: Table, context: &Context) -> Result<Option<Candidates>> {
    let options = IntrinsicOptions::default();
    let space = distinct_rows(x, &options, &mut Vec::new(), context)?;
    let evidence = Evidence::gather(&space, &options, context)?;
    Ok(evidence.and_then(|evidence| rules::read(&evidence).candidates))
}

/// All that the rules see of a table.
struct Evidence {
    profile: Profile,
    patches: Patches,
}

impl Evidence {
    /// `None` if there are too few rows.
    fn gather(
        space: &Space,
        options: &IntrinsicOptions,
        context: &Context,
    ) -> Result<Option<Self>> {
        if most_neighbors(space.n_rows(), options.theiler) + 1 < MIN_ROWS {
            return Ok(None);
        }
        let search = Search::run(space, options, context)?;
        let profile = Profile::of(&search)?;
        let patches = Patches::of(&search, profile.count, context)?;
        Ok(Some(Self { profile, patches }))
    }
}

fn distinct_rows<'a>(
    table: Table<'a>,
    options: &IntrinsicOptions,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Space<'a>> {
    let IntrinsicOptions { metric, standardize, nan_policy, .. } = *options;
    let prepared =
        prepare(table, &Preparation { metric, standardize, nan_policy }, notes, context)?;
    Ok(prepared.merge_copies(notes, context)?.space)
}

fn estimate(table: Table, options: &IntrinsicOptions, context: &Context) -> Result<Dimension> {
    let mut notes = Vec::new();
    let space = distinct_rows(table, options, &mut notes, context)?;
    let n_rows = space.n_rows();
    let Some(evidence) = Evidence::gather(&space, options, context)? else {
        ensure_option!(
            n_rows < MIN_ROWS,
            "theiler",
            "is {}, which leaves too few neighbours among {n_rows} rows; use at most {}",
            options.theiler,
            (n_rows - MIN_ROWS) / 2
        );
        return Ok(Dimension::unknown(PLATEAU, n_rows, notes, notes::too_few_rows(n_rows)));
    };
    let reading = rules::read(&evidence);
    if reading.has_clumps {
        let (apart, merged_share) =
            clumps::one_row_each(&space, reading.dimension, options, context)?;
        if let Some(again) = Evidence::gather(&apart, options, context)?
            && let Some(second) = clumps::confirmed(rules::read(&again), &reading)
        {
            notes.push(notes::clumps_merged(&evidence.profile, merged_share));
            return Ok(report(second, &again.profile, n_rows, notes));
        }
    } else if evidence.profile.follows_time && options.theiler == 0 {
        notes.push(notes::time_correlated());
    }
    Ok(report(reading, &evidence.profile, n_rows, notes))
}

fn report(
    reading: Reading,
    profile: &Profile,
    n_samples: usize,
    mut notes: Vec<Note>,
) -> Dimension {
    notes.extend(reading.notes);
    let mut result = Dimension {
        dimension: reading.dimension,
        interval: reading.interval,
        reliable: true,
        notes,
        method: reading.method,
        n_samples,
        curve: Some(profile.curve(reading.octaves)),
    };
    reading.doubts.into_iter().for_each(|reason| result.doubt(reason));
    result
}
