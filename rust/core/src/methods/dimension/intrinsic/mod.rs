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
use crate::data::points::Points;
use crate::kernels::geometry::Space;
use crate::kernels::neighbors::most_neighbors;
use crate::measure::Cloud;
use crate::prepare::{Quantities, prepare_validated};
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
    let (mut room, table) = (Default::default(), x.into());
    let Quantities { data, categories, n_rows, findings, .. } =
        Quantities::of(table, options, &mut room, context)?;
    let mut result = match data {
        None => Dimension::new(PLATEAU, n_rows, findings.into_notes(), 0.0, (0.0, 0.0)),
        Some(data) => {
            let (whole, findings, _) =
                prepare_validated(data, findings, &options.preparation(), usize::MAX, context)?;
            let cloud = Cloud::of(whole, findings, options, context)?;
            let n_samples = n_rows - cloud.merged.len();
            let options = IntrinsicOptions { theiler: cloud.theiler, ..*options };
            Dimension { n_samples, ..estimate(cloud, &options, context)? }
        }
    };
    if !categories.is_empty() {
        result.notes.push(notes::categories(&Points::new(table).label(&categories)));
    }
    Ok(Dimension { categories, ..result })
}

/// What the whole-number rule weighs, for the script that fits its constants. `None` where that
/// rule is not the one that answers.
#[doc(hidden)]
pub fn intrinsic_candidates(x: Table, context: &Context) -> Result<Option<Candidates>> {
    let options = IntrinsicOptions::default();
    let space = Cloud::new(x, &options, context)?.space;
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
        Self::of(&Search::run(space, options, context)?, context).map(Some)
    }

    fn of(search: &Search, context: &Context) -> Result<Self> {
        let profile = Profile::of(search)?;
        Ok(Self { patches: Patches::of(search, profile.count, context)?, profile })
    }
}

fn estimate(cloud: Cloud, options: &IntrinsicOptions, context: &Context) -> Result<Dimension> {
    let n_rows = cloud.n_rows();
    let Cloud { space, chunked, mut findings, .. } = cloud;
    let space = chunked.as_ref().map_or(space, |chunked| chunked.sample.clone());
    let evidence = match chunked.filter(|chunked| !chunked.is_complete) {
        Some(chunked) => {
            let search = Search::in_chunks(&chunked, options.random_state, &mut findings, context)?;
            Some(Evidence::of(&search, context)?)
        }
        None => Evidence::gather(&space, options, context)?,
    };
    let mut notes = findings.into_notes();
    let Some(evidence) = evidence else {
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
    let estimate = if reading.octaves.is_empty() {
        f64::NAN
    } else {
        profile.flat_value(reading.octaves.clone())
    };
    let mut result = Dimension {
        estimate,
        standard_error: estimate * profile.error(reading.octaves.len()),
        curve: Some(profile.curve(reading.octaves)),
        ..Dimension::new(reading.method, n_samples, notes, reading.dimension, reading.interval)
    };
    reading.doubts.into_iter().for_each(|reason| result.doubt(reason));
    result
}
