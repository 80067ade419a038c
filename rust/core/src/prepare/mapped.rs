//! The map from a table's rows to coordinates, in a form that can be kept and applied to new rows.

use std::sync::Arc;

use ndarray::Array2;

use super::projection::Projection;
use super::{Encoding, Findings, Preparation, Standardize, prepare, prepare_validated};
use crate::base::buffer;
use crate::base::error::{ensure_input, ensure_option};
use crate::base::note::counted;
use crate::data::chunks::{garbled, wire, wire_as};
use crate::data::points::Points;
use crate::data::validate::{Validated, validate_cells, validate_mixed};
use crate::kernels::geometry::{ColumnScaling, Metric, Space, euclidean};
use crate::kernels::rows::Sample;
use crate::{Context, NanPolicy, Result, Table};

/// How rows become coordinates, between which distances are Euclidean.
#[derive(Debug, Clone)]
pub(crate) struct RowMap {
    /// The width of the table that was fitted, and those of its columns that were read.
    n_columns: usize,
    columns: Vec<usize>,
    form: Form,
}

#[derive(Debug, Clone)]
enum Form {
    /// Complete numbers. Those of a large sparse table are then projected.
    Scaled { scaling: Arc<ColumnScaling>, metric: Metric, projection: Option<Projection> },
    /// Rows with categories, dates or gaps. Numbers that share a unit keep it, and then their
    /// distance is Euclid's, as it would be without the gaps.
    Encoded { encoding: Encoding, is_gower: bool },
}

wire!(RowMap { n_columns, columns, form });
wire_as!(
    Form => (Option<(ColumnScaling, (Metric, Option<Projection>))>, Option<(Encoding, bool)>),
    |form| match form {
        Form::Scaled { scaling, metric, projection } => {
            (Some((ColumnScaling::clone(scaling), (*metric, projection.clone()))), None)
        }
        Form::Encoded { encoding, is_gower } => (None, Some((encoding.clone(), *is_gower))),
    },
    |(scaled, encoded)| match scaled {
        Some((scaling, (metric, projection))) => {
            Ok(Self::Scaled { scaling: scaling.into(), metric, projection })
        }
        None => encoded.map(|(encoding, is_gower)| Self::Encoded { encoding, is_gower }).ok_or_else(garbled),
    }
);

/// Rows with their map. Coordinates are made for as many of them at a time as the caller selects.
#[derive(Debug, Clone)]
pub(crate) struct MappedRows<'a> {
    pub points: Points<'a>,
    pub map: Arc<RowMap>,
    has_gaps: bool,
}

/// Coordinates that are made as they are read, or else are held.
pub(crate) enum Coordinates<'a> {
    Lazy(Box<Space<'a>>),
    Held(Array2<f32>),
}

impl Coordinates<'_> {
    pub fn space(&self) -> Space<'_> {
        match self {
            Self::Lazy(space) => Space::clone(space),
            Self::Held(values) => euclidean(values),
        }
    }
}

impl<'a> MappedRows<'a> {
    /// Validates a table of any kinds and fits its map. Also gives the validated cells.
    pub fn fit(
        table: Table<'a>,
        options: &Preparation,
        context: &Context,
    ) -> Result<(Self, Validated<'a>, Findings)> {
        let (mut findings, metric) = (Findings::default(), options.metric);
        let nan_policy = policy_for(options.nan_policy, metric.is_angular());
        let data = validate_mixed(table, nan_policy, &mut findings.notes, context)?;
        let points = &data.points;
        if metric.is_angular() {
            ensure_option!(
                !points.is_mixed(),
                "metric",
                "cannot be {:?} for a table with categories or dates; pass its numbers alone",
                metric.name()
            );
            metric.check_rows(points, context)?;
        }
        if Encoding::is_needed(&data) {
            ensure_input!(
                !points.is_sparse(),
                "a sparse table cannot have gaps or categories here; fill in its NaN, or leave out \
                 their rows with nan_policy=\"omit\""
            );
            // The encoding gives constant columns no coordinates, so only the note is wanted.
            data.clone().without_constant_columns(&mut findings.notes);
            let is_gower = points.is_mixed() || !keeps_units(points, options, context)?;
            let standardize = if is_gower { options.standardize } else { Standardize::Never };
            let form =
                Form::Encoded { encoding: Encoding::fit(&data, standardize, context)?, is_gower };
            let map = RowMap::new(points, form)?.into();
            let rows = Self { points: points.clone(), map, has_gaps: !data.bounds.finite };
            return Ok((rows, data, findings));
        }
        let (prepared, mut findings, _) =
            prepare_validated(data.clone(), findings, options, usize::MAX, context)?;
        let mut projection = None;
        if Projection::is_needed(&prepared.space) {
            let (fitted, note) = Projection::fit(&prepared.space, context)?;
            projection = Some(fitted);
            findings.notes.push(note);
        }
        Ok((Self::scaled(&prepared.space, points, projection)?, data, findings))
    }

    /// The rows of a space that was made from the `validated` points.
    pub fn of_space(space: &Space<'a>, validated: &Points) -> Result<Self> {
        Self::scaled(space, validated, None)
    }

