//! From a caller's table to the rows that a method works on.

mod check;
mod dates;
mod distinct;
mod encoding;
mod fill;
mod findings;
mod mapped;
mod marginal;
mod names;
mod near_copies;
mod options;
mod projection;
mod quantities;
mod repeats;
mod rows;
mod screen;
mod time;
mod units;
mod window;

pub(crate) use check::{refuse_theiler, validate_as_given, validate_for, validate_queries};
pub(crate) use dates::{DatePart, date_parts};
pub(crate) use distinct::DistinctRows;
pub(crate) use encoding::Encoding;
pub(crate) use findings::{Dither, Findings, Outliers, Repeats, Sampled};
pub(crate) use mapped::{MappedRows, RowMap};
pub(crate) use marginal::Marginal;
pub use options::DistanceOptions;
pub(crate) use quantities::{FEWEST_ITEMS, Quantities};
pub(crate) use rows::{Preparation, Prepared, prepare, prepare_on, prepare_validated};
pub use screen::{ScreenOptions, Screening, screen};
pub(crate) use time::RowOrder;
pub use units::Standardize;
pub(crate) use window::{checked_bounds, keep_rows, rows_inside, rows_where};
