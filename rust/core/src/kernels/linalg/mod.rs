//! Dense products and eigenproblems, on one thread.

mod batch;
mod correlation;
mod eigen;
mod gram;
mod lanes;
mod leading;
mod principal;
mod product;
mod tridiagonal;

pub(crate) use batch::{EigenBatch, triangle};
pub(crate) use correlation::{Precision, correlations, interleaved_groups, standardize, sum_of};
pub(crate) use eigen::{Eigen, symmetric_eigen, symmetric_eigenvalues};
pub(crate) use gram::{add_column_products, add_row_products};
pub(crate) use lanes::{Eight, LANES, write_columns};
pub(crate) use leading::{Effort, Operator, leading_eigenpairs};
pub(crate) use principal::principal_axes;
pub(crate) use product::{add_product, set_product};
