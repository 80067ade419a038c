//! What sets a group of rows apart from its table.
//!
//! Every column offers each group one trait, and the strongest are kept. Strength is an effect size
//! (Cohen, 1988), which puts all kinds on one scale: `d = |mean − table's mean| / table's deviation`
//! for a quantity, and `h = 2·asin√share − 2·asin√table's share` for a level or for gaps.

mod levels;
mod means;

use std::sync::{Mutex, PoisonError};

use ndarray::ArrayView2;

use self::levels::{Levels, excess};
use self::means::{Means, STRIP};
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::data::points::Points;
use crate::data::validate::{Validated, validate_cells, validate_mixed};
use crate::kernels::rows::Grouped;
use crate::kernels::sparse::SparseColumns;
use crate::methods::fuzzy::relative_weights;
use crate::{Context, NanPolicy, Result, Table};

const MOST_TRAITS: usize = 3;
/// A third trait must reach what Cohen calls a small effect, and any trait must exceed round-off.
const SMALL_EFFECT: f64 = 0.2;
const ROUND_OFF: f64 = 1e-7;

/// What a [`Trait`] compares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TraitValue {
    /// The mean of a number or a date.
    Mean,
    /// The share of rows that have the level with this code.
    Level(usize),
    /// The share of rows that have a gap.
    Missing,
}

/// One way in which a group differs from its table.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Trait {
    /// The column's position in the table.
    pub column: usize,
    /// What is compared.
    pub value: TraitValue,
    /// The mean or the share in the group.
    pub group: f64,
    /// The mean or the share in the whole table.
    pub table: f64,
    /// Cohen's d or h: 0.2 is a small difference, and 0.8 a large one.
    pub strength: f64,
}

/// A value for each row, to be summarised for each group. NaN marks a row without one.
#[derive(Debug, Clone, PartialEq)]
pub struct TraitTarget {
    /// Quantities, or the codes 0, 1, 2, ... of classes.
    pub values: Vec<f64>,
    /// Whether they are codes.
    pub is_category: bool,
}

/// A target over some rows.
#[derive(Debug, Clone, PartialEq, Default)]
pub enum TargetSummary {
    /// No target was given, or none of the rows has a value.
    #[default]
    Unknown,
    /// The mean of a quantity.
    Mean(f64),
    /// The codes of the classes that occur, with their shares, from the largest down.
    Shares(Vec<(usize, f64)>),
}

/// One group of rows.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct GroupTraits {
    /// Its number of rows, or their total weight.
    pub n_rows: f64,
    /// At most three, from different columns, the strongest first.
    pub traits: Vec<Trait>,
    /// How much of `n_rows` has a value of the target.
    pub n_known: f64,
    /// The target among its rows.
    pub target: TargetSummary,
}

/// The result of [`group_traits`].
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Traits {
    /// One for each group.
    pub groups: Vec<GroupTraits>,
    /// The target in the whole table.
    pub target: TargetSummary,
}

/// For each group of rows, the columns that set it apart from the whole table.
///
/// `groups` has each row's group, below `n_groups`, or −1 for none. A group may be a single row.
///
/// ```
/// let x = datapith::ndarray::array![[1.0, 5.0], [1.0, 6.0], [1.0, 5.0], [9.0, 6.0]];
/// let found = datapith::group_traits(&x, &[-1, -1, -1, 0], 1, None, None, &Default::default())?;
/// let strongest = found.groups[0].traits[0];
/// assert_eq!((strongest.column, strongest.group, strongest.table), (0, 9.0, 3.0));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn group_traits<'a>(
    x: impl Into<Table<'a>>,
    groups: &[i64],
    n_groups: usize,
    sample_weight: Option<&[f64]>,
    target: Option<&TraitTarget>,
    context: &Context,
) -> Result<Traits> {
    let table = x.into();
    table.check_readable()?;
    let cells = validate_mixed(table, NanPolicy::Use, &mut Vec::new(), context)?;
    let n_rows = cells.points.n_rows();
    ensure_input!(
        groups.len() == n_rows
            && n_groups <= n_rows
            && groups.iter().all(|&own| own < n_groups as i64),
        "groups must give each of the {n_rows} rows a number below n_groups, or -1"
    );
    let slots =
        buffer::collect(groups.iter().map(|&own| usize::try_from(own).unwrap_or(n_groups)))?;
    traits_of((&cells.points, Some(&cells)), (&slots, n_groups), sample_weight, target, context)
}

/// The rows of the groups and their weights. Rows in the slot `count` belong to the table alone.
struct Groups<'g> {
    slots: &'g [usize],
    count: usize,
    /// At most 1. None if all are equal.
    weights: Option<Vec<f64>>,
    /// The weight of each slot, and of all.
    totals: Vec<f64>,
    total: f64,
}

