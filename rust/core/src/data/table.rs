//! The caller's table: a view of any layout and number type, with optional column names and kinds.

use ndarray::{Array2, ArrayBase, ArrayView2, Ix2, ViewRepr};

use super::chunks::Chunked;
use super::kind::Kind;
use super::sparse::SparseTable;
use super::validate::check_shape;
use crate::base::error::{Result, ensure_input};

/// Rows are samples and columns are variables.
///
/// Every function takes `impl Into<Table>`, so a view of, or a reference to, a two-dimensional
/// array of `f64`, `f32`, `i64`, `i32`, `i16`, `u16` or `u8` will do. Nothing is copied.
#[derive(Debug, Clone, Copy)]
pub struct Table<'a> {
    pub(crate) storage: Storage<'a>,
    pub(crate) names: Option<&'a [String]>,
    pub(crate) kinds: Option<&'a [Kind]>,
    pub(crate) fields: Option<&'a [usize]>,
    /// Whether missing-value codes have been dealt with.
    pub(crate) is_screened: bool,
}

/// Where a table's cells are.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Storage<'a> {
    Dense(Values<'a>),
    /// A matrix whose structure has been checked.
    Sparse(SparseTable<'a>),
    /// In other processes, where only a [`Pass`](super::chunks::Pass) reaches them.
    Chunked(&'a Chunked<'a>),
}

macro_rules! values {
    ($($variant:ident($type:ty)),+) => {
        /// An enum rather than a type parameter, so that each method is compiled once.
        #[derive(Debug, Clone, Copy)]
        pub enum Values<'a> {
            // `ArrayView2` spelled out: its defaulted last parameter would make `'a` invariant.
            $($variant(ArrayBase<ViewRepr<&'a $type>, Ix2, $type>)),+
        }

        $(
            impl<'a> From<ArrayView2<'a, $type>> for Table<'a> {
                fn from(view: ArrayView2<'a, $type>) -> Self {
                    Self::new(Storage::Dense(Values::$variant(view)))
                }
            }

            impl<'a> From<&'a Array2<$type>> for Table<'a> {
                fn from(array: &'a Array2<$type>) -> Self {
                    array.view().into()
                }
            }

            impl Number for $type {
                #[inline(always)]
                fn as_f64(self) -> f64 {
                    self as f64
                }
            }
        )+
    };
}

values!(F64(f64), F32(f32), I64(i64), I32(i32), I16(i16), U16(u16), U8(u8));

pub(crate) trait Number: Copy {
    fn as_f64(self) -> f64;
}

/// Evaluates an expression on the view, whatever its number type.
macro_rules! with_view {
    ($values:expr, $view:ident => $body:expr) => {{
        use $crate::data::table::Values;
        match $values {
            Values::F64($view) => $body,
            Values::F32($view) => $body,
            Values::I64($view) => $body,
            Values::I32($view) => $body,
            Values::I16($view) => $body,
            Values::U16($view) => $body,
            Values::U8($view) => $body,
        }
    }};
}

pub(crate) use with_view;

impl<'a> Values<'a> {
    /// Wraps a view of any of the number types.
    pub(crate) fn of<T>(view: ArrayView2<'a, T>) -> Self
    where
        ArrayView2<'a, T>: Into<Table<'a>>,
    {
        view.into().dense().expect("a view is dense")
    }

    pub(crate) fn shape(&self) -> (usize, usize) {
        with_view!(self, view => view.dim())
    }
}

impl<'a> From<Values<'a>> for Table<'a> {
    fn from(values: Values<'a>) -> Self {
        Self::new(Storage::Dense(values))
    }
}

impl<'a> Table<'a> {
    pub(crate) fn new(storage: Storage<'a>) -> Self {
        Self { storage, names: None, kinds: None, fields: None, is_screened: false }
    }

    /// The same columns, with the cells of another table.
    pub(crate) fn with_cells(self, other: impl Into<Self>) -> Self {
        Self { storage: other.into().storage, ..self }
    }

