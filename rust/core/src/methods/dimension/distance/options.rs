//! The options that the estimators share, and the rows that they select.

use crate::kernels::geometry::Metric;
use crate::kernels::neighbors::Crowd;
use crate::kernels::rows::{duplicates_note, sampled_note};
use crate::methods::chunked::is_large;
use crate::prepare::{Preparation, Prepared, Standardize, prepare};
use crate::{Context, NanPolicy, Note, Result, Table};

/// The options that all distance-based estimators share.
#[derive(Debug, Clone, Copy, Default)]
pub struct DistanceOptions {
    /// How distance is measured.
    pub metric: Metric,
    /// Rows at most this many places apart are not neighbours, which suits rows in time order.
    pub theiler: usize,
    /// Whether to bring the columns to one spread.
    pub standardize: Standardize,
    /// What to do about rows that hold NaN.
    pub nan_policy: NanPolicy,
    /// Chooses the sample of a large table, and the noise that undoes coarse rounding.
    pub random_state: u64,
}

impl DistanceOptions {
    /// Whether the neighbours of a large table are sought among all of its rows. A Theiler window
    /// ties rows to their order, so then they are sought in a sample.
    pub(crate) fn searches_all(&self) -> bool {
        self.theiler == 0
    }

    /// The prepared rows. A large table comes with its crowd if that is `wanted`, or else is sampled.
    pub(crate) fn bounded_rows<'a>(
        &self,
        table: Table<'a>,
        wanted: bool,
        notes: &mut Vec<Note>,
        context: &Context,
    ) -> Result<(Prepared<'a>, Option<Crowd<'a>>)> {
        let all = prepare(table, &self.preparation(), notes, context)?;
        if !is_large(table, self) {
            return Ok((all, None));
        }
        if wanted {
            return Ok((all.clone(), Some(Crowd::new(all, self.random_state, notes, context)?)));
        }
        let (sampled, sample) = all.sampled(table.most_fetched(), self.random_state, context)?;
        let (size, covered, n_rows) =
            (sample.picks.len(), sample.rows_covered(), all.space.n_rows());
        notes.extend((covered > size).then(|| duplicates_note(covered - size)));
        let done = format!("Measured a random sample of {size} of the {n_rows} rows");
        notes.extend((covered < n_rows).then(|| sampled_note(&done)));
        Ok((sampled, None))
    }

    pub(super) fn preparation(&self) -> Preparation {
        Preparation {
            metric: self.metric,
            standardize: self.standardize,
            nan_policy: self.nan_policy,
        }
    }
}
