//! Searching a table in which a row recurs many times.
//!
//! No bound can tell equal rows apart, so every search that comes near them would measure them all.
//! But ties go to the lower position, so only the first few copies can be anyone's neighbours.

use super::plan::{ALWAYS_TREE_WIDTH, strided};
use super::queries::{Origin, Queries};
use super::search::{Nearest, planned_search};
use crate::base::buffer;
use crate::kernels::geometry::Space;
use crate::kernels::rows::{Copies, row_hashes};
use crate::{Context, Result};

const NONE: u32 = u32::MAX;

/// A table without the copies that nobody needs.
pub(super) struct Thinned {
    kept: Vec<usize>,
    /// For each row: its position among the kept, its first copy, and the next copy that is kept.
    places: Vec<u32>,
    first: Vec<u32>,
    next: Vec<u32>,
}

impl Thinned {
    /// `None` unless a pilot sample shows a row with far more copies than a query can need.
    pub fn of(
        space: &Space,
        queries: &Queries,
        k: usize,
        context: &Context,
    ) -> Result<Option<Self>> {
        const FEWEST_ROWS: usize = 128;
        let (n_rows, needed) = (space.n_rows(), queries.demand(k).with_passed_over);
        // A tree settles ties by itself, and with known sums there is nothing left to measure.
        let is_immune = space.n_columns() <= ALWAYS_TREE_WIDTH || space.known_sums().is_some();
        if n_rows < FEWEST_ROWS.max(4 * needed) || is_immune || !space.follows_from_values() {
            return Ok(None);
        }
        let size = (n_rows / 16).min(n_rows.saturating_mul(queries.len()) / 8192).max(16);
        let mut hashes = row_hashes(strided(space, size)?.points(), context)?;
        hashes.sort_unstable();
        let many = (2 * needed * size / n_rows).max(3);
        if hashes.chunk_by(u64::eq).all(|equal| equal.len() < many) {
            return Ok(None);
        }
        let points = space.points();
        let first = Copies::find(points, &row_hashes(points, context)?, context)?.first;
        let (mut places, mut next) = (buffer::filled(NONE, n_rows)?, buffer::filled(NONE, n_rows)?);
        // For each first copy: the number of copies so far, and the last that was kept.
        let (mut groups, mut kept) =
            (buffer::zeros::<[u32; 2]>(n_rows)?, buffer::with_capacity(n_rows)?);
        for (row, &first) in first.iter().enumerate() {
            let [count, last] = &mut groups[first as usize];
            if (*count as usize) < needed {
                if *count > 0 {
                    next[*last as usize] = row as u32;
                }
                (places[row], *last) = (kept.len() as u32, row as u32);
                kept.push(row);
            }
            *count += 1;
        }
        let pays = groups.iter().any(|group| group[0] as usize > 2 * needed);
        Ok(pays.then_some(Self { kept, places, first, next }))
    }

    pub fn search(
        &self,
        space: &Space,
        queries: &Queries,
        k: usize,
        context: &Context,
    ) -> Result<Nearest> {
        let fewer = space.select_rows(self.kept.clone());
        let own = |query: usize| queries.filter(query, space).own as usize;
        let is_searched = |&query: &usize| !queries.are_rows() || self.places[own(query)] != NONE;
        let (chosen, asking);
        let searched = match queries.origin {
            Origin::Elsewhere => Queries { ..*queries },
            Origin::AllRows => Queries { space: &fewer, ..*queries },
            Origin::Rows(_) => {
                let places = (0..queries.len())
                    .filter(is_searched)
                    .map(|query| self.places[own(query)] as usize);
                chosen = buffer::collect(places)?;
                asking = fewer.as_queries(chosen.clone());
                Queries { space: &asking, origin: Origin::Rows(&chosen), theiler: queries.theiler }
            }
        };
        let among_kept = planned_search(&fewer, &searched, k, context)?;
        let (mut found, mut answered) = (Nearest::new(queries.len(), k)?, 0);
        for (query, (distances, indices)) in found.chunks_mut(1).enumerate() {
            if is_searched(&query) {
                let list = among_kept.list(answered);
                distances.copy_from_slice(list.0);
                indices.iter_mut().zip(list.1).for_each(|(to, &place)| *to = self.kept[place]);
                answered += 1;
            } else {
                // A copy that was left out has enough earlier ones, at no distance.
                let later = |&row: &u32| Some(self.next[row as usize]).filter(|&next| next != NONE);
                let copies = std::iter::successors(Some(self.first[own(query)]), later);
                let allowed = copies.filter(|&row| queries.filter(query, space).allows(row));
                indices.iter_mut().zip(allowed).for_each(|(to, row)| *to = row as usize);
            }
        }
        Ok(found)
    }
}
