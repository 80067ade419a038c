//! A training set and a test set, chosen by an objective rather than by chance.

use super::options::{Affinity, Objective, RepresentativeOptions, SubsetSize};
use super::subset::Request;
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::prepare::{DistinctRows, MappedRows};
use crate::{Context, NanPolicy, Note, NoteCode, Result, Standardize, Table};

/// Options of [`split_rows`].
#[derive(Debug, Clone, PartialEq)]
pub struct SplitOptions {
    /// The test set's rows. A fraction is rounded up, as scikit-learn does. By default a fifth.
    pub test_size: SubsetSize,
    /// [`Objective::Distribution`] by default, or [`Objective::Cover`].
    pub objective: Objective,
    /// Each row's stratum, as a code from 0. Each stratum is split in the same proportion.
    pub stratify: Option<Vec<usize>>,
    /// Euclidean or cosine.
    pub metric: Affinity,
    /// Whether to bring the columns to one spread.
    pub standardize: Standardize,
    /// Another seed gives another split by distribution, of the same quality.
    pub random_state: u64,
    /// What to do about rows that hold NaN. Those that are left out are in neither set.
    pub nan_policy: NanPolicy,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl Default for SplitOptions {
    fn default() -> Self {
        Self {
            test_size: SubsetSize::Fraction(0.2),
            objective: Objective::Distribution,
            stratify: None,
            metric: Affinity::Euclidean,
            standardize: Standardize::Auto,
            random_state: 0,
            nan_policy: NanPolicy::Use,
            _non_exhaustive: Default::default(),
        }
    }
}

/// The result of [`split_rows`]. Positions are those of the caller's table, and ascend.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RowSplit {
    /// The rows to train on.
    pub train: Vec<usize>,
    /// The rows to test on.
    pub test: Vec<usize>,
    /// What the split was made for.
    pub objective: Objective,
    /// What was done and found.
    pub notes: Vec<Note>,
}

/// Splits the rows into a training set and a test set.
///
/// By [`Objective::Distribution`] both sets have the table's distribution (Joseph and Vakayil, 2022).
/// By [`Objective::Cover`] the training set is that of Kennard and Stone (1969), and holds the extremes.
///
/// ```
/// use datapith::{Context, SplitOptions, split_rows};
///
/// let x = ndarray::Array2::from_shape_fn((10, 1), |(row, _)| row as f64);
/// assert_eq!(split_rows(&x, &SplitOptions::default(), &Context::new())?.test, [2, 7]);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn split_rows<'a>(
    x: impl Into<Table<'a>>,
    options: &SplitOptions,
    context: &Context,
) -> Result<RowSplit> {
    of_table(x.into(), options, context)
}

fn of_table(table: Table, options: &SplitOptions, context: &Context) -> Result<RowSplit> {
    let SplitOptions { objective, metric, standardize, random_state, nan_policy, .. } = *options;
    ensure_option!(
        objective != Objective::Typical,
        "objective",
        "must be \"distribution\" or \"cover\" for a split, since typical rows make a biased set"
    );
    ensure_option!(
        !metric.is_matrix(),
        "metric",
        "must be \"euclidean\" or \"cosine\" for a split, which needs the rows themselves"
    );
    let choice = RepresentativeOptions {
        size: Some(options.test_size.clone()),
        stratify: options.stratify.clone(),
        objective,
        metric,
        standardize,
        random_state,
        nan_policy,
        ..RepresentativeOptions::default()
    };
    choice.check(table.shape().0)?;
    let table = table.whole(nan_policy, "a split", context)?.0;
    let (rows, _, findings) = MappedRows::fit(table, &choice.preparation(), context)?;
    let n_rows = rows.n_rows();
    let n_test = test_rows(&options.test_size, n_rows)?;
    // A set has the table's distribution exactly when the rest has, so the smaller one is chosen.
    let chooses_test = objective == Objective::Distribution && 2 * n_test <= n_rows;
    let size = SubsetSize::Rows(if chooses_test { n_test } else { n_rows - n_test });
    let mut request = Request::new(&rows, &size, &choice)?;
    if chooses_test {
        request.leave_small_strata_out()?;
    }
    let mut is_test = buffer::filled(!chooses_test, n_rows)?;
    request.rows(context)?.into_iter().for_each(|row| is_test[row] = chooses_test);
    let side = |test: bool| {
        let own = (0..n_rows).filter(|&row| is_test[row] == test);
        buffer::collect(own.map(|row| rows.points.original_row(row)))
    };
    let notes = findings.with(shared_rows_note(&rows, &is_test, context)?);
    Ok(RowSplit { train: side(false)?, test: side(true)?, objective, notes })
}

fn test_rows(size: &SubsetSize, n_rows: usize) -> Result<usize> {
    ensure_input!(n_rows >= 2, "a split needs 2 rows or more, but the table has {n_rows}");
    let (count, shown) = match *size {
        SubsetSize::Rows(count) => (count, count.to_string()),
        SubsetSize::Fraction(share) => {
            ((share * n_rows as f64).ceil() as usize, format!("{share:?}"))
        }
        SubsetSize::PerStratum(_) => (0, "a size for each stratum".into()),
    };
    ensure_option!(
        (1..n_rows).contains(&count),
        "test_size",
        "is {shown}, but each set needs one of the {n_rows} rows; ask for 1 to {} rows, or for a \
         fraction between 0 and 1",
        n_rows - 1
    );
    Ok(count)
}

/// A test row that is also a training row flatters any model that memorises.
fn shared_rows_note(
    rows: &MappedRows,
    is_test: &[bool],
    context: &Context,
) -> Result<Option<Note>> {
    let distinct = DistinctRows::find(&rows.points, 0, context)?;
    let in_training = distinct.totals(|row| f64::from(!is_test[row]), context)?;
    let is_shared = |&row: &usize| is_test[row] && in_training[distinct.first[row] as usize] > 0.0;
    let count = (0..is_test.len()).filter(is_shared).count();
    let message = format!(
        "Found a copy in the training set of {}; drop the repeats first if they are one record \
         entered twice, or test scores will be too high.",
        counted(count, "test row")
    );
    Ok((count > 0).then(|| Note::new(NoteCode::Duplicates, message)))
}
