//! The ways to ask for nearest neighbours, and the choice of a method for each.

use ndarray::Array2;

use super::plan::{self, Method};
use super::postings::Postings;
use super::queries::{Demand, Origin, Queries};
use super::repeats::Thinned;
use super::tiles::{self, Tiles};
use super::tree::Tree;
use super::{scan, strips};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::kernels::geometry::Space;
use crate::{Context, Result};

/// A row for each query, from the nearest neighbour outwards. Ties go to the lower position.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Nearest {
    /// In the space's coordinates: see [`Space::unit`].
    pub distances: Array2<f64>,
    /// Positions in the space that was searched.
    pub indices: Array2<usize>,
}

impl Nearest {
    pub fn new(n_queries: usize, k: usize) -> Result<Self> {
        Ok(Self {
            distances: buffer::matrix(n_queries, k)?,
            indices: buffer::matrix(n_queries, k)?,
        })
    }

    pub fn k(&self) -> usize {
        self.distances.ncols()
    }

    /// One query's distances and neighbours.
    pub fn list(&self, query: usize) -> (&[f64], &[usize]) {
        let places = query * self.k()..(query + 1) * self.k();
        let distances = &self.distances.as_slice().unwrap_or_default()[places.clone()];
        (distances, &self.indices.as_slice().unwrap_or_default()[places])
    }

    /// The lists of `step` queries at a time.
    pub(super) fn chunks_mut(
        &mut self,
        step: usize,
    ) -> impl ExactSizeIterator<Item = (&mut [f64], &mut [usize])> + Send {
        let step = step * self.k();
        let distances = self.distances.as_slice_mut().unwrap_or_default().chunks_mut(step);
        distances.zip(self.indices.as_slice_mut().unwrap_or_default().chunks_mut(step))
    }
}

/// How many neighbours every row is sure to have outside its Theiler window.
pub(crate) fn most_neighbors(n_rows: usize, theiler: usize) -> usize {
    n_rows.saturating_sub(theiler.saturating_mul(2).saturating_add(1))
}

/// The `k` nearest other rows of every row. Rows whose places in the caller's table differ by at
/// most `theiler` are not neighbours.
pub(crate) fn nearest_of_all(
    space: &Space,
    k: usize,
    theiler: usize,
    context: &Context,
) -> Result<Nearest> {
    search(space, &Queries { space, origin: Origin::AllRows, theiler }, k, context)
}

/// The `k` nearest other rows of each of the `chosen` rows, outside its Theiler window. For a few
/// of them a large table is streamed, not copied.
pub(crate) fn nearest_of_rows(
    space: &Space,
    chosen: &[usize],
    k: usize,
    theiler: usize,
    context: &Context,
) -> Result<Nearest> {
    if chosen.iter().copied().eq(0..space.n_rows()) {
        return nearest_of_all(space, k, theiler, context);
    }
    let asking = space.as_queries(buffer::collect(chosen.iter().copied())?);
    search(space, &Queries { space: &asking, origin: Origin::Rows(chosen), theiler }, k, context)
}

/// The `k` nearest rows to each of `queries`, which has the same coordinates and metric.
pub(crate) fn nearest_to(
    space: &Space,
    queries: &Space,
    k: usize,
    context: &Context,
) -> Result<Nearest> {
    search(space, &Queries { space: queries, origin: Origin::Elsewhere, theiler: 0 }, k, context)
}

/// Rows made ready for many queries. It holds a copy of them, so it suits landmarks.
pub(crate) struct Index<'a> {
    space: Space<'a>,
    built: Built,
}

enum Built {
    Nothing,
    Strips,
    Tree(Tree),
    Tiles(Tiles),
    Postings(Postings),
}

impl<'a> Index<'a> {
    pub fn new(space: &Space<'a>, context: &Context) -> Result<Self> {
        const TYPICAL: Demand = Demand {
            n_queries: Some(u32::MAX as usize),
            are_rows: false,
            k: 8,
            with_passed_over: 8,
        };
        Self::with_method(space, plan::for_index(space, TYPICAL, context)?, TYPICAL, context)
    }

