//! What the choice of columns means for the groups of rows.

use crate::base::buffer;
use crate::{
    ColumnRole, Context, FeatureSelection, Kind, Representatives, Result, Table, group_traits,
};

/// A dropped column of which one kept column rebuilds this share would only repeat its traits.
const REPEATED: f64 = 0.95;

/// Describes the groups anew if any spends one of its three traits on a copy of a kept column.
pub(super) fn drop_repeated_traits(
    rows: &mut Representatives,
    selection: &FeatureSelection,
    table: Table,
    context: &Context,
) -> Result<()> {
    let selection = selection.without_leaks.as_deref().unwrap_or(selection);
    let is_copy = |column: usize| {
        let field = table.field(column);
        selection.roles.get(field).is_some_and(|&role| role != ColumnRole::Kept)
            && selection.explained[field] >= REPEATED
            && selection.explained_by[field].len() == 1
    };
    let mut traits = rows.traits.groups.iter().flat_map(|group| &group.traits);
    let is_needed = traits.any(|own| is_copy(own.column)) && table.chunks.is_none();
    let Some(stand_ins) = rows.stand_ins.as_ref().filter(|_| is_needed) else { return Ok(()) };
    let kind = |j: usize| if is_copy(j) { Kind::Identifier } else { table.kind(j) };
    let kinds = buffer::collect((0..table.shape().1).map(kind))?;
    let slot = |&row: &i64| rows.indices.binary_search(&(row as usize)).map_or(-1, |at| at as i64);
    let (slots, count) = (buffer::collect(stand_ins.iter().map(slot))?, rows.indices.len());
    let found = group_traits(table.with_kinds(&kinds), &slots, count, None, None, context)?;
    for (group, anew) in rows.traits.groups.iter_mut().zip(found.groups) {
        group.traits = anew.traits;
    }
    Ok(())
}
