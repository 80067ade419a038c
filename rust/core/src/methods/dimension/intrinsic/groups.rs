//! Whether the axes above the noise floor only tell groups of rows apart.
//!
//! The centres of k clusters span k − 1 axes, however many quantities vary within them. Those axes
//! stand for a category, so they are no dimensions.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use crate::base::buffer;
use crate::kernels::geometry::row_products;
use crate::kernels::linalg::symmetric_eigenvalues;
use crate::kernels::ward::Groups;
use crate::{Context, Result};

/// So many rows are grouped.
pub(super) const GROUPED_ROWS: usize = 512;
/// A smaller group says nothing of its shape.
const FEWEST_MEMBERS: f64 = 4.0;
/// The share of the rows that may be in such groups.
const MOST_STRAYS: f64 = 0.08;
/// The variance within clusters is about 1, and within pieces of a continuous quantity about 3.
const MOST_VARIANCE: f64 = 1.6;
/// With less variance along every axis, the pieces are too few to be told from clusters.
const LEAST_APART: f64 = 16.0;

/// Whether the `rows` are a few points plus noise of variance 1.
///
/// Each row joins the first leader that noise alone could part it from (Hartigan 1975). That cuts a
/// continuous quantity into pieces as well, but pieces are longer than noise, and clusters are not.
pub(super) fn are_clusters(rows: ArrayView2<f64>, context: &Context) -> Result<bool> {
    let (n_rows, width) = rows.dim();
    let Some(groups) = around_leaders(rows)? else { return Ok(false) };
    let (means, sizes) = groups.means(rows, &buffer::filled(1.0, n_rows)?, context)?;
    // Each group weighs the same, so that a crowd at zero does not hide the pieces of a long tail.
    let n_shaped = sizes.iter().filter(|&&size| size >= FEWEST_MEMBERS).count() as f64;
    let weight = |size: f64| f64::from(size >= FEWEST_MEMBERS) / (n_shaped * (size - 1.0)).max(1.0);
    let within = Array2::from_shape_fn((width, n_rows), |(j, i)| {
        let group = groups.labels[i];
        (rows[(i, j)] - means[(group, j)]) * weight(sizes[group]).sqrt()
    });
    let longest = symmetric_eigenvalues(row_products(within.view(), context)?.view(), context)?[0];
    let by_chance = (1.0 + (width as f64 / n_rows as f64).sqrt()).powi(2);
    let strays = sizes.iter().filter(|&&size| size < FEWEST_MEMBERS).sum::<f64>() / n_rows as f64;
    let widest = rows.var_axis(Axis(0), 0.0).fold(0.0, |most: f64, &own| most.max(own));
    Ok(longest < MOST_VARIANCE * by_chance && strays < MOST_STRAYS && widest > LEAST_APART)
}

/// `None` if the groups are too many to be a category.
fn around_leaders(rows: ArrayView2<f64>) -> Result<Option<Groups>> {
    let (n_rows, width) = (rows.nrows(), rows.ncols() as f64);
    // Half the square between two noisy copies of a point is χ², and seldom passes this.
    let reach = 2.0 * (width + 4.0 * (2.0 * width).sqrt() + 4.0);
    let (mut leaders, mut labels) = (Vec::new(), buffer::with_capacity(n_rows)?);
    for row in rows.rows() {
        let is_near = |leader: &ArrayView1<f64>| {
            leader.iter().zip(&row).map(|(a, b)| (a - b).powi(2)).sum::<f64>() <= reach
        };
        labels.push(leaders.iter().position(is_near).unwrap_or(leaders.len()));
        if labels.last() == Some(&leaders.len()) {
            leaders.push(row);
        }
        if 8 * leaders.len() > n_rows {
            return Ok(None);
        }
    }
    Ok(Some(Groups { labels, count: leaders.len() }))
}
