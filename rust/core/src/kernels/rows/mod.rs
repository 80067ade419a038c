//! Repeated rows, samples, and what a sample tells about each column.

mod distinct;
mod draw;
mod hash;
mod sample;
mod survey;

pub(crate) use distinct::{Copies, duplicates_note};
pub(crate) use draw::Draw;
pub(crate) use hash::row_hashes;
pub(crate) use sample::{Sample, sample_key};
pub(crate) use survey::{ColumnSurvey, sort_key, survey_columns};
