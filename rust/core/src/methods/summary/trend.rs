//! How a target moves with one column.

use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::data::points::Points;
use crate::methods::representatives::traits_of;
use crate::{Context, Kind, Result, Table, TargetSummary, TraitTarget};

/// The ranges of a quantity, and the most values or levels that are shown one by one.
const RANGES: usize = 8;
const MOST_VALUES: usize = 10;
/// A range has at least this many rows, and this share of all, so that its mean is more than chance.
const FEWEST_ROWS: usize = 5;
const LEAST_SHARE: f64 = 0.005;

/// Which rows a [`TrendBin`] holds.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum BinValues {
    /// Those from the first value to the second, both included. For one level, both are its code.
    Range(f64, f64),
    /// Those of this many rarer levels.
    OtherLevels(usize),
    /// Those with a gap.
    Missing,
}

/// Some rows that are alike in one column, and the target among them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TrendBin {
    /// What they hold in that column.
    pub values: BinValues,
    /// Their number.
    pub n_rows: usize,
    /// The target's mean, or its classes' shares.
    pub target: TargetSummary,
}

/// The target in about eight equally full ranges of one `column`, or in its ten commonest levels.
///
/// Equal values are never parted, and rows without a target are left out. The other columns are not
/// held fixed, so this shows an association and no cause.
///
/// ```
/// use datapith::{Context, TargetSummary, TraitTarget, ndarray::Array2, target_trend};
///
/// let x = Array2::from_shape_fn((80, 1), |(i, _)| i as f64);
/// let target = TraitTarget { values: x.iter().map(|x| 2.0 * x).collect(), is_category: false };
/// let bins = target_trend(&x, 0, &target, &Context::new())?;
/// assert_eq!((bins.len(), &bins[0].target), (8, &TargetSummary::Mean(9.0)));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn target_trend<'a>(
    x: impl Into<Table<'a>>,
    column: usize,
    target: &TraitTarget,
    context: &Context,
) -> Result<Vec<TrendBin>> {
    let table = x.into();
    table.check_readable()?;
    let (points, (n_rows, width)) = (Points::new(table), table.shape());
    ensure_option!(column < width, "column", "is {column}, but the table has {width} columns");
    target.check(n_rows)?;
    let mut staged = Vec::new();
    let values = points.column::<f64>(column, 0..n_rows, &mut staged)?;
    let known = values.iter().zip(&target.values).filter(|(x, y)| !x.is_nan() && !y.is_nan());
    let mut sorted = buffer::collect(known.map(|(&x, _)| x))?;
    sorted.sort_unstable_by(f64::total_cmp);
    let mut bins = match table.kind(column) {
        Kind::Category => commonest_levels(&sorted)?,
        _ => ranges(&sorted),
    };
    let ends = Vec::from_iter(bins.iter().filter_map(|bin| match bin {
        BinValues::Range(low, high) => Some((*low, *high)),
        _ => None,
    }));
    bins.push(BinValues::Missing);
    let slots = values.iter().zip(&target.values).map(|(&x, y)| match (x.is_nan(), y.is_nan()) {
        (_, true) => bins.len(),
        (true, _) => bins.len() - 1,
        _ => ends.iter().position(|&(low, high)| low <= x && x <= high).unwrap_or(ends.len()),
    });
    let slots = buffer::collect(slots)?;
    let found = traits_of((&points, None), (&slots, bins.len()), None, Some(target), context)?;
    let filled = bins.into_iter().zip(found.groups).filter(|(_, group)| group.n_rows > 0.0);
    buffer::collect(filled.map(|(values, group)| TrendBin {
        values,
        n_rows: group.n_rows as usize,
        target: group.target,
    }))
}

fn commonest_levels(sorted: &[f64]) -> Result<Vec<BinValues>> {
    let mut runs = buffer::collect(sorted.chunk_by(|a, b| a == b))?;
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let n_shown = if runs.len() <= MOST_VALUES + 1 { runs.len() } else { MOST_VALUES };
    let shown = runs[..n_shown].iter().map(|run| BinValues::Range(run[0], run[0]));
    let others = (n_shown < runs.len()).then(|| BinValues::OtherLevels(runs.len() - n_shown));
    buffer::collect(shown.chain(others))
}

/// Each range takes its share of the rows that are left, so a common value does not use up the rest.
fn ranges(sorted: &[f64]) -> Vec<BinValues> {
    let fewest = FEWEST_ROWS.max((LEAST_SHARE * sorted.len() as f64) as usize);
    let has_few_values = sorted.chunk_by(|a, b| a == b).nth(MOST_VALUES).is_none();
    let (mut bins, mut rest) = (Vec::new(), sorted);
    while !rest.is_empty() {
        let share = rest.len() / RANGES.saturating_sub(bins.len()).max(1);
        let last = rest[fewest.max(if has_few_values { 0 } else { share }).min(rest.len()) - 1];
        let (start, end) =
            (rest.partition_point(|&x| x < last), rest.partition_point(|&x| x <= last));
        // A value that would fill a range by itself gets one.
        let len = if start >= fewest && end - start >= share { start } else { end };
        let len = if rest.len() - len < fewest { rest.len() } else { len };
        bins.push(BinValues::Range(rest[0], rest[len - 1]));
        rest = &rest[len..];
    }
    bins
}
