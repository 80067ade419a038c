//! The options that the estimators of dimension share.

use super::{Preparation, Standardize, prepare, validate_as_given};
use crate::kernels::geometry::{Metric, Space};
use crate::{Context, NanPolicy, Note, Result, Table};

/// The options that all distance-based estimators share.
#[derive(Debug, Clone, Copy, Default)]
pub struct DistanceOptions {
    /// How distance is measured.
    pub metric: Metric,
    /// Rows at most this many places apart are not neighbours, which suits rows in time order.
    /// At 0 the window is chosen from the rows, and is none unless they follow each other closely.
    pub theiler: usize,
    /// Whether to bring the columns to one spread.
    pub standardize: Standardize,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
    /// Chooses the sample of a large table, and the noise that undoes coarse rounding.
    pub random_state: u64,
    #[doc(hidden)]
    pub _non_exhaustive: crate::NonExhaustive,
}

impl DistanceOptions {
    /// Whether a table has too many rows to find the neighbours of each.
    pub(crate) fn is_large(&self, table: Table) -> bool {
        table.shape().0 > table.most_fetched()
            && !self.metric.is_matrix()
            && table.entries().is_none()
    }

    /// Every row as it is, for a published formula. `option` is the one that asked for that.
    pub(crate) fn as_given<'a>(
        &self,
        table: Table<'a>,
        option: &str,
        context: &Context,
    ) -> Result<(Space<'a>, Vec<Note>)> {
        let table = table.whole(self.nan_policy, option, context)?.0;
        if self.standardize == Standardize::Always {
            let (prepared, findings) = prepare(table, &self.preparation(), context)?;
            return Ok((prepared.space, findings.into_notes()));
        }
        let mut notes = Vec::new();
        let data = validate_as_given(table, self.metric, self.nan_policy, &mut notes, context)?;
        Ok((Space::exact(&data, self.metric), notes))
    }

    pub(crate) fn preparation(&self) -> Preparation {
        Preparation {
            metric: self.metric,
            standardize: self.standardize,
            nan_policy: self.nan_policy,
        }
    }
}
