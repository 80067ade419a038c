//! Amsaleg, Chelly, Furon, Girard, Houle, Kawarabayashi and Nett (2018), "Extreme-value-theoretic
//! estimation of local intrinsic dimensionality".

use super::formula::{Formula, Pointwise, Rows, of_each_list};
use crate::kernels::neighbors::Nearest;
use crate::{Context, Result};

/// The method of moments: m / (w − m), where m is the mean distance to a row's neighbours and w
/// the largest.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Mom {}

impl Formula for Mom {
    fn repeats_borne(&self) -> f64 {
        1.0
    }

    fn each(&self, _: &Rows, nearest: &Nearest, context: &Context) -> Result<Pointwise> {
        let moments = |list: &[f64]| {
            let shortfall: f64 = list.iter().map(|distance| list[list.len() - 1] - distance).sum();
            list.iter().sum::<f64>() / shortfall
        };
        of_each_list(nearest, context, &moments).map(Pointwise::from)
    }
}
