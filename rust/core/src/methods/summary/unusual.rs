//! The rows that are least like any other, and what is odd about them.

use ndarray::{Array2, ArrayView1};

use crate::base::buffer;
use crate::base::parallel::blocks;
use crate::data::points::Points;
use crate::kernels::geometry::{euclidean, reciprocal_power_of_two};
use crate::kernels::graph::distance;
use crate::kernels::neighbors::{Index, nearest_to};
use crate::kernels::rows::Sample;
use crate::prepare::MappedRows;
use crate::{Context, NanPolicy, RepresentativeModel, Result, Table};

const NEIGHBORS: usize = 5;
/// The distinct rows among which neighbours are sought, and the most values that they may hold.
const REFERENCE_ROWS: usize = 4096;
const REFERENCE_VALUES: usize = 1 << 22;
/// In a longer table, all rows are first measured against a few, and only the farthest go on.
const PILOT_ROWS: usize = 256;
const BLOCK_VALUES: usize = 1 << 20;
const MOST_ODDITIES: usize = 3;
/// The least strength of a second or third oddity. Any two rows have 1.
const ODD: f64 = 1.5;

/// A cell in which a row differs from the rows most like it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Oddity {
    /// The column's position in the table.
    pub column: usize,
    /// The neighbours' median, or their commonest level. NaN if most of them have a gap.
    pub usual: f64,
    /// The mean squared difference from them, over that between any two rows.
    pub strength: f64,
}

/// One result of [`unusual_rows`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct UnusualRow {
    /// Its position in the table.
    pub row: usize,
    /// Its distance to its neighbours, over that of the median row.
    pub remoteness: f64,
    /// At most three, from different fields, the strongest first.
    pub oddities: Vec<Oddity>,
}

/// Up to `count` rows that lie farthest from their five nearest neighbours, the farthest first.
///
/// This is the score of Angiulli and Pizzuti (2002), with the distance of the `model` of a choice of
/// rows. A row that is near to an earlier one is passed over. Neighbours are sought among up to 4,096
/// distinct rows, and in a longer table only for the rows that lie farthest from 256 of those.
///
/// ```
/// use datapith::{Context, ndarray::Array2, select_representatives, unusual_rows};
///
/// // The second column repeats the first, but for one row.
/// let mut x = Array2::from_shape_fn((200, 3), |(i, j)| if j < 2 { (i as f64).sin() } else { (3.0 * i as f64).cos() });
/// x[(20, 1)] *= -1.0;
/// let model = select_representatives(&x, &Default::default(), &Context::new())?.model;
/// assert_eq!(unusual_rows(&x, &model, 3, &Context::new())?[0].row, 20);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn unusual_rows<'a>(
    x: impl Into<Table<'a>>,
    model: &RepresentativeModel,
    count: usize,
    context: &Context,
) -> Result<Vec<UnusualRow>> {
    let all = model.new_rows(x.into(), NanPolicy::Use, context)?;
    let size = (REFERENCE_VALUES / all.points.n_columns()).clamp(PILOT_ROWS, REFERENCE_ROWS);
    let sample = Sample::draw(&all.points, size, 0, context)?.rows()?;
    if sample.len() <= 2 * NEIGHBORS {
        return Ok(Vec::new());
    }
    let (n_pilots, sampled) = (PILOT_ROWS.min(sample.len()), all.select(sample.iter().copied())?);
    let candidates = shortlist(&all, &sampled.select(0..n_pilots)?, size, context)?;
    // The pilots come first, as ordinary rows to compare with.
    let asked = buffer::collect(sample[..n_pilots].iter().copied().chain(candidates))?;
    let queries = all.select(asked.iter().copied())?.to_array(context)?;
    let reference = sampled.to_array(context)?;
    let found = nearest_to(&euclidean(&reference), &euclidean(&queries), NEIGHBORS + 1, context)?;
    let ranks = |query: usize| {
        let first = usize::from(found.distances[(query, 0)] == 0.0);
        first..first + NEIGHBORS
    };
    let score = |query| ranks(query).map(|rank| found.distances[(query, rank)]).sum::<f64>();
    let scores = buffer::collect((0..asked.len()).map(|query| score(query) / NEIGHBORS as f64))?;
    let typical = median(&mut scores[..n_pilots].to_vec());
    let mut order = buffer::collect(n_pilots..asked.len())?;
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let mut picked: Vec<usize> = Vec::new();
    for query in order.into_iter().take_while(|&query| typical > 0.0 && scores[query] > typical) {
        let is_far =
            |&other: &usize| distance(queries.row(query), queries.row(other)) > scores[query];
        if picked.len() < count && picked.iter().all(is_far) {
            picked.push(query);
        }
    }
    let spreads = Spreads::of(&sampled.points, context)?;
    let described = picked.into_iter().map(|query| {
        let neighbors = ranks(query).map(|rank| sample[found.indices[(query, rank)]]);
        let oddities = spreads.oddities(&all.points, asked[query], &Vec::from_iter(neighbors));
        UnusualRow { row: asked[query], remoteness: scores[query] / typical, oddities }
    });
    buffer::collect(described)
}

