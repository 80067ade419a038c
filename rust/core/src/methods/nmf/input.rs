//! The matrix to factorise, and the cells that it must not have.

use ndarray::{Array2, ArrayView2};

use crate::base::buffer;
use crate::base::error::ensure_input;
use crate::base::note::counted;
use crate::data::points::Points;
use crate::data::sparse::SparseTable;
use crate::{Context, Error, NanPolicy, Note, NoteCode, Result, Table};

/// A dense or sparse matrix whose entries must not be negative.
///
/// The factorisations take `impl Into<NonNegative>`: whatever makes a [`Table`], or a
/// [`SparseTable`].
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum NonNegative<'a> {
    /// Every cell is stored.
    Dense(Table<'a>),
    /// Cells that are not stored are zero.
    Sparse(SparseTable<'a>),
}

impl<'a> From<Table<'a>> for NonNegative<'a> {
    fn from(table: Table<'a>) -> Self {
        Self::Dense(table)
    }
}

impl<'a> From<SparseTable<'a>> for NonNegative<'a> {
    fn from(table: SparseTable<'a>) -> Self {
        Self::Sparse(table)
    }
}

impl<'a, T> From<ArrayView2<'a, T>> for NonNegative<'a>
where
    ArrayView2<'a, T>: Into<Table<'a>>,
{
    fn from(view: ArrayView2<'a, T>) -> Self {
        Self::Dense(view.into())
    }
}

impl<'a, T> From<&'a Array2<T>> for NonNegative<'a>
where
    ArrayView2<'a, T>: Into<Table<'a>>,
{
    fn from(array: &'a Array2<T>) -> Self {
        Self::Dense(array.view().into())
    }
}

impl<'a> NonNegative<'a> {
    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::Dense(table) => table.shape(),
            Self::Sparse(table) => table.shape(),
        }
    }

    /// The stored values.
    pub(super) fn stored(&self) -> Table<'a> {
        match self {
            Self::Dense(table) => *table,
            Self::Sparse(table) => table.values.into(),
        }
    }
}

/// Names the first cell that cannot be used, or a row that has no cell.
pub(super) fn check_cells(
    matrix: NonNegative,
    nan_policy: Option<NanPolicy>,
    context: &Context,
) -> Result<()> {
    let (points, mut staged) = (Points::new(matrix.stored()), Vec::<f64>::new());
    let remedy = match (matrix, nan_policy) {
        (NonNegative::Dense(_), Some(NanPolicy::Omit)) => None,
        (NonNegative::Dense(_), Some(_)) => {
            Some("fill it in, or fit the cells that are there with nan_policy=\"omit\"")
        }
        (_, Some(_)) => Some("fill it in, or pass a dense table with nan_policy=\"omit\""),
        (_, None) => Some("fill it in"),
    };
    let usable = |x: &f64| (*x >= 0.0 && x.is_finite()) || (x.is_nan() && remedy.is_none());
    for rows in points.blocks() {
        context.check()?;
        let block = points.rows(rows.clone(), &mut staged)?;
        for (row, values) in rows.zip(block.chunks_exact(points.n_columns())) {
            let Some(column) = values.iter().position(|x| !usable(x)) else {
                ensure_input!(
                    !values.iter().all(|x| x.is_nan()),
                    "row {row} is NaN in every column, so nothing tells its weights; drop it"
                );
                continue;
            };
            let (value, (row, column), label) = match matrix {
                NonNegative::Dense(_) => (values[column], (row, column), points.label(&[column])),
                NonNegative::Sparse(table) => {
                    (values[0], table.place(row), format!("column {}", table.place(row).1))
                }
            };
            if value.is_infinite() {
                return Err(Error::NonFinite { row, column, label, value });
            }
            let remedy = remedy
                .filter(|_| value.is_nan())
                .unwrap_or("the factorisation takes no negative values, so shift or clip the data");
            return Err(Error::InvalidInput(format!("row {row}, {label} is {value:?}; {remedy}")));
        }
    }
    Ok(())
}

/// Takes a sum over cells that were checked, which can be NaN only if one has been written since.
pub(super) fn check_unchanged(sum: f64) -> Result<()> {
    ensure_input!(
        !sum.is_nan(),
        "the table changed while it was being read; do not write to it during the call, or pass a copy"
    );
    Ok(())
}

/// The columns that are NaN in every row.
pub(super) fn empty_columns(table: Table, context: &Context) -> Result<Vec<usize>> {
    let (points, mut staged) = (Points::new(table), Vec::<f64>::new());
    let mut empty = buffer::collect(0..points.n_columns())?;
    for rows in points.blocks() {
        context.check()?;
        let block = points.rows(rows, &mut staged)?;
        empty.retain(|&j| block[j..].iter().step_by(points.n_columns()).all(|x| x.is_nan()));
        if empty.is_empty() {
            break;
        }
    }
    Ok(empty)
}

/// The note for a fit with missing cells. It refuses the `empty` columns.
pub(super) fn note_missing(table: Table, missing: usize, empty: &[usize]) -> Result<Note> {
    ensure_input!(
        empty.is_empty(),
        "every row is NaN in {}; drop what has no values",
        Points::new(table).label(empty)
    );
    let cells = counted(missing, "missing cell");
    Ok(Note::new(
        NoteCode::Missing,
        format!("Left {cells} out of the fit; weights times components predicts them."),
    ))
}
