//! Farahmand, Szepesvári and Audibert (2007), "Manifold-adaptive dimension estimation".

use std::f64::consts::LN_2;

use super::formula::{Formula, Pointwise, Rows, of_each_list};
use crate::base::buffer;
use crate::kernels::neighbors::{Nearest, nearest_of_rows};
use crate::{Context, Result};

/// ln 2 / ln(T_k / T_⌊k/2⌋), where T_j is the distance to the j-th neighbour that is not a copy of
/// the row.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Mada {}

impl Formula for Mada {
    fn n_neighbors(&self) -> usize {
        20
    }

    fn each(&self, rows: &Rows, nearest: &Nearest, context: &Context) -> Result<Pointwise> {
        let k = nearest.k();
        let doubling = |list: &[f64]| match list[list.partition_point(|&t| t <= 0.0)..].get(..k) {
            Some(list) => LN_2 / libm::log(list[k - 1] / list[k / 2 - 1]),
            None => f64::NAN,
        };
        let mut dimensions = of_each_list(nearest, context, &doubling)?;
        let copies =
            buffer::collect((0..dimensions.len()).filter(|&row| nearest.list(row).0[0] <= 0.0))?;
        if !copies.is_empty() && rows.given.is_none() {
            let further = (k + copies.len()).min(dimensions.len() - 1);
            let lists = nearest_of_rows(&rows.space, &copies, further, 0, context)?;
            copies
                .iter()
                .zip(lists.lists())
                .for_each(|(&row, list)| dimensions[row] = doubling(list));
        }
        Ok(dimensions.into())
    }
}
