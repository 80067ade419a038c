//! A map of a table's rows.

use ndarray::Array2;

use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::kernels::graph::plane_layout;
use crate::kernels::rows::Sample;
use crate::{Context, NanPolicy, RepresentativeModel, Result, Table};

/// As many dots as a small picture can show, and the most that may be marked besides.
const SAMPLED_ROWS: usize = 1000;
const MOST_MARKED: usize = 1000;

/// The result of [`map_rows`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RowLayout {
    /// The positions of the rows on the map: the marked ones in their order, and then a sample.
    pub rows: Vec<usize>,
    /// Two coordinates for each. Only nearness has a meaning: the axes have none.
    pub places: Array2<f64>,
}

/// Lays out the `marked` rows and up to 1,000 other distinct ones, so that similar rows lie together.
///
/// Rows are similar as the `model` of a choice of rows has it, whatever their kinds and gaps. The
/// layout is t-SNE (van der Maaten and Hinton, 2008) from an Isomap start, so a curved sheet is
/// unrolled and separate kinds of row become islands.
///
/// ```
/// use datapith::{Context, map_rows, ndarray::Array2, select_representatives};
///
/// let x = Array2::from_shape_fn((60, 3), |(i, j)| (i / 30 * 50) as f64 + ((i * 3 + j) as f64).sin());
/// let model = select_representatives(&x, &Default::default(), &Context::new())?.model;
/// let map = map_rows(&x, &model, &[7], &Context::new())?;
/// assert_eq!((map.rows[0], map.places.dim()), (7, (60, 2)));
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn map_rows<'a>(
    x: impl Into<Table<'a>>,
    model: &RepresentativeModel,
    marked: &[usize],
    context: &Context,
) -> Result<RowLayout> {
    let all = model.new_rows(x.into(), NanPolicy::Use, context)?;
    ensure_option!(
        marked.len() <= MOST_MARKED && marked.iter().all(|&row| row < all.n_rows()),
        "marked",
        "must be at most {MOST_MARKED} positions among the {} rows",
        all.n_rows()
    );
    let sample = Sample::draw(&all.points, SAMPLED_ROWS, 0, context)?.rows()?;
    let others = sample.into_iter().filter(|row| !marked.contains(row));
    let rows = buffer::collect(marked.iter().copied().chain(others))?;
    let places = plane_layout(&all.select(rows.iter().copied())?.to_array(context)?, context)?;
    Ok(RowLayout { rows, places })
}
