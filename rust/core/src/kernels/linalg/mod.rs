//! Dense products and eigenproblems. faer does the work, on one thread, and its types stay in here.

mod eigen;
mod leading;
mod product;
mod values;

pub(crate) use eigen::{Eigen, symmetric_eigen};
pub(crate) use leading::{Effort, Operator, leading_eigenpairs};
pub(crate) use product::{add_product, set_product};
pub(crate) use values::symmetric_eigenvalues;
