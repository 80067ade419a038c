//! Bringing some rows of a chunked table here.

use ndarray::ArrayView2;

use super::{Chunk, Chunked, Merging, Pass, garbled, merge_all, wire};
use crate::base::buffer;
use crate::base::error::ensure_input;
use crate::data::points::{Origin, Points};
use crate::{Context, NanPolicy, Result, Table};

/// Rows with all of their table's columns, row-major in the one precision that is not empty.
#[derive(Debug, Default)]
pub(crate) struct CopiedRows {
    singles: Vec<f32>,
    doubles: Vec<f64>,
    /// The value beside each, or none.
    pub side: Vec<f64>,
    /// Their positions in the whole table.
    pub places: Vec<usize>,
    /// For a sample of distinct rows, how many rows equal each. Otherwise empty.
    pub copies: Vec<usize>,
}

wire!(CopiedRows { singles, doubles, side, places, copies });

impl CopiedRows {
    /// A copy of some points of a chunk.
    pub fn read(points: &Points, chunk: &Chunk, context: &Context) -> Result<Self> {
        let whole = Points { columns: None, places: None, ..points.clone() };
        let places = (0..points.n_rows()).map(|row| chunk.first_row + points.stored_row(row));
        let (places, side) = (buffer::collect(places)?, chunk.side_of(points)?);
        let mut rows = Self { places, side, ..Self::default() };
        match chunk.table.is_f32() {
            true => rows.singles = whole.to_array(context)?.into_raw_vec_and_offset().0,
            false => rows.doubles = whole.to_array(context)?.into_raw_vec_and_offset().0,
        }
        Ok(rows)
    }

    pub fn append(&mut self, other: Self) -> Result<()> {
        fn append<T>(to: &mut Vec<T>, mut more: Vec<T>) -> Result<()> {
            buffer::reserve(to, more.len()).map(|()| to.append(&mut more))
        }
        append(&mut self.singles, other.singles)?;
        append(&mut self.doubles, other.doubles)?;
        append(&mut self.side, other.side)?;
        append(&mut self.places, other.places)?;
        append(&mut self.copies, other.copies)
    }

    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        fn select<T: Copy>(values: &[T], n_rows: usize, rows: &[usize]) -> Result<Vec<T>> {
            let width = values.len() / n_rows.max(1);
            let mut chosen = buffer::with_capacity(rows.len() * width)?;
            rows.iter().for_each(|row| chosen.extend_from_slice(&values[row * width..][..width]));
            Ok(chosen)
        }
        let n_rows = self.places.len();
        Ok(Self {
            singles: select(&self.singles, n_rows, rows)?,
            doubles: select(&self.doubles, n_rows, rows)?,
            side: select(&self.side, n_rows, rows)?,
            places: select(&self.places, n_rows, rows)?,
            copies: select(&self.copies, n_rows, rows)?,
        })
    }

    /// These rows as a table, with the columns and the precision of the one that they came from.
    fn table<'a>(&'a self, like: Table<'a>) -> Result<Table<'a>> {
        let shape = (self.places.len(), like.shape().1);
        let table: Table = match like.is_f32() {
            true => ArrayView2::from_shape(shape, &self.singles).map_err(|_| garbled())?.into(),
            false => ArrayView2::from_shape(shape, &self.doubles).map_err(|_| garbled())?.into(),
        };
        Ok(Table { names: like.names, kinds: like.kinds, fields: like.fields, ..table })
    }
}

/// Rows that were fetched. A chunked table keeps them in a list, so that they can be borrowed.
#[derive(Debug)]
pub(crate) struct Fetched {
    pub rows: CopiedRows,
    /// How many points they were taken from.
    pub population: usize,
    /// The request that brought them, so that a repeated request makes no second pass.
    tag: Vec<u8>,
    next: std::sync::OnceLock<Box<Fetched>>,
}

/// Copies the points of each chunk at the given positions, or all.
pub(crate) struct Fetch {
    wanted: Option<Vec<Vec<u32>>>,
}

wire!(Fetch { wanted });

impl Pass for Fetch {
    const STAGE: &'static str = "fetching rows";
    type Part = CopiedRows;

    fn merging(&self) -> Merging {
        Merging::Collect
    }

    fn visits(&self, chunk: usize) -> bool {
        self.wanted.as_ref().is_none_or(|wanted| !wanted[chunk].is_empty())
    }

    fn map(
        &self,
        points: &Points,
        chunk: &mut Chunk,
        context: &Context,
    ) -> Result<Vec<CopiedRows>> {
        let Some(wanted) = &self.wanted else {
            return Ok(vec![CopiedRows::read(points, chunk, context)?]);
        };
        let rows = buffer::collect(wanted[chunk.index].iter().map(|&row| row as usize))?;
        Ok(vec![CopiedRows::read(&points.select_rows(rows), chunk, context)?])
    }

    fn merge(&self, parts: impl Iterator<Item = Result<CopiedRows>>) -> Result<CopiedRows> {
        merge_all(parts, CopiedRows::append)
    }
}

impl Chunked<'_> {
    fn shelved(&self) -> impl Iterator<Item = &Fetched> {
        std::iter::successors(self.shelf.get(), |last| last.next.get()).map(|fetched| &**fetched)
    }
}

