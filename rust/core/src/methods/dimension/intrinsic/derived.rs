//! Columns that only restate others: a product of two, or one level of a category.

use super::columns::Columns;

/// Every three columns are tried, in a table of up to so many.
const MOST_COLUMNS: usize = 64;
/// How far a product may be off, as a share of its size, since tables are rounded.
const TOLERANCE: f64 = 0.02;
const ROWS: usize = 48;

/// The columns that are in proportion to the product of two that stay. A ratio is found this way
/// too, as its numerator. Leaving them out loses nothing, and takes a bend out of the table.
pub(super) fn products(columns: &Columns) -> Vec<usize> {
    if columns.len() > MOST_COLUMNS || columns.n_rows() < ROWS {
        return Vec::new();
    }
    let as_given = |j: usize| -> [f64; ROWS] {
        let (column, scores) = (&columns.each[j], columns.scores_of(j));
        std::array::from_fn(|row| {
            let value = column.mean + scores[row] * column.deviation - column.zero;
            if value.abs() > 1e-9 * column.deviation { value } else { 0.0 }
        })
    };
    let values = Vec::from_iter((0..columns.len()).map(as_given));
    let mut kept = Vec::from_iter((0..columns.len()).filter(|&j| !columns.each[j].is_discrete()));
    let mut found = Vec::new();
    for j in kept.clone().into_iter().rev() {
        let nonzero = Vec::from_iter((0..ROWS).filter(|&row| values[j][row] != 0.0));
        let Some(&base) = nonzero.first().filter(|_| 2 * nonzero.len() > ROWS) else { continue };
        let follows = |factor: &dyn Fn(usize) -> f64, tolerance: f64| {
            factor(base) != 0.0
                && (0..ROWS).all(|row| {
                    let (own, other) =
                        (values[j][row] * factor(base), values[j][base] * factor(row));
                    (own - other).abs() <= tolerance * own.abs()
                })
        };
        // Columns that hardly vary, or that are copies, follow a product by accident.
        let matters = |&k: &usize| k != j && !follows(&|row| values[k][row], 5.0 * TOLERANCE);
        let factors = Vec::from_iter(kept.iter().copied().filter(matters));
        // A second row rules out nearly every pair, by one product of their ratios to the first.
        let ratio = |k: usize| values[k][nonzero[1]] / values[k][base];
        let (own, ratios) = (ratio(j), Vec::from_iter(factors.iter().map(|&k| ratio(k))));
        let is_product = |(at, &a): (usize, &usize)| {
            let may_be =
                |other: &f64| (own - ratios[at] * other).abs() <= 2.0 * TOLERANCE * own.abs();
            let mut others = factors[..at].iter().zip(&ratios).filter(|(_, other)| may_be(other));
            others.any(|(&b, _)| follows(&|row| values[a][row] * values[b][row], TOLERANCE))
        };
        if factors.iter().enumerate().any(is_product) {
            kept.retain(|&k| k != j);
            found.push(j);
        }
    }
    found.reverse();
    found
}

/// The columns in runs of flags that are never set together, as one-hot codes are.
pub(super) fn indicators(columns: &Columns) -> Vec<usize> {
    /// By chance the flags of a run would meet in at least so many rows.
    const MEETINGS: f64 = 4.0;
    let (n_rows, mut found, mut start) = (columns.n_rows(), Vec::new(), 0);
    while start < columns.len() {
        let (mut is_set, mut end) = (vec![false; n_rows], start);
        let (mut covered, mut meetings) = (0.0, 0.0);
        while end < columns.len() && columns.each[end].levels == 2 {
            let flags = || columns.scores_of(end).iter().map(|&score| score > 0.0);
            if flags().zip(&is_set).any(|(flag, &other)| flag && other) {
                break;
            }
            is_set.iter_mut().zip(flags()).for_each(|(to, flag)| *to |= flag);
            let count = flags().filter(|&flag| flag).count() as f64;
            meetings += covered * count / n_rows as f64;
            (covered, end) = (covered + count, end + 1);
        }
        if meetings >= MEETINGS {
            found.extend(start..end);
        }
        start = end.max(start + 1);
    }
    found
}
