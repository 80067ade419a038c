//! An account of every field of a table.

use std::ops::Range;

use crate::base::buffer;
use crate::data::gaps::count_gaps;
use crate::data::points::Points;
use crate::data::validate::{is_nearly_empty, validate_mixed};
use crate::{ColumnRole, Context, FeatureSelection, Kind, NanPolicy, Note, Result, Table};

/// One of the caller's columns, and what became of it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Its place among the caller's [fields](Table::with_fields). By default, its column.
    pub position: usize,
    /// The table's columns that hold it: one, or several for a vector.
    pub columns: Range<usize>,
    /// What it holds.
    pub kind: Kind,
    /// Its gaps, missing-value codes included. For a vector, those of its emptiest coordinate.
    pub n_missing: usize,
    /// What became of it. If no columns could be chosen, all that were analysed count as kept.
    pub role: ColumnRole,
    /// The held-out share of it that the kept fields rebuild. `None` if that was not measured.
    pub explained: Option<f64>,
    /// The positions of the fewest kept fields that account for that share.
    pub explained_by: Vec<usize>,
}

impl Field {
    pub(super) fn take_account(&mut self, selection: &FeatureSelection) {
        let at = self.position;
        if let Some(&role) = selection.roles.get(at) {
            self.role = role;
            self.explained = Some(selection.explained[at]).filter(|share| !share.is_nan());
            self.explained_by.clone_from(&selection.explained_by[at]);
        }
    }
}

/// The fields as they stand before any is chosen.
pub(super) fn survey(table: Table, context: &Context) -> Result<Vec<Field>> {
    let (points, n_rows) = (Points::new(table), table.shape().0);
    let gaps = count_gaps(&points, context)?;
    buffer::collect(points.fields().into_iter().map(|columns| {
        let (position, kind) = (table.field(columns.start), table.kind(columns.start));
        let n_missing = gaps[columns.clone()].iter().copied().max().unwrap_or(0);
        let is_used = kind.is_usable() && !is_nearly_empty(n_missing, n_rows);
        let role = if is_used { ColumnRole::Kept } else { ColumnRole::Unused };
        Field { position, columns, kind, n_missing, role, explained: None, explained_by: vec![] }
    }))
}

/// How many rows the policy leaves.
pub(super) fn rows_in_use(
    table: Table,
    nan_policy: NanPolicy,
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<usize> {
    if nan_policy == NanPolicy::Use {
        return Ok(table.shape().0);
    }
    Ok(validate_mixed(table, nan_policy, notes, context)?.points.n_rows())
}