impl<'a> Points<'a> {
    /// The rows of these chunked points that `fetch` brings, unless it has for this `tag` before.
    pub fn fetched(
        &self,
        tag: Vec<u8>,
        fetch: impl FnOnce() -> Result<CopiedRows>,
    ) -> Result<Self> {
        let chunked = self.table.chunks().ok_or_else(garbled)?;
        let tag = super::Wire::to_bytes(&(self.choice(), tag))?;
        let fetched = match chunked.shelved().find(|fetched| fetched.tag == tag) {
            Some(fetched) => fetched,
            None => {
                let new = Fetched {
                    rows: fetch()?,
                    population: self.n_rows(),
                    tag,
                    next: Default::default(),
                };
                let end = chunked.shelved().last().map_or(&chunked.shelf, |last| &last.next);
                end.get_or_init(|| Box::new(new))
            }
        };
        let (table, origin) = (fetched.rows.table(self.table)?, Origin::Fetched(fetched));
        Ok(Self { table, origin, rows: None, ..self.clone() })
    }

    /// The given rows, which ascend. They are fetched if the points are in chunks.
    pub fn take_rows(&self, rows: Vec<usize>, context: &Context) -> Result<Self> {
        if !self.is_chunked() {
            return Ok(self.select_rows(rows));
        }
        let (mut rest, mut start, mut wanted) = (&rows[..], 0, Vec::new());
        for count in self.chunk_counts() {
            let own = rest.split_off(..rest.partition_point(|&row| row < start + count));
            wanted
                .push(buffer::collect(own.into_iter().flatten().map(|row| (row - start) as u32))?);
            start += count;
        }
        self.fetch(&Fetch { wanted: Some(wanted) }, context)
    }

    /// Two lists of ascending rows. Points in chunks are fetched in one pass for both.
    pub fn take_both(&self, mut lists: [Vec<usize>; 2], context: &Context) -> Result<[Self; 2]> {
        if !self.is_chunked() {
            return Ok(lists.map(|rows| self.select_rows(rows)));
        }
        let mut union = buffer::collect(lists.iter().flatten().copied())?;
        union.sort_unstable();
        lists
            .iter_mut()
            .flatten()
            .for_each(|row| *row = union.partition_point(|other| other < row));
        let fetched = self.take_rows(union, context)?;
        Ok(lists.map(|rows| fetched.select_rows(rows)))
    }

    /// The rows at ascending positions in the whole table, fetched if it is in chunks.
    pub fn take_places(&self, places: Vec<usize>, context: &Context) -> Result<Self> {
        let table = self.table.chunks().and_then(|chunked| chunked.here).unwrap_or(self.table);
        Self { table, origin: Origin::Table, ..self.clone() }.take_rows(places, context)
    }

    /// These points, with `place(row)` as each one's position in the caller's table.
    pub fn placed(&self, place: impl Fn(usize) -> usize) -> Result<Self> {
        let mut places = buffer::zeros(self.table.shape().0)?;
        (0..self.n_rows()).for_each(|row| places[self.stored_row(row)] = place(row));
        Ok(Self { origin: Origin::Placed(places.into()), ..self.clone() })
    }

    /// Whether the points are in memory, or few enough to be fetched.
    pub fn fits_here(&self) -> bool {
        !self.is_chunked() || self.n_rows() <= self.table.most_fetched()
    }

    /// All of the points, here.
    pub fn take_all(&self, context: &Context) -> Result<Self> {
        if self.is_chunked() {
            self.fetch(&Fetch { wanted: None }, context)
        } else {
            Ok(self.clone())
        }
    }

    fn fetch(&self, pass: &Fetch, context: &Context) -> Result<Self> {
        self.fetched(super::Wire::to_bytes(pass)?, || {
            Ok(self.run(pass, context)?.unwrap_or_default())
        })
    }

    /// The values beside fetched points. Empty if there are none.
    pub fn side(&self) -> Result<Vec<f64>> {
        let Origin::Fetched(fetched) = self.origin else { return Ok(Vec::new()) };
        let rows = 0..self.n_rows().min(fetched.rows.side.len());
        buffer::collect(rows.map(|row| fetched.rows.side[self.stored_row(row)]))
    }

    /// How many rows of the whole table a point stands for.
    pub fn copies(&self, row: usize) -> usize {
        let Origin::Fetched(fetched) = self.origin else { return 1 };
        fetched.rows.copies.get(self.stored_row(row)).copied().unwrap_or(1)
    }

    /// How many points there were before a sample of them was fetched.
    pub fn population(&self) -> usize {
        match self.origin {
            Origin::Fetched(fetched) if !fetched.rows.copies.is_empty() => fetched.population,
            _ => self.n_rows(),
        }
    }
}

impl<'a> Table<'a> {
    /// The most rows, and the most values, that are ever brought into one process.
    pub(crate) const MAX_FETCHED: (usize, usize) = (1 << 21, 1 << 27);

    /// How many of its rows are within that limit. A very wide table still gets enough for a sample.
    pub(crate) fn most_fetched(&self) -> usize {
        let (rows, values) = Self::MAX_FETCHED;
        (values / self.shape().1.max(1)).clamp(rows >> 4, rows)
    }

    /// Whether the rows are in memory, or few enough to be fetched.
    pub(crate) fn fits_here(&self) -> bool {
        Points::new(*self).fits_here()
    }

    /// Every row, here, and the values beside them. `reason` says what needs them, in case there are too many.
    pub(crate) fn whole(
        self,
        nan_policy: NanPolicy,
        reason: &str,
        context: &Context,
    ) -> Result<(Self, Vec<f64>)> {
        let Some(chunked) = self.chunks() else { return Ok((self, Vec::new())) };
        let (rows, most) = (self.shape().0, self.most_fetched());
        ensure_input!(
            rows <= most,
            "{reason} needs all rows in one process, but the table has {rows} and the limit is {most}; leave it out, or pass the rows as an array, which may be memory-mapped"
        );
        chunked.check_cells(self, nan_policy)?;
        let points = Points::new(self).take_all(context)?;
        Ok((points.table, points.side()?))
    }
}
