//! Representatives of a chunked table. They come from a sample if it is large, and the model then
//! scores each chunk by itself.

use super::model::{ClusterAssignments, RepresentativeModel, per_table_row};
use super::options::{RepresentativeOptions, SubsetSize};
use super::select::{Representatives, of_table};
use crate::base::error::{ensure_input, ensure_option};

use crate::data::validate::validate;
use crate::kernels::neighbors::nearest_to;
use crate::kernels::rows::Sample;
use crate::prepare::validate_for;
use crate::{Context, NanPolicy, Note, NoteCode, Result, Table};

/// The sample has this many rows for each that is wanted, and no fewer than the second number.
const SAMPLED: (usize, usize) = (100, 1 << 18);

pub(super) fn select(
    table: Table,
    options: &RepresentativeOptions,
    context: &Context,
) -> Result<Representatives> {
    let most = table.most_fetched();
    if table.shape().0 <= most || options.metric.is_matrix() {
        return of_table(
            table.whole(options.nan_policy, "a matrix as the metric", context)?.0,
            options,
            context,
        );
    }
    let mut notes = Vec::new();
    let all = validate(table.allowing_chunks(), options.nan_policy, &mut notes, context)?.points;
    let size = options.size.map(|size| size.among(all.n_rows())).transpose()?;
    let wanted = size.unwrap_or(0);
    ensure_option!(
        2 * wanted <= most,
        "size",
        "is {wanted} rows, and the limit for a table of this size is {}; ask for fewer",
        most / 2
    );
    let sampled = wanted.saturating_mul(SAMPLED.0).max(SAMPLED.1).min(most);
    let sample = Sample::source(&all, sampled, options.random_state, context)?;
    let count = sample.n_rows();
    ensure_option!(
        wanted <= count,
        "size",
        "is {wanted} rows, but the table has only {count} distinct ones; ask for at most that many"
    );
    let options = RepresentativeOptions { size: size.map(SubsetSize::Rows), ..options.clone() };
    let mut found = of_table(sample.table(), &options, context)?;
    found.indices.iter_mut().for_each(|row| *row = sample.original_row(*row));
    let message = format!(
        "Chose among a random sample of {count} distinct rows of the {}; every row is then assigned.",
        all.n_rows()
    );
    notes.push(Note::new(NoteCode::Sampled, message));
    notes.append(&mut found.notes);
    let assignments = ClusterAssignments::default();
    Ok(Representatives { assignments, weights: None, stand_ins: None, notes, ..found })
}

impl RepresentativeModel {
    /// For each row of `x`, the position of the nearest of the `chosen` rows, or −1 if it is left out.
    ///
    /// ```
    /// use datapith::{Context, NanPolicy, ndarray::array, select_representatives};
    ///
    /// let (x, context) = (array![[0.0], [1.0], [2.5], [20.0], [21.0], [22.5]], Context::new());
    /// let model = select_representatives(&x, &Default::default(), &context)?.model;
    /// let slots = model.stand_ins((&array![[1.0], [21.0]]).into(), (&x).into(), NanPolicy::Raise, &context)?;
    /// assert_eq!(slots, [0, 0, 0, 1, 1, 1]);
    /// # Ok::<(), datapith::Error>(())
    /// ```
    pub fn stand_ins(
        &self,
        chosen: Table,
        x: Table,
        nan_policy: NanPolicy,
        context: &Context,
    ) -> Result<Vec<i64>> {
        let fits =
            self.is_whole() && [chosen, x].iter().all(|table| table.shape().1 == self.n_columns);
        ensure_input!(
            fits && !self.landmarks.metric.is_matrix(),
            "stand-ins need rows with the {} columns of the fit",
            self.n_columns
        );
        let metric = self.landmarks.metric.of_coordinates();
        let chosen =
            validate_for(chosen, metric, NanPolicy::Raise, &mut Vec::new(), context)?.points;
        let rows = validate_for(x, metric, nan_policy, &mut Vec::new(), context)?.points;
        let nearest = nearest_to(
            &self.landmarks.space_of(&chosen),
            &self.landmarks.space_of(&rows),
            1,
            context,
        )?;
        per_table_row(&rows, -1, |row| nearest.indices[(row, 0)] as i64)
    }
}
