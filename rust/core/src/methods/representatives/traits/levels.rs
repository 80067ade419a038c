//! The groups' shares of the levels of one category.

use super::{Groups, TargetSummary, Trait, TraitValue};
use crate::Result;
use crate::base::buffer;
use crate::data::validate::Validated;

/// Cohen's h, which is positive if a share is larger than the table's.
pub(super) fn excess(share: f64, in_table: f64) -> f64 {
    let angle = |share: f64| 2.0 * libm::asin(share.min(1.0).sqrt());
    angle(share) - angle(in_table)
}

pub(super) struct Levels {
    /// The position in the table.
    column: usize,
    /// Each row's code plus one, or 0 for a gap. The weights below are indexed by these.
    codes: Vec<u32>,
    in_table: Vec<f64>,
    /// All zero between groups.
    in_group: Vec<f64>,
}

impl Levels {
    pub fn of(cells: &Validated, column: usize, groups: &Groups) -> Result<Self> {
        let (points, mut staged) = (&cells.points, Vec::new());
        let values = points.column::<f64>(column, 0..points.n_rows(), &mut staged)?;
        // A cast takes NaN to 0.
        let codes = buffer::collect(values.iter().map(|code| (code + 1.0) as u32))?;
        let len = cells.bounds.high[column] as usize + 2;
        let (mut in_table, in_group) = (buffer::zeros(len)?, buffer::zeros(len)?);
        (0..).zip(&codes).for_each(|(row, &code)| in_table[code as usize] += groups.weight(row));
        Ok(Self { column: points.original_column(column), codes, in_table, in_group })
    }

    /// The level, or the gaps, that the `rows` of a group have most in excess of the table.
    pub fn strongest(&mut self, rows: &[u32], groups: &Groups) -> Option<Trait> {
        let tally = self.tally(rows, groups);
        let total: f64 = tally.iter().map(|own| own.1).sum();
        let each = tally.into_iter().map(|(code, weight)| {
            let value = code.checked_sub(1).map_or(TraitValue::Missing, TraitValue::Level);
            Trait::of_share(self.column, value, weight / total, self.in_table[code] / groups.total)
        });
        each.reduce(|best, own| if own.strength > best.strength { own } else { best })
    }

    /// The classes among those of a group's `rows` that have one.
    pub fn shares(&mut self, rows: &[u32], groups: &Groups) -> TargetSummary {
        as_shares(self.tally(rows, groups))
    }

    pub fn shares_in_table(&self) -> TargetSummary {
        as_shares(self.in_table.iter().copied().enumerate().filter(|own| own.1 > 0.0).collect())
    }

    /// The codes that occur, in ascending order, with their weights.
    fn tally(&mut self, rows: &[u32], groups: &Groups) -> Vec<(usize, f64)> {
        let mut seen = Vec::new();
        for &row in rows {
            let (code, weight) = (self.codes[row as usize] as usize, groups.weight(row as usize));
            if self.in_group[code] == 0.0 && weight > 0.0 {
                seen.push(code);
            }
            self.in_group[code] += weight;
        }
        seen.sort_unstable();
        seen.into_iter().map(|code| (code, std::mem::take(&mut self.in_group[code]))).collect()
    }
}

fn as_shares(mut tally: Vec<(usize, f64)>) -> TargetSummary {
    tally.retain(|own| own.0 > 0);
    tally.sort_by(|a, b| b.1.total_cmp(&a.1));
    let total: f64 = tally.iter().map(|own| own.1).sum();
    tally.iter_mut().for_each(|own| *own = (own.0 - 1, own.1 / total));
    if tally.is_empty() { TargetSummary::Unknown } else { TargetSummary::Shares(tally) }
}

impl Groups<'_> {
    fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }
}
