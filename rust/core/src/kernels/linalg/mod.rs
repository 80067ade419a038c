//! Dense products and eigenproblems, on one thread. faer does the large ones, and its types stay in here.

mod batch;
mod correlation;
mod eigen;
mod gram;
mod lanes;
mod leading;
mod principal;
mod product;
mod values;

pub(crate) use batch::{batch_eigenvalues, triangle};
pub(crate) use correlation::{Precision, correlations, interleaved_groups, standardize, sum_of};
pub(crate) use eigen::{Eigen, symmetric_eigen};
pub(crate) use gram::{add_column_products, add_row_products};
pub(crate) use lanes::{Eight, LANES, write_columns};
pub(crate) use leading::{Effort, Operator, eigenpairs_above, leading_eigenpairs};
pub(crate) use principal::principal_axes;
pub(crate) use product::{add_product, set_product};
pub(crate) use values::symmetric_eigenvalues;
