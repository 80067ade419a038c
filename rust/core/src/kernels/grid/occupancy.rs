//! How many cells hold how many rows: all that the grid formulas need to know about one scale.

use crate::Result;
use crate::base::buffer;

/// `cells` cells hold `rows` rows each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Bin {
    pub rows: f64,
    pub cells: f64,
}

/// The occupied cells, by ascending count, so that sums over them never depend on how they were found.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Occupancy {
    pub bins: Vec<Bin>,
}

impl Occupancy {
    /// From each cell's count. Empty cells may be among them.
    pub fn of_counts(counts: impl ExactSizeIterator<Item = u32>) -> Result<Self> {
        const MOST_TALLIED: usize = 4096;
        let tallied = counts.len().min(MOST_TALLIED) + 2;
        // Neighbouring cells often hold the same count, and four tallies shorten the wait on it.
        let mut tallies = vec![[0u32; 4]; tallied];
        let mut crowded = Vec::new();
        for (i, count) in counts.enumerate() {
            match tallies.get_mut(count as usize) {
                Some(tally) => tally[i % 4] += 1,
                None => {
                    buffer::reserve(&mut crowded, 1)?;
                    crowded.push(count);
                }
            }
        }
        crowded.sort_unstable();
        let small = tallies
            .iter()
            .enumerate()
            .skip(1)
            .map(|(rows, tally)| (rows as f64, f64::from(tally.iter().sum::<u32>())));
        let large =
            crowded.chunk_by(|a, b| a == b).map(|run| (f64::from(run[0]), run.len() as f64));
        let mut bins = Vec::with_capacity(tallied.min(128));
        bins.extend(
            small.chain(large).filter(|bin| bin.1 > 0.0).map(|(rows, cells)| Bin { rows, cells }),
        );
        Ok(Self { bins })
    }

    /// From each cell's mass, which takes the place of its count. Empty cells may be among them.
    pub fn of_masses(masses: &[f64]) -> Result<Self> {
        let mut held = buffer::collect(masses.iter().copied().filter(|&mass| mass > 0.0))?;
        held.sort_unstable_by_key(|mass| mass.to_bits());
        let runs = held.chunk_by(|a, b| a == b);
        Ok(Self {
            bins: buffer::collect(runs.map(|run| Bin { rows: run[0], cells: run.len() as f64 }))?,
        })
    }

    /// `cells` rows that are alone in their cells.
    pub fn of_singles(cells: usize) -> Self {
        Self { bins: Vec::from_iter((cells > 0).then_some(Bin { rows: 1.0, cells: cells as f64 })) }
    }

    /// Adds `weight` times another set of cells. A cell's rows must not be split between the two.
    pub fn add(&mut self, other: &Self, weight: f64) {
        self.bins.extend(other.bins.iter().map(|bin| Bin { cells: weight * bin.cells, ..*bin }));
        self.bins.sort_by(|a, b| a.rows.total_cmp(&b.rows));
        self.bins.dedup_by(|next, kept| {
            kept.cells += if next.rows == kept.rows { next.cells } else { 0.0 };
            next.rows == kept.rows
        });
    }

    /// Σ f(count) over the occupied cells.
    pub fn sum(&self, f: impl Fn(f64) -> f64) -> f64 {
        self.bins.iter().map(|bin| bin.cells * f(bin.rows)).sum()
    }

    pub fn rows(&self) -> f64 {
        self.sum(|rows| rows)
    }

    /// The number of pairs of rows that share a cell.
    pub fn pairs(&self) -> f64 {
        self.sum(|rows| rows * (rows - 1.0) / 2.0)
    }

    pub fn cells_holding(&self, rows: f64) -> f64 {
        self.bins.iter().find(|bin| bin.rows == rows).map_or(0.0, |bin| bin.cells)
    }

    /// ln of the chance that `order` rows, drawn without replacement, share a cell. −∞ if none can.
    pub fn log_sharing_chance(&self, order: usize) -> f64 {
        let fullest = self.bins.last().map_or(0.0, |bin| bin.rows);
        if fullest < order as f64 {
            return f64::NEG_INFINITY;
        }
        // Relative to the fullest cell, so that high orders neither overflow nor vanish.
        let ratios = |part: f64, whole: f64| {
            (0..order).map(move |i| (part - i as f64).max(0.0) / (whole - i as f64))
        };
        let relative = self.sum(|rows| ratios(rows, fullest).product());
        relative.ln() + ratios(fullest, self.rows()).map(f64::ln).sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sharing_chances_by_hand() {
        let occupancy = Occupancy::of_counts([0, 3, 1, 2, 0].into_iter()).unwrap();
        assert_eq!((occupancy.rows(), occupancy.pairs()), (6.0, 4.0));
        assert!((occupancy.log_sharing_chance(2).exp() - 4.0 / 15.0).abs() < 1e-15);
        assert!((occupancy.log_sharing_chance(3).exp() - 1.0 / 20.0).abs() < 1e-15);
        assert_eq!(occupancy.log_sharing_chance(4), f64::NEG_INFINITY);
    }
}
