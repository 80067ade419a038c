//! The choice from a table that is too large to bring into one process. It is made on a sample, and
//! the model then places each chunk's rows by itself.

use super::model::ClusterAssignments;
use super::options::{RepresentativeOptions, SubsetSize};
use super::select::{Representatives, of_table};
use super::traits::TraitTarget;
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::data::points::Points;
use crate::data::validate::validate_mixed;
use crate::kernels::rows::{PrioritySample, sample_key};
use crate::methods::fuzzy::relative_weights;
use crate::{Context, Note, NoteCode, Result, Table};

/// The sample has this many rows for each that is wanted, and no fewer than the second number.
const SAMPLED: (usize, usize) = (100, 1 << 18);

pub(super) fn of_sample(
    table: Table,
    options: &RepresentativeOptions,
    context: &Context,
) -> Result<Representatives> {
    let most = table.most_fetched();
    let n_rows =
        validate_mixed(table, options.nan_policy, &mut Vec::new(), context)?.points.n_rows();
    let wanted = options.size.as_ref().map_or(Ok(0), |size| size.among(n_rows, false))?;
    ensure_option!(
        2 * wanted <= most,
        "size",
        "is {wanted} rows, and the limit for a table of this size is {}; ask for fewer",
        most / 2
    );
    let (all, count) =
        (Points::new(table), wanted.saturating_mul(SAMPLED.0).max(SAMPLED.1).min(most));
    let (rows, weights) = draw(&all, count, options, context)?;
    let place = |row: &usize| rows.partition_point(|other| other < row);
    let own = RepresentativeOptions {
        size: match options.size {
            Some(SubsetSize::Fraction(_)) => Some(SubsetSize::Rows(wanted)),
            ref size => size.clone(),
        },
        keep: buffer::collect(options.keep.iter().map(place))?,
        stratify: options.stratify.as_deref().map(|codes| at(codes, &rows)).transpose()?,
        sample_weight: options.size.is_some().then_some(weights),
        target: match &options.target {
            Some(target) => Some(TraitTarget { values: at(&target.values, &rows)?, ..*target }),
            None => None,
        },
        ..*options
    };
    let sample = all.take_rows(buffer::collect(rows.iter().copied())?, context)?;
    let mut found = of_table(sample.table(), &own, context)?;
    found.indices.iter_mut().for_each(|row| *row = rows[*row]);
    let message = format!(
        "Chose among a random sample of {} of the {} rows, which the traits and the other notes \
         describe; every row is then assigned.",
        rows.len(),
        all.n_rows()
    );
    found.notes.insert(0, Note::new(NoteCode::Sampled, message));
    let assignments = ClusterAssignments::default();
    Ok(Representatives { assignments, weights: None, stand_ins: None, ..found })
}

fn at<T: Copy>(values: &[T], rows: &[usize]) -> Result<Vec<T>> {
    buffer::collect(rows.iter().map(|&row| values[row]))
}

/// About `count` rows and the kept ones, in ascending order, and the weight that each stands for.
fn draw(
    all: &Points,
    count: usize,
    options: &RepresentativeOptions,
    context: &Context,
) -> Result<(Vec<usize>, Vec<f64>)> {
    let (n_rows, key) = (all.n_rows(), |row: usize| sample_key(row as u64, options.random_state));
    let given = |row: usize| options.sample_weight.as_ref().map_or(1.0, |weights| weights[row]);
    let mut drawn = if options.stratify.is_none() && options.sample_weight.is_none() {
        // One row from each of many equal runs takes no memory for the rows that are passed over.
        let start = |run: usize| (run as u128 * n_rows as u128 / count as u128) as usize;
        let row = |run: usize| start(run) + key(run) as usize % (start(run + 1) - start(run));
        buffer::collect((0..count).map(|run| (row(run), n_rows as f64 / count as f64)))?
    } else {
        let weights =
            options.sample_weight.as_ref().map(|own| relative_weights(own, all)).transpose()?;
        let weight = |row: usize| weights.as_ref().map_or(1.0, |weights| weights.0[row]);
        let code = |row: usize| options.stratify.as_ref().map_or(0, |codes| codes[row]);
        let mut totals = buffer::zeros::<f64>((0..n_rows).map(code).max().unwrap_or(0) + 1)?;
        (0..n_rows).for_each(|row| totals[code(row)] += weight(row));
        // Half of the sample is shared equally by the strata, so that none is missed.
        let even = totals.iter().sum::<f64>() / totals.len() as f64;
        let importance =
            |row: usize| weight(row) * (1.0 + even / totals[code(row)].max(f64::EPSILON));
        let sample =
            PrioritySample::draw(n_rows, count, |row| (key(row), importance(row)), context)?;
        let rows = sample.ascending().filter(|&row| weight(row) > 0.0);
        buffer::collect(rows.map(|row| (row, given(row) / sample.chance(importance(row)))))?
    };
    buffer::reserve(&mut drawn, options.keep.len())?;
    drawn.extend(options.keep.iter().map(|&row| (row, given(row))));
    drawn.sort_by_key(|own| own.0);
    drawn.dedup_by_key(|own| own.0);
    Ok((
        buffer::collect(drawn.iter().map(|own| own.0))?,
        buffer::collect(drawn.iter().map(|own| own.1))?,
    ))
}