    pub(crate) fn dense(&self) -> Option<Values<'a>> {
        if let Storage::Dense(values) = self.storage { Some(values) } else { None }
    }

    pub(crate) fn entries(&self) -> Option<&SparseTable<'a>> {
        if let Storage::Sparse(entries) = &self.storage { Some(entries) } else { None }
    }

    pub(crate) fn chunks(&self) -> Option<&'a Chunked<'a>> {
        if let Storage::Chunked(chunked) = self.storage { Some(chunked) } else { None }
    }

    /// Makes errors and notes call columns by these names rather than by position.
    pub fn with_names(self, names: &'a [String]) -> Self {
        Self { names: Some(names), ..self }
    }

    /// Says what each column holds. Without it, all are numbers.
    ///
    /// `summarize`, `intrinsic_dimension`, `select_features` and `select_representatives` heed the
    /// kinds. The other functions take every column for numbers.
    pub fn with_kinds(self, kinds: &'a [Kind]) -> Self {
        Self { kinds: Some(kinds), ..self }
    }

    /// Says which field of the caller's records each column came from. Adjacent columns of one field
    /// are a vector: its numbers share a unit, and are chosen or dropped together.
    pub fn with_fields(self, fields: &'a [usize]) -> Self {
        Self { fields: Some(fields), ..self }
    }

    /// Says that missing-value codes have been dealt with, so that no function points them out.
    pub fn screened(self) -> Self {
        Self { is_screened: true, ..self }
    }

    /// What a column holds.
    pub fn kind(&self, column: usize) -> Kind {
        self.kinds.and_then(|kinds| kinds.get(column)).copied().unwrap_or_default()
    }

    /// The field that a column came from. By default each column is a field.
    pub fn field(&self, column: usize) -> usize {
        self.fields.and_then(|fields| fields.get(column)).copied().unwrap_or(column)
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        match &self.storage {
            Storage::Dense(values) => values.shape(),
            Storage::Sparse(entries) => entries.shape(),
            Storage::Chunked(chunked) => (chunked.n_rows(), chunked.layout().0),
        }
    }

    /// Whether the values are `f32`.
    pub fn is_f32(&self) -> bool {
        match &self.storage {
            Storage::Dense(values) | Storage::Sparse(SparseTable { values, .. }) => {
                matches!(values, Values::F32(_))
            }
            Storage::Chunked(chunked) => chunked.layout().1,
        }
    }

    /// Fails as any method would if the table is empty, or has too many rows or columns.
    ///
    /// ```
    /// let empty = datapith::ndarray::Array2::<f64>::zeros((0, 3));
    /// assert!(datapith::Table::from(&empty).check_shape().is_err());
    /// ```
    pub fn check_shape(&self) -> Result<()> {
        check_shape(self.shape())
    }

    /// Fails unless any row can be read, here and now.
    pub(crate) fn check_readable(&self) -> Result<()> {
        ensure_input!(
            self.chunks().is_none(),
            "this method needs all rows in one process, but the table is in chunks; pass them as an array, which may be memory-mapped"
        );
        self.check_columns()
    }

    /// Fails unless the kinds and the fields, if any, are one for each column.
    pub(crate) fn check_columns(&self) -> Result<()> {
        let width = self.shape().1;
        let lengths =
            [("kinds", self.kinds.map(<[_]>::len)), ("fields", self.fields.map(<[_]>::len))];
        for (name, given) in lengths {
            let given = given.unwrap_or(width);
            ensure_input!(
                given == width,
                "the table has {width} columns but {given} {name}; give one for each column"
            );
        }
        Ok(())
    }

    /// The column's quoted name, or else its position.
    pub(crate) fn column_name(&self, column: usize) -> String {
        match self.names.and_then(|names| names.get(column)) {
            Some(name) => format!("{name:?}"),
            None => column.to_string(),
        }
    }
}
