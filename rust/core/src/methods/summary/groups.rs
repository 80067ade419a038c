//! Groups of rows that a reader can trust and tell apart.
//!
//! A group's three strongest traits often say one thing three times, as "man", "adult male" and
//! "male" do. So each further trait is the strongest among the rows that have the earlier ones.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::base::buffer;
use crate::data::points::Points;
use crate::data::validate::{Validated, validate_cells, validate_mixed};
use crate::kernels::rows::Sample;
use crate::methods::representatives::traits_of;
use crate::{
    Context, FeatureSelection, Kind, NanPolicy, Representatives, Result, Table, Trait, TraitValue,
};

/// Nobody reads more groups, and among more columns the strongest traits are as good as any.
const MOST_GROUPS: usize = 30;
const MOST_COLUMNS: usize = 256;
/// The distinct rows by which the columns are picked.
const SAMPLED_ROWS: usize = 2048;
const MOST_TRAITS: usize = 3;
/// What Cohen calls a small effect.
const TELLING: f64 = 0.2;

/// Kinds that hide the leaks, if other columns predict the target too. A leak is then the target by
/// another name, and groups that were formed on it would differ in the target by construction.
pub(super) fn kinds_without_leaks(
    table: Table,
    selection: Option<&FeatureSelection>,
) -> Result<Option<Vec<Kind>>> {
    let has_others = |whole: &&FeatureSelection| {
        whole.without_leaks.as_ref().is_some_and(|rest| !rest.selected.is_empty())
    };
    let Some(FeatureSelection { leaks, .. }) = selection.filter(has_others) else {
        return Ok(None);
    };
    let kind = |j| if leaks.contains(&table.field(j)) { Kind::Identifier } else { table.kind(j) };
    buffer::collect((0..table.shape().1).map(kind)).map(Some)
}

/// Only the choice of columns changes: a trait still compares all its group with all the table.
pub(super) fn tell_apart(
    rows: &mut Representatives,
    table: Table,
    context: &Context,
) -> Result<()> {
    let count = rows.indices.len();
    let is_readable = count <= MOST_GROUPS && table.shape().1 <= MOST_COLUMNS;
    let stand_ins =
        rows.stand_ins.as_ref().filter(|all| is_readable && all.len() == table.shape().0);
    // With rows left out, the table of the traits is not the whole one.
    let Some(stand_ins) = stand_ins.filter(|all| all.iter().all(|&row| row >= 0)) else {
        return Ok(());
    };
    let table = table.whole(NanPolicy::Use, "describing the groups", context)?.0;
    let slot = |&row: &i64| rows.indices.binary_search(&(row as usize)).unwrap_or(count);
    let slots = buffer::collect(stand_ins.iter().map(slot))?;
    let cells = validate_mixed(table, NanPolicy::Use, &mut Vec::new(), context)?;
    let sample = Sample::draw(&cells.points, SAMPLED_ROWS, 0, context)?.rows()?;
    let mut by_column = BTreeMap::new();
    for (slot, group) in rows.traits.groups.iter_mut().enumerate() {
        let Some(&first) = group.traits.first() else { continue };
        let mut traits = vec![first];
        for column in further_columns(&cells, (&slots, slot), sample.clone(), first, context)? {
            if let Entry::Vacant(entry) = by_column.entry(column) {
                let alone = Points::new(table).select_columns(vec![column]);
                let alone = validate_cells(alone, NanPolicy::Use, &mut Vec::new(), context)?;
                let own = (&alone.points, Some(&alone));
                entry.insert(traits_of(own, (&slots, count), None, None, context)?.groups);
            }
            traits.extend(
                by_column[&column][slot].traits.iter().filter(|own| own.strength >= TELLING),
            );
        }
        if traits.len() > 1 {
            traits.sort_by(|a, b| b.strength.total_cmp(&a.strength));
            group.traits = traits;
        }
    }
    Ok(())
}

/// The columns that set the group in a `slot` apart from the rows of the `pool` that are like it so far.
fn further_columns(
    cells: &Validated,
    (slots, slot): (&[usize], usize),
    mut pool: Vec<usize>,
    first: Trait,
    context: &Context,
) -> Result<Vec<usize>> {
    let (table, mut last) = (cells.points.table(), first);
    let (whole, mut columns) = (Points::new(table), vec![first.column]);
    while columns.len() < MOST_TRAITS {
        pool.retain(|&row| has_trait(whole.value(row, last.column), &last));
        let sides = Vec::from_iter(pool.iter().map(|&row| usize::from(slots[row] != slot)));
        if !sides.contains(&0) {
            break;
        }
        let points = cells.points.select_rows(pool.clone());
        let alike = Validated { points, bounds: cells.bounds.clone() };
        let found = traits_of((&alike.points, Some(&alike)), (&sides, 1), None, None, context)?;
        let is_new =
            |own: &&Trait| columns.iter().all(|&j| table.field(j) != table.field(own.column));
        match found.groups[0].traits.iter().find(is_new) {
            Some(&next) if next.strength >= TELLING => last = next,
            _ => break,
        }
        columns.push(last.column);
    }
    Ok(columns.split_off(1))
}

/// A quantity must be nearer to the group's mean than to the table's, or beyond it.
fn has_trait(value: f64, own: &Trait) -> bool {
    match own.value {
        TraitValue::Level(code) => value == code as f64,
        TraitValue::Missing => value.is_nan(),
        TraitValue::Mean => (value - own.group).abs() < (value - own.table).abs(),
    }
}
