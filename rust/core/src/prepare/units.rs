//! Whether columns are in unlike units, and the spreads that bring them into like ones.

use crate::base::note::rounded;
use crate::data::validate::Validated;
use crate::kernels::rows::ColumnSurvey;
use crate::{Note, NoteCode};

/// Whether to bring the columns to one spread before measuring distances.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Standardize {
    /// Only where the spreads show unlike units. Pixels and embeddings are left as they are.
    #[default]
    Auto,
    /// Every column.
    Always,
    /// None: the columns are true coordinates.
    Never,
}

/// Spreads further apart than this show unlike units.
const UNLIKE: f64 = 5.0;
/// A table of one kind of measurement has this many columns or more, and `BULK_SHARE` of their
/// spreads are within `BULK_BAND` of the median.
const BULK_COLUMNS: usize = 16;
const BULK_SHARE: f64 = 0.8;
const BULK_BAND: f64 = 3.0;
/// In such a table, a spread outside this range of the median's is in other units. A column that
/// is too large does more harm than one that is too small.
const BULK_RANGE: std::ops::Range<f64> = 1.0 / 30.0..10.0;
/// Neural embeddings have a few outputs that never fire. They are no columns in small units.
const EMBEDDING_COLUMNS: usize = 64;
const DEAD_OUTPUT: f64 = 1e-5;

/// What to divide each column by.
pub(super) struct Divisors {
    pub each: Vec<f64>,
    /// The divisor of the columns that keep their units, if any do.
    pub common: Option<f64>,
}

pub(super) fn divisors(
    data: &Validated,
    columns: &[ColumnSurvey],
    standardize: Standardize,
    notes: &mut Vec<Note>,
) -> Divisors {
    let points = &data.points;
    let spreads: Vec<f64> = columns.iter().map(|column| column.spread).collect();
    let mut order: Vec<usize> = (0..spreads.len()).collect();
    order.sort_unstable_by(|&a, &b| spreads[a].total_cmp(&spreads[b]).then(a.cmp(&b)));
    let (least, most) = (order[0], order[order.len() - 1]);
    let middle = columns[order[order.len() / 2]];
    let alike = spreads[most] / spreads[least] <= UNLIKE;
    if standardize == Standardize::Always {
        return Divisors { each: spreads, common: None };
    }
    if standardize == Standardize::Never || alike {
        return Divisors { each: vec![spreads[most]; spreads.len()], common: Some(spreads[most]) };
    }

    let in_band =
        |spread: &&f64| (1.0 / BULK_BAND..=BULK_BAND).contains(&(*spread / middle.spread));
    let bulk_share = spreads.iter().filter(in_band).count() as f64 / spreads.len() as f64;
    if spreads.len() < BULK_COLUMNS || bulk_share < BULK_SHARE {
        let message = format!(
            "Brought all columns to one spread, since {} spans {} and {} spans {}, which \
             suggests unlike units; pass standardize=False if they are true coordinates.",
            points.label(&[most]),
            rounded(spreads[most]),
            points.label(&[least]),
            rounded(spreads[least])
        );
        notes.push(Note::new(NoteCode::Standardized, message));
        return Divisors { each: spreads, common: None };
    }

    let is_odd = |&j: &usize| {
        let ratio = spreads[j] / middle.spread;
        let dead = spreads.len() >= EMBEDDING_COLUMNS && ratio < DEAD_OUTPUT;
        // A pixel that is hardly ever lit still moves in the steps of the others.
        let dim = ratio < 1.0 && middle.step > 0.0 && spreads[j] >= middle.step && {
            let steps = spreads[j] / middle.step;
            (steps - steps.round()).abs() < 1e-3
        };
        !(BULK_RANGE.contains(&ratio) || dead || dim)
    };
    let odd: Vec<usize> = (0..spreads.len()).filter(is_odd).collect();
    let mut each = vec![middle.spread; spreads.len()];
    for &j in &odd {
        // Pixels share their range, while the spread of a dim one is a small part of it.
        let range = data.bounds.high[j] - data.bounds.low[j];
        let is_pixel = middle.step > 0.0 && range <= spreads[j] / BULK_RANGE.start;
        each[j] = if is_pixel { range } else { spreads[j] };
    }
    if !odd.is_empty() {
        let message = format!(
            "Brought {} to the spread of the others, from which it was far enough to suggest unlike \
             units; pass standardize=False if the columns are true coordinates.",
            points.label(&odd)
        );
        notes.push(Note::new(NoteCode::Standardized, message));
    }
    Divisors { each, common: Some(middle.spread) }
}
