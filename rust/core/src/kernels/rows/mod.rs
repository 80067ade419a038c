//! Repeated rows, samples, and what a sample tells about each column.

mod distinct;
mod draw;
mod grouped;
mod hash;
mod picks;
mod priority;
mod sample;
mod sort;
mod survey;

pub(crate) use distinct::Copies;
pub(crate) use draw::Draw;
pub(crate) use grouped::Grouped;
pub(crate) use hash::row_hashes;
pub(crate) use priority::PrioritySample;
pub(crate) use sample::{Sample, sample_key};
pub(crate) use sort::{exchange, sort_down, sort_floats, sort_key, sorted_rows, sorting_room};
pub(crate) use survey::{ColumnSurvey, FEWEST_MEASURED_LEVELS, survey_columns, survey_moments};
