//! The points whose neighbours are wanted, and the rows that each must pass over.

use crate::data::points::Points;
use crate::kernels::geometry::Space;

pub(super) struct Queries<'s, 'a> {
    pub space: &'s Space<'a>,
    pub origin: Origin<'s>,
    pub theiler: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Origin<'s> {
    AllRows,
    Rows(&'s [usize]),
    Elsewhere,
}

/// The size of a search.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    /// `None` when every row is a query.
    pub n_queries: Option<usize>,
    /// Whether the queries are among the rows.
    pub are_rows: bool,
    pub k: usize,
    /// So many rows are sure to hold `k` that a query need not pass over.
    pub with_passed_over: usize,
}

/// The rows that one query must pass over.
#[derive(Clone, Copy)]
pub(super) struct Filter<'r> {
    /// The query's own row, or else one that no table has.
    pub own: u32,
    /// The rows' places, the query's, and the Theiler window, if there is one.
    pub window: Option<(&'r Points<'r>, usize, usize)>,
}

impl Queries<'_, '_> {
    pub fn len(&self) -> usize {
        self.space.n_rows()
    }

    /// Whether they are among the rows that are searched.
    pub fn are_rows(&self) -> bool {
        !matches!(self.origin, Origin::Elsewhere)
    }

    pub fn demand(&self, k: usize) -> Demand {
        let n_queries = (!matches!(self.origin, Origin::AllRows)).then(|| self.len());
        let own = usize::from(self.are_rows());
        Demand {
            n_queries,
            are_rows: self.are_rows(),
            k,
            with_passed_over: k + own + 2 * self.theiler,
        }
    }

    #[inline(always)]
    pub fn filter<'r>(&self, query: usize, rows: &'r Space) -> Filter<'r> {
        let own = match self.origin {
            Origin::AllRows => query,
            Origin::Rows(chosen) => chosen[query],
            Origin::Elsewhere => return Filter::OPEN,
        };
        let points = rows.points();
        let window = (self.theiler > 0).then(|| (points, points.original_row(own), self.theiler));
        Filter { own: own as u32, window }
    }
}

impl Filter<'_> {
    pub const OPEN: Self = Self { own: u32::MAX, window: None };

    #[inline(always)]
    pub fn allows(self, row: u32) -> bool {
        match self.window {
            None => row != self.own,
            Some((points, time, theiler)) => {
                points.original_row(row as usize).abs_diff(time) > theiler
            }
        }
    }
}