    fn with_method(
        space: &Space<'a>,
        method: Method,
        demand: Demand,
        context: &Context,
    ) -> Result<Self> {
        let built = match method {
            Method::Scan => Built::Nothing,
            Method::Postings => Built::Postings(Postings::new(space, context)?),
            Method::Strips => Built::Strips,
            Method::Tree => Built::Tree(Tree::new(space, context)?),
            Method::Tiles => Built::Tiles(Tiles::new(space, demand, context)?),
        };
        Ok(Self { space: space.clone(), built })
    }

    /// The `k` nearest rows to each of `queries`. To work block by block, call it from each worker
    /// with `queries.as_queries(block)` and `context.on_one_thread()`.
    pub fn nearest_to(&self, queries: &Space, k: usize, context: &Context) -> Result<Nearest> {
        let queries = Queries { space: queries, origin: Origin::Elsewhere, theiler: 0 };
        check_count(&self.space, &queries, k)?;
        self.search(&queries, k, context)
    }

    fn search(&self, queries: &Queries, k: usize, context: &Context) -> Result<Nearest> {
        let (space, mut found) = (&self.space, Nearest::new(queries.len(), k)?);
        match &self.built {
            _ if queries.len() == 0 => {}
            Built::Postings(postings) => postings.search(space, queries, &mut found, context)?,
            Built::Strips => strips::search(space, queries, &mut found, context)?,
            Built::Tree(tree) => tree.search(space, queries, &mut found, context)?,
            Built::Tiles(tiles) => tiles.search(space, queries, &mut found, context)?,
            Built::Nothing if space.metric().is_matrix() => {
                scan::search_matrix(space, queries, &mut found, context)?;
            }
            Built::Nothing => scan::search(space, queries, &mut found, context)?,
        }
        Ok(found)
    }
}

fn check_count(space: &Space, queries: &Queries, k: usize) -> Result<()> {
    let n_rows = space.n_rows();
    let (most, limit) = match (queries.origin, queries.theiler) {
        (Origin::Elsewhere, _) => (n_rows, String::new()),
        (_, 0) => (n_rows - 1, " and a row is not its own neighbour".into()),
        (_, theiler) => (most_neighbors(n_rows, theiler), format!(" and theiler is {theiler}")),
    };
    ensure_option!(k > 0, "n_neighbors", "must be at least 1");
    ensure_option!(
        k <= most,
        "n_neighbors",
        "is {k}, but the table has {}{limit}; ask for at most {most}, or pass more rows",
        counted(n_rows, "row")
    );
    Ok(())
}

fn search(space: &Space, queries: &Queries, k: usize, context: &Context) -> Result<Nearest> {
    check_count(space, queries, k)?;
    match Thinned::of(space, queries, k, context)? {
        Some(thinned) => thinned.search(space, queries, k, context),
        None => planned_search(space, queries, k, context),
    }
}

pub(super) fn planned_search(
    space: &Space,
    queries: &Queries,
    k: usize,
    context: &Context,
) -> Result<Nearest> {
    let method = match queries.are_rows() && space.known_sums().is_some() {
        true => Method::Scan,
        false => plan::for_search(space, queries.demand(k), context)?,
    };
    search_by(method, space, queries, k, context)
}

pub(super) fn search_by(
    method: Method,
    space: &Space,
    queries: &Queries,
    k: usize,
    context: &Context,
) -> Result<Nearest> {
    let is_few = (1..space.n_rows()).contains(&queries.len());
    if method == Method::Tiles && is_few && !tiles::is_short(space, queries.demand(k)) {
        return tiles::stream(space, queries, k, context);
    }
    Index::with_method(space, method, queries.demand(k), context)?.search(queries, k, context)
}