/// `cells` are the columns to describe, in the rows of `points`. Weights and target go by the table's rows.
pub(crate) fn traits_of(
    (points, cells): (&Points, Option<&Validated>),
    (slots, count): (&[usize], usize),
    sample_weight: Option<&[f64]>,
    target: Option<&TraitTarget>,
    context: &Context,
) -> Result<Traits> {
    let relative = sample_weight.map(|weights| relative_weights(weights, points)).transpose()?;
    let mut totals = buffer::zeros::<f64>(count + 1)?;
    match sample_weight {
        Some(weights) => (0..)
            .zip(slots)
            .for_each(|(row, &slot)| totals[slot] += weights[points.original_row(row)]),
        None => slots.iter().for_each(|&slot| totals[slot] += 1.0),
    }
    let blank = |&n_rows: &f64| GroupTraits { n_rows, ..GroupTraits::default() };
    let mut found =
        Traits { groups: buffer::collect(totals[..count].iter().map(blank))?, ..Traits::default() };
    let (weights, unit) = relative.map_or((None, 1.0), |(weights, unit)| (Some(weights), unit));
    totals.iter_mut().for_each(|total| *total /= unit);
    let groups = Groups { slots, count, weights, total: totals.iter().sum(), totals };
    let has_levels = cells.is_some_and(|cells| cells.points.is_mixed())
        || target.is_some_and(|own| own.is_category);
    let grouped =
        Grouped::new(slots.iter().copied().take(usize::from(has_levels) * slots.len()), count + 1)?;
    if let Some(cells) = cells {
        describe_columns(cells, (&groups, &grouped), &mut found.groups, context)?;
    }
    if let Some(target) = target {
        describe_target(target, points, (&groups, &grouped), &mut found, context)?;
        for (row, &slot) in slots.iter().enumerate().filter(|own| *own.1 < count) {
            let row = points.original_row(row);
            if !target.values[row].is_nan() {
                found.groups[slot].n_known += sample_weight.map_or(1.0, |weights| weights[row]);
            }
        }
    }
    Ok(found)
}

fn describe_columns(
    cells: &Validated,
    (groups, grouped): (&Groups, &Grouped),
    found: &mut [GroupTraits],
    context: &Context,
) -> Result<()> {
    let (points, table) = (&cells.points, cells.points.table());
    let context = &context.for_work(points.n_rows() * points.n_columns());
    let shared = Mutex::new(&mut *found);
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let (categories, quantities): (Vec<usize>, Vec<usize>) =
        (0..points.n_columns()).partition(|&j| points.kind(j).is_category());
    let read = |row, entries: &mut Vec<(u32, f64)>| points.read_entries(row, entries);
    let entries = (points.is_sparse() && cells.bounds.finite)
        .then(|| SparseColumns::of((points.n_rows(), points.n_columns()), &read, context))
        .transpose()?;
    context.for_each(quantities.chunks(STRIP), |columns| {
        let means = Means::of((cells, entries.as_ref()), columns, groups, context)?;
        for (slot, group) in lock().iter_mut().enumerate() {
            means.traits(slot, groups).for_each(|own| group.offer(own, &table));
        }
        Ok(())
    })?;
    context.for_each(categories.iter(), |&column| {
        let mut levels = Levels::of(cells, column, groups)?;
        let best = (0..groups.count).map(|slot| levels.strongest(grouped.rows(slot), groups));
        let best = buffer::collect(best)?;
        lock()
            .iter_mut()
            .zip(best)
            .for_each(|(group, own)| own.into_iter().for_each(|own| group.offer(own, &table)));
        Ok(())
    })?;
    for group in found {
        if group.traits.get(MOST_TRAITS - 1).is_some_and(|last| last.strength < SMALL_EFFECT) {
            group.traits.pop();
        }
    }
    Ok(())
}

fn describe_target(
    target: &TraitTarget,
    points: &Points,
    (groups, grouped): (&Groups, &Grouped),
    found: &mut Traits,
    context: &Context,
) -> Result<()> {
    target.check(points.table().shape().0)?;
    let values =
        buffer::collect((0..points.n_rows()).map(|row| target.values[points.original_row(row)]))?;
    let column = ArrayView2::from(bytemuck::cast_slice::<f64, [f64; 1]>(&values));
    let cells = validate_cells(Points::new(column), NanPolicy::Use, &mut Vec::new(), context)?;
    if target.is_category {
        let mut levels = Levels::of(&cells, 0, groups)?;
        found.target = levels.shares_in_table();
        for (slot, group) in found.groups.iter_mut().enumerate() {
            group.target = levels.shares(grouped.rows(slot), groups);
        }
    } else {
        let means = Means::of((&cells, None), &[0], groups, context)?;
        found.target = means.summary(None);
        found
            .groups
            .iter_mut()
            .enumerate()
            .for_each(|(slot, group)| group.target = means.summary(Some(slot)));
    }
    Ok(())
}

impl TraitTarget {
    pub(crate) fn check(&self, n_rows: usize) -> Result<()> {
        ensure_option!(
            self.values.len() == n_rows,
            "target",
            "has {} and the table has {}; pass one value per row",
            counted(self.values.len(), "value"),
            counted(n_rows, "row")
        );
        let is_code = |x: f64| x >= 0.0 && x.fract() == 0.0 && x <= n_rows.max(1 << 16) as f64;
        for (row, &x) in self.values.iter().enumerate() {
            let is_valid = x.is_nan() || if self.is_category { is_code(x) } else { x.is_finite() };
            ensure_option!(
                is_valid,
                "target",
                "is {x} at row {row}; pass a finite number, a class's code or NaN"
            );
        }
        Ok(())
    }
}

impl Trait {
    /// The trait of a group in which `share` of the rows have a level or a gap.
    fn of_share(column: usize, value: TraitValue, share: f64, in_table: f64) -> Self {
        Self { column, value, group: share, table: in_table, strength: excess(share, in_table) }
    }
}

impl GroupTraits {
    /// Keeps the strongest traits, one for each of the user's columns, whatever order they come in.
    #[inline]
    fn offer(&mut self, new: Trait, table: &Table) {
        let beats = |held: &Trait| (new.strength, held.column) > (held.strength, new.column);
        let is_wanted =
            new.strength > ROUND_OFF && self.traits.get(MOST_TRAITS - 1).is_none_or(beats);
        let is_rival = |held: &Trait| table.field(held.column) == table.field(new.column);
        if is_wanted && self.traits.iter().filter(|held| is_rival(held)).all(beats) {
            self.traits.retain(|held| !is_rival(held));
            self.traits.insert(self.traits.partition_point(|held| !beats(held)), new);
            self.traits.truncate(MOST_TRAITS);
        }
    }
}
