//! The rows that components are fitted on, and the cells that are held out.

use rand::RngExt;

use super::scales::Scales;
use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::base::random::{mix, seeded};
use crate::methods::nmf::source::Source;
use crate::methods::nmf::submatrix::Submatrix;
use crate::methods::nmf::{NmfLoss, NmfOptions};
use crate::{Context, Float, Result};

/// One row in this many is held out.
const HELD_OUT_SHARE: usize = 5;
/// With fewer rows, a held-out loss says nothing.
const FEWEST_ROWS: usize = 10;
/// The sample grows with the table between these sizes.
const SAMPLED_ROWS: (usize, usize) = (4096, 1 << 17);
/// One row in this many is too large to be held out, since its loss alone could outweigh the rest.
const LARGE_SHARE: usize = 100;

/// A sample of the table, or of its transpose if the table is wide. The rows of the split are thus
/// the table's longer side, so that every row of a short table is scored.
pub(super) struct Split {
    pub transposed: bool,
    pub train: Submatrix,
    pub test: Submatrix,
    /// Groups of the test rows' columns, which are held out in turn, and the cells in each.
    pub folds: Vec<(Vec<usize>, Submatrix)>,
    /// What the test rows and the columns were multiplied by.
    pub scales: Scales,
}

impl Split {
    /// None if the table is too small.
    pub fn new<F: Float>(
        source: &Source<F>,
        options: &NmfOptions,
        context: &Context,
    ) -> Result<Option<Self>> {
        let ((n_rows, n_columns), random_state) = (source.totals.shape, options.random_state);
        let (transposed, width) = (n_columns > n_rows, n_rows.min(n_columns));
        if n_rows.max(n_columns) < FEWEST_ROWS {
            return Ok(None);
        }
        let (trained, held) = deal(shuffled(source, transposed, random_state, context)?, width)?;
        let across = buffer::collect(0..width)?;
        let copy = |along: &[usize]| {
            let cells = if transposed { (&across[..], along) } else { (along, &across[..]) };
            Submatrix::new(source, cells, transposed, context)
        };
        let workers = context.for_work(source.totals.stored);
        let (mut train, mut test) = workers.join(|| copy(&trained), || copy(&held))?;
        let mut scales = Scales::ones((held.len(), width))?;
        // The divergence already weighs each count by its noise.
        if options.loss == NmfLoss::Frobenius {
            let mut sampled = buffer::collect(trained.iter().chain(&held).copied())?;
            sampled.sort_unstable();
            let Scales { rows, columns } =
                Scales::equalizing(copy(&sampled)?, random_state, context)?;
            let factor = |line: &usize| rows[sampled.partition_point(|other| other < line)];
            scales.columns = columns;
            for (part, lines) in [(&mut train, &trained), (&mut test, &held)] {
                scales.rows = buffer::collect(lines.iter().map(factor))?;
                part.for_cells(context, |i, j, x| scales.apply(i, j, x))?;
            }
        }
        let tested = test.source(context)?;
        let rows = buffer::collect(0..tested.totals.shape.0)?;
        // A narrow table cannot spare a fifth of its columns at once.
        let count = (500 / width).clamp(5, 10).min(width);
        let mut order = buffer::collect(0..width)?;
        order.sort_unstable_by_key(|&column| mix(column as u64 ^ mix(random_state)));
        let fold = |number: usize| {
            let mut columns = buffer::collect(order.iter().copied().skip(number).step_by(count))?;
            columns.sort_unstable();
            let cells = Submatrix::new(&tested, (&rows, &columns), false, context)?;
            Ok((columns, cells))
        };
        let folds = workers.map(0..count, |(), number| fold(number))?;
        Ok(Some(Self { transposed, train, test, folds, scales }))
    }
}

#[derive(Clone, Copy)]
struct Line {
    key: u64,
    place: usize,
    squares: f64,
}

/// The distinct rows, or columns, in a random order that depends on their contents alone. A copy of a
/// training row would otherwise reward components that fit its noise.
fn shuffled<F: Float>(
    source: &Source<F>,
    transposed: bool,
    random_state: u64,
    context: &Context,
) -> Result<Vec<Line>> {
    let ((n_rows, n_columns), mut random) = (source.totals.shape, seeded(random_state, 2));
    let direction = buffer::collect((0..n_rows.min(n_columns)).map(|_| random.random::<f64>()))?;
    let mut sums = buffer::filled((0.0, 0.0), n_rows.max(n_columns))?;
    let (n_lines, workers) = (sums.len(), context.for_work(source.totals.stored));
    // The columns of a wide table each gather from every row, so they are not shared out.
    let step = if transposed { n_lines } else { n_lines.div_ceil(workers.threads()) };
    workers.for_each(blocks(n_lines, step).zip(sums.chunks_mut(step)), |(lines, sums)| {
        let rows = buffer::collect(if transposed { 0..n_rows } else { lines })?;
        source.for_rows(&rows, context, &mut |i, stored, cells| {
            for (entry, x) in cells.iter().enumerate() {
                let j = stored.map_or(entry, |stored| stored[entry] as usize);
                let (x, (line, across)) =
                    (x.wide().max(0.0), if transposed { (j, i) } else { (i, j) });
                sums[line] = (sums[line].0 + x * direction[across], sums[line].1 + x * x);
            }
        })
    })?;
    // A rounded projection is the same for dense and sparse tables, and in any units.
    let key = |projection: f64| u64::from(((projection / source.totals.largest) as f32).to_bits());
    let lines = |key: &dyn Fn(usize) -> u64| {
        let line = |place| Line { key: mix(key(place)), place, squares: sums[place].1 };
        let mut lines = buffer::collect((0..sums.len()).map(line))?;
        context.sort_by(&mut lines, &|a, b| (a.key, a.place).cmp(&(b.key, b.place)))?;
        lines.dedup_by_key(|line| line.key);
        Ok(lines)
    };
    let distinct = lines(&|place| key(sums[place].0))?;
    // Where a few patterns make up the table, their repeats are its structure.
    if distinct.len() < (HELD_OUT_SHARE * FEWEST_ROWS).min(sums.len()) {
        return lines(&|place| place as u64 ^ mix(random_state));
    }
    Ok(distinct)
}

/// The training rows and the test rows, each in rising order.
fn deal(mut lines: Vec<Line>, width: usize) -> Result<(Vec<usize>, Vec<usize>)> {
    // Past a few rows per column, more rows hardly sharpen the components.
    lines.truncate((lines.len() / 8).clamp(SAMPLED_ROWS.0, SAMPLED_ROWS.1).max(4 * width));
    let mut sizes = buffer::collect(lines.iter().map(|line| line.squares))?;
    let large = lines.len() - lines.len().div_ceil(LARGE_SHARE) - 1;
    let limit = *sizes.select_nth_unstable_by(large, f64::total_cmp).1;
    let (mut train, mut test) = (buffer::with_capacity(lines.len())?, Vec::new());
    buffer::reserve(&mut test, lines.len() / HELD_OUT_SHARE)?;
    for line in &lines {
        let is_held = test.len() < lines.len() / HELD_OUT_SHARE && line.squares <= limit;
        if is_held { &mut test } else { &mut train }.push(line.place);
    }
    train.sort_unstable();
    test.sort_unstable();
    Ok((train, test))
}
