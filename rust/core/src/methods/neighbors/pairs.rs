//! How many pairs of rows lie within each radius.

use crate::base::error::ensure_option;
use crate::kernels::geometry::{Metric, Space};
use crate::kernels::neighbors::{MAX_RADII, count_pairs, largest_where};
use crate::prepare::validate_as_given;
use crate::{Context, NanPolicy, Note, Result, Table};

/// Options of [`pair_counts`].
#[derive(Debug, Clone, Default)]
pub struct PairCountOptions {
    /// The radii, in any order. There must be at least one.
    pub radii: Vec<f64>,
    /// How distance is measured.
    pub metric: Metric,
    /// Pairs of rows at most this many places apart are left out.
    pub theiler: usize,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

/// The result of [`pair_counts`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PairCounts {
    /// The radii as they were given.
    pub radii: Vec<f64>,
    /// For each radius, the unordered pairs of different rows at that distance or less.
    pub counts: Vec<u64>,
    /// The pairs at any distance, which turns counts into the correlation sum.
    pub n_pairs: u64,
    /// What was done to the data.
    pub notes: Vec<Note>,
}

/// Counts the pairs of rows within each radius, exactly and in one pass.
///
/// ```
/// use datapith::{Context, PairCountOptions, ndarray::array, pair_counts};
///
/// let options = PairCountOptions { radii: vec![0.5, 1.0, 3.0], ..Default::default() };
/// let pairs = pair_counts(&array![[0.0], [1.0], [3.0]], &options, &Context::new())?;
/// assert_eq!(pairs.counts, [0, 1, 3]);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn pair_counts<'a>(
    x: impl Into<Table<'a>>,
    options: &PairCountOptions,
    context: &Context,
) -> Result<PairCounts> {
    count(x.into(), options, context)
}

fn count(table: Table, options: &PairCountOptions, context: &Context) -> Result<PairCounts> {
    let ascending = check_radii(&options.radii)?;
    let mut notes = Vec::new();
    let data = validate_as_given(table, options.metric, options.nan_policy, &mut notes, context)?;
    let space = Space::exact(&data, options.metric);
    let in_space =
        |&radius: &f64| largest_where(radius, |distance| space.reported(distance) <= radius);
    let radii: Vec<f64> = ascending.iter().map(in_space).collect();
    let pairs = count_pairs(&space, &radii, options.theiler, context)?;
    let count_at = |radius: &f64| pairs.within[ascending.partition_point(|other| other < radius)];
    let counts = options.radii.iter().map(count_at).collect();
    Ok(PairCounts { radii: options.radii.clone(), counts, n_pairs: pairs.total, notes })
}

/// The different radii, in ascending order.
pub(crate) fn check_radii(radii: &[f64]) -> Result<Vec<f64>> {
    ensure_option!(!radii.is_empty(), "radii", "is empty; pass at least one radius");
    ensure_option!(
        radii.len() <= MAX_RADII,
        "radii",
        "has {} items and the limit is {MAX_RADII}; pass fewer",
        radii.len()
    );
    for (position, radius) in radii.iter().enumerate() {
        ensure_option!(
            radius.is_finite() && *radius >= 0.0,
            "radii",
            "must be finite and not negative, but item {position} is {radius:?}"
        );
    }
    let mut ascending = radii.to_vec();
    ascending.sort_unstable_by(f64::total_cmp);
    ascending.dedup();
    Ok(ascending)
}
