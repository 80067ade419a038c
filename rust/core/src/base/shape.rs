//! The check on a table's size, for callers that do work of their own before a method's.

use super::validate::check_shape;
use crate::{Result, Table};

impl Table<'_> {
    /// Fails as any method would if the table is empty, or has too many rows or columns.
    ///
    /// ```
    /// let empty = datapith::ndarray::Array2::<f64>::zeros((0, 3));
    /// assert!(datapith::Table::from(&empty).check_shape().is_err());
    /// ```
    pub fn check_shape(&self) -> Result<()> {
        check_shape(self.shape())
    }
}