/// The `size` rows that lie farthest from the `pilots`, in the table's order.
fn shortlist(
    all: &MappedRows,
    pilots: &MappedRows,
    size: usize,
    context: &Context,
) -> Result<Vec<usize>> {
    let mut rows = buffer::collect(0..all.n_rows())?;
    if rows.len() <= size {
        return Ok(rows);
    }
    let pilots: Array2<f64> = pilots.to_array(context)?;
    let index = Index::new(&euclidean(&pilots), context)?;
    let mut gaps = buffer::with_capacity(rows.len())?;
    for block in blocks(rows.len(), (BLOCK_VALUES / pilots.ncols()).max(PILOT_ROWS)) {
        let queries = all.select(block)?.to_array(context)?;
        // The second nearest, since a pilot is nearest to itself.
        gaps.extend(index.nearest_to(&euclidean(&queries), 2, context)?.distances.column(1));
    }
    let gaps: &[f64] = &gaps;
    rows.select_nth_unstable_by(size, |&a, &b| gaps[b].total_cmp(&gaps[a]).then(a.cmp(&b)));
    rows.truncate(size);
    rows.sort_unstable();
    Ok(rows)
}

fn median(values: &mut [f64]) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

/// How much two rows differ in one column, on average.
struct Spread {
    /// What numbers are multiplied by, so that their squares cannot overflow.
    factor: f64,
    /// The mean squared difference of two values. Unlike levels differ by 1.
    values: f64,
    /// The chance that just one of two rows has a gap.
    gaps: f64,
}

struct Spreads(Vec<Spread>);

impl Spreads {
    fn of(sample: &Points, context: &Context) -> Result<Self> {
        let n = sample.n_rows() as f64;
        let each = context.map(0..sample.n_columns(), |values: &mut Vec<f64>, j| {
            values.resize(sample.n_rows(), 0.0);
            sample.read_column(j, 0, values);
            values.retain(|x| !x.is_nan());
            let (filled, len) = (values.len() as f64 / n, values.len().max(1) as f64);
            let factor =
                reciprocal_power_of_two(values.iter().fold(0.0, |top, x| x.abs().max(top)));
            // What the sample lacks is taken to be as rare as one of its rows.
            let spread = if sample.kind(j).is_category() {
                values.sort_unstable_by(f64::total_cmp);
                let runs = values.chunk_by(|a, b| a == b);
                (1.0 - runs.map(|run| (run.len() as f64 / len).powi(2)).sum::<f64>()).max(2.0 / n)
            } else {
                values.iter_mut().for_each(|x| *x *= factor);
                2.0 * if values.is_empty() { 0.0 } else { ArrayView1::from(&values[..]).var(0.0) }
            };
            Ok(Spread {
                factor,
                values: spread,
                gaps: (2.0 * filled * (1.0 - filled)).max(2.0 / n),
            })
        });
        each.map(Self)
    }

    fn oddities(&self, points: &Points, row: usize, neighbors: &[usize]) -> Vec<Oddity> {
        let of_column = |j: usize| {
            let (own, spread) = (points.value(row, j), &self.0[j]);
            let is_category = points.kind(j).is_category();
            let mut others = Vec::from_iter(neighbors.iter().map(|&other| points.value(other, j)));
            let differences = others.iter().map(|&other| match (own.is_nan(), other.is_nan()) {
                (true, true) => 0.0,
                (true, false) | (false, true) => 1.0 / spread.gaps,
                _ if own == other => 0.0,
                _ if is_category => 1.0 / spread.values,
                _ => (own * spread.factor - other * spread.factor).powi(2) / spread.values,
            });
            let strength = differences.sum::<f64>() / neighbors.len() as f64;
            others.retain(|x| !x.is_nan());
            let mut usual = median(&mut others);
            if 2 * others.len() < neighbors.len() {
                usual = f64::NAN;
            } else if is_category {
                let commonest = others.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
                usual = commonest.map_or(usual, |run| run[0]);
            }
            let differs = usual != own && !(usual.is_nan() && own.is_nan());
            differs.then_some(Oddity { column: points.original_column(j), usual, strength })
        };
        let stronger = |a: &Oddity, b: &Oddity| b.strength.total_cmp(&a.strength);
        let fields = points.fields().into_iter();
        let mut found =
            Vec::from_iter(fields.filter_map(|own| own.filter_map(of_column).min_by(stronger)));
        found.sort_by(stronger);
        let n_odd = found.partition_point(|own| own.strength > ODD);
        found.truncate(n_odd.clamp(1, MOST_ODDITIES));
        found
    }
}