    fn scaled(
        space: &Space<'a>,
        validated: &Points,
        projection: Option<Projection>,
    ) -> Result<Self> {
        let (scaling, metric) = (space.scaling().clone().into(), space.metric());
        let map = RowMap::new(validated, Form::Scaled { scaling, metric, projection })?.into();
        Ok(Self { points: space.points().clone(), map, has_gaps: false })
    }

    /// New rows under the `map` of a fit. `remedy` says what to pass if the columns are not the fit's.
    pub fn of_new_rows(
        table: Table<'a>,
        (map, remedy): (&Arc<RowMap>, &str),
        nan_policy: NanPolicy,
        context: &Context,
    ) -> Result<Self> {
        ensure_input!(
            table.shape().1 == map.n_columns,
            "the new rows have {}, but the fit had {}; {remedy}",
            counted(table.shape().1, "column"),
            map.n_columns
        );
        let metric = match map.form {
            Form::Scaled { metric, .. } => metric,
            Form::Encoded { .. } => Metric::Euclidean,
        };
        let (points, nan_policy) =
            (Points::new(table), policy_for(nan_policy, metric.is_angular()));
        let data =
            validate_cells(only(points, &map.columns), nan_policy, &mut Vec::new(), context)?;
        metric.check_rows(&data.points, context)?;
        let points = match &map.form {
            Form::Scaled { scaling, .. } => only(data.points, &scaling.columns),
            Form::Encoded { .. } => data.points,
        };
        Ok(Self { points, map: map.clone(), has_gaps: !data.bounds.finite })
    }

    pub fn n_rows(&self) -> usize {
        self.points.n_rows()
    }

    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Result<Self> {
        Ok(Self { points: self.points.select_rows(buffer::collect(rows)?), ..self.clone() })
    }

    /// Whether coordinates take no memory.
    pub fn is_lazy(&self) -> bool {
        !self.has_gaps && matches!(self.map.form, Form::Scaled { projection: None, .. })
    }

    /// Whether the square of a distance stands for Gower's distance.
    pub fn is_gower(&self) -> bool {
        matches!(self.map.form, Form::Encoded { is_gower: true, .. })
    }

    pub fn coordinates(&self, context: &Context) -> Result<Coordinates<'a>> {
        let (scaling, metric, projection) = match &self.map.form {
            Form::Scaled { scaling, metric, projection } => (scaling.clone(), *metric, projection),
            Form::Encoded { encoding, .. } => {
                return encoding.apply(&self.points, context).map(Coordinates::Held);
            }
        };
        let space = Space::new(self.points.clone(), scaling, metric);
        if let Some(projection) = projection {
            return projection.apply(&space, context).map(Coordinates::Held);
        }
        if !self.has_gaps {
            return Ok(Coordinates::Lazy(space.into()));
        }
        // The fit had no gaps. One in a new row takes its column's median, which is the origin.
        let mut values = space.to_array::<f32>(context)?;
        values.mapv_inplace(|x| if x.is_nan() { 0.0 } else { x });
        Ok(Coordinates::Held(values))
    }

    /// A row-major copy of the coordinates.
    pub fn to_array(&self, context: &Context) -> Result<Array2<f64>> {
        self.coordinates(context)?.space().to_array(context)
    }
}

impl RowMap {
    fn new(validated: &Points, form: Form) -> Result<Self> {
        let columns = (0..validated.n_columns()).map(|j| validated.original_column(j));
        Ok(Self {
            n_columns: validated.table().shape().1,
            columns: buffer::collect(columns)?,
            form,
        })
    }
}

/// Whether numbers with gaps would be taken as given if they had none. In a sample of them, each gap
/// takes the value of the row before, which leaves the columns' spreads as they are.
fn keeps_units(points: &Points, options: &Preparation, context: &Context) -> Result<bool> {
    let size = ((1 << 17) / points.n_columns()).clamp(256, 4096);
    let mut sample = Sample::take(points, size, 0, context)?.0.to_array::<f64>(context)?;
    for mut column in sample.columns_mut() {
        let mut last = column.iter().copied().find(|x| !x.is_nan()).unwrap_or(0.0);
        for x in &mut column {
            last = if x.is_nan() { last } else { *x };
            *x = last;
        }
    }
    let space = prepare(Table::from(&sample).screened(), options, context)?.0.space;
    Ok(space.scaling().factors.windows(2).all(|pair| pair[0] == pair[1]))
}

/// An angle needs whole rows.
fn policy_for(wanted: NanPolicy, is_angular: bool) -> NanPolicy {
    if is_angular && wanted == NanPolicy::Use { NanPolicy::Raise } else { wanted }
}

/// The points in those of the table's `columns`, which ascend and are among theirs.
fn only<'a>(points: Points<'a>, columns: &[usize]) -> Points<'a> {
    if columns.len() == points.n_columns() {
        return points;
    }
    let is_wanted = |&j: &usize| columns.binary_search(&points.original_column(j)).is_ok();
    points.select_columns((0..points.n_columns()).filter(is_wanted).collect())
}
