//! Grassberger and Procaccia (1983), "Measuring the strangeness of strange attractors".

use super::formula::{Formula, Outcome, Rows};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::numeric::quantile;
use crate::kernels::neighbors::count_pairs;
use crate::{Context, Result};

/// ln(C(r₂) / C(r₁)) / ln(r₂ / r₁), where C(r) counts the pairs nearer than r, and the two radii are
/// the median distances to the `k1`-th and the `k2`-th neighbour.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CorrInt {
    /// The rank that sets the smaller radius.
    pub k1: usize,
    /// The rank that sets the larger one.
    pub k2: usize,
}

impl Default for CorrInt {
    fn default() -> Self {
        Self { k1: 10, k2: 20 }
    }
}

impl Formula for CorrInt {
    fn whole(&self, rows: &Rows, context: &Context) -> Result<Outcome> {
        let (&Self { k1, k2 }, mut notes) = (self, Vec::new());
        ensure_option!(
            k1 >= 1 && k1 < k2,
            "k1",
            "must be at least 1 and below k2, not {k1} with k2={k2}"
        );
        let k2 = rows.at_most(("k2", k2), 2, &mut notes)?;
        let nearest = rows.nearest(k2, context)?;
        let median = |rank: usize| {
            buffer::collect(nearest.lists().map(|list| list[rank.min(list.len()) - 1]))
                .map(|mut distances| quantile(&mut distances, 0.5))
        };
        let radii = [median(k1.min(k2 - 1))?, median(k2)?];
        if !(0.0 < radii[0] && radii[0] < radii[1]) {
            return Ok(Outcome::new(f64::NAN, notes));
        }
        let within = count_pairs(&rows.space, &radii.map(f64::next_down), 0, context)?.within;
        let growth = within[1] as f64 / within[0] as f64;
        Ok(Outcome::new(libm::log(growth) / libm::log(radii[1] / radii[0]), notes))
    }
}
