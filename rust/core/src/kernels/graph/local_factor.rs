//! The symmetric and then the orthogonal factorisation of the similarity, for many clusters.
//!
//! The multiplicative updates are those of `symmetric_nmf` and `orthogonal_nmf` (Ding and others,
//! 2005 and 2006). They keep a zero at zero, so a landmark that starts in a few nearby clusters stays
//! in those. An update then costs the same for any number of clusters, and each is updated by itself.

use super::Graph;
use crate::base::buffer;
use crate::kernels::linalg::Operator;
use crate::kernels::panels::Panel;
use crate::kernels::sparse::SparseRows;
use crate::{Context, Result};

/// The most clusters that a landmark has a share in.
const SHARES: usize = 4;
/// A share stays above this, since a zero never recovers and tiny numbers are slow.
const FLOOR: f64 = 1e-16;
/// The clusters are dealt to the threads in this many lots.
const LOTS: usize = 32;

/// A landmark's clusters, and its share in each. An unused place has a share of 0.
#[derive(Clone, Copy, Default)]
struct Shares {
    clusters: [u32; SHARES],
    values: [f64; SHARES],
}

/// The landmarks that have a share in one cluster.
#[derive(Clone, Default)]
struct Column {
    /// Each landmark, and the place of this cluster among its shares.
    members: Vec<(u32, u8)>,
    values: Vec<f64>,
    /// The members' rows of `N·diag(δ)^−½`, with their columns numbered from 0 to `n_tied`.
    ties: Vec<(u32, f32)>,
    n_tied: usize,
}

/// The orthogonal factor, from a `start` that is not negative and has a column per cluster. Each
/// factorisation ends after `max_iter` updates, or one that changes it by `tol` of its norm at most.
pub(crate) fn local_factor(
    graph: &Graph,
    start: &Panel<f64>,
    (max_iter, tol): (usize, f64),
    context: &Context,
) -> Result<Panel<f64>> {
    let (size, count) = (graph.size(), start.n_columns());
    let mut rows = largest_shares(start)?;
    let mut columns = columns(&rows, &graph.forward.rows(), count)?;
    let stage = context.stage("factorising the similarity", max_iter.saturating_mul(2));
    for is_orthogonal in [false, true] {
        for column in &mut columns {
            column.restart(if is_orthogonal { 0.02 / count as f64 } else { 0.0 });
        }
        for _ in 0..max_iter {
            columns.iter().for_each(|column| column.store(&mut rows));
            let lots = context.map(columns.chunks_mut(count.div_ceil(LOTS)), |scratch, lot| {
                let each =
                    lot.iter_mut().map(|own| own.update(&rows, count, is_orthogonal, scratch));
                Ok(each.fold((0.0, 0.0), add))
            })?;
            let (change, norm) = lots.into_iter().fold((0.0, 0.0), add);
            stage.advance(1)?;
            if change <= tol * tol * norm {
                break;
            }
        }
    }
    let mut factor = Panel::zeros(size, count)?;
    for (cluster, column) in columns.iter().enumerate() {
        for (&(landmark, _), &value) in column.members.iter().zip(&column.values) {
            factor.row_mut(landmark as usize)[cluster] = value;
        }
    }
    Ok(factor)
}

fn add(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    (a.0 + b.0, a.1 + b.1)
}

fn largest_shares(start: &Panel<f64>) -> Result<Vec<Shares>> {
    buffer::collect((0..start.n_rows()).map(|landmark| {
        let mut own = Shares::default();
        for (cluster, &value) in (0..).zip(start.row(landmark)) {
            if let Some(place) = own.values.iter().position(|&held| value > held) {
                own.values[place..].rotate_right(1);
                own.clusters[place..].rotate_right(1);
                (own.values[place], own.clusters[place]) = (value, cluster);
            }
        }
        own
    }))
}

fn columns(rows: &[Shares], ties: &SparseRows<f64>, count: usize) -> Result<Vec<Column>> {
    let (mut columns, mut degrees) =
        (vec![Column::default(); count], buffer::zeros::<f64>(rows.len())?);
    for (landmark, own) in rows.iter().enumerate() {
        ties.row(landmark).for_each(|(tied, weight)| degrees[tied] += weight);
        for place in (0..SHARES).filter(|&place| own.values[place] > 0.0) {
            let column = &mut columns[own.clusters[place] as usize];
            column.members.push((landmark as u32, place as u8));
            column.values.push(own.values[place]);
        }
    }
    // For each landmark, the last cluster that was tied to it, and its number there.
    let mut numbers = buffer::filled((usize::MAX, 0), rows.len())?;
    for (cluster, column) in columns.iter_mut().enumerate() {
        for (tied, weight) in column.members.iter().flat_map(|own| ties.row(own.0 as usize)) {
            if numbers[tied].0 != cluster {
                (numbers[tied], column.n_tied) =
                    ((cluster, column.n_tied as u32), column.n_tied + 1);
            }
            buffer::reserve(&mut column.ties, 1)?;
            column.ties.push((numbers[tied].1, (weight / degrees[tied].sqrt()) as f32));
        }
    }
    Ok(columns)
}

impl Column {
    /// Takes the column to unit length, and then adds `lift` of its mean to every share.
    fn restart(&mut self, lift: f64) {
        let length = self.values.iter().map(|x| x * x).sum::<f64>().sqrt();
        let mean = self.values.iter().sum::<f64>() / self.values.len() as f64;
        self.values.iter_mut().for_each(|x| *x = (*x + lift * mean) / length);
    }

    fn store(&self, rows: &mut [Shares]) {
        for (&(landmark, place), &value) in self.members.iter().zip(&self.values) {
            rows[landmark as usize].values[usize::from(place)] = value;
        }
    }

    /// Multiplies a value for each member by the similarity among the members.
    fn spread(&self, values: &mut [f64], halfway: &mut Vec<f64>) {
        let each = || self.ties.chunks_exact(self.ties.len() / self.members.len());
        halfway.clear();
        halfway.resize(self.n_tied, 0.0);
        for (ties, value) in each().zip(&*values) {
            ties.iter()
                .for_each(|&(tied, weight)| halfway[tied as usize] += f64::from(weight) * value);
        }
        for (ties, value) in each().zip(values) {
            *value =
                ties.iter().map(|&(tied, weight)| f64::from(weight) * halfway[tied as usize]).sum();
        }
    }

    /// One update. Returns the squared norms of the change and of the new column.
    fn update(
        &mut self,
        rows: &[Shares],
        count: usize,
        is_orthogonal: bool,
        [pull, halfway, mixing]: &mut [Vec<f64>; 3],
    ) -> (f64, f64) {
        if self.members.is_empty() {
            return (0.0, 0.0);
        }
        pull.clone_from(&self.values);
        (0..=usize::from(is_orthogonal)).for_each(|_| self.spread(pull, halfway));
        let shares = || self.members.iter().map(|own| &rows[own.0 as usize]);
        mixing.clear();
        mixing.resize(count, 0.0);
        for (own, x) in shares().zip(if is_orthogonal { &*pull } else { &self.values }) {
            (0..SHARES)
                .for_each(|place| mixing[own.clusters[place] as usize] += own.values[place] * x);
        }
        let mut norms = (0.0, 0.0);
        for ((own, pull), value) in shares().zip(&*pull).zip(&mut self.values) {
            let push =
                (0..SHARES).map(|place| own.values[place] * mixing[own.clusters[place] as usize]);
            let ratio = pull / push.sum::<f64>().max(FLOOR * FLOOR);
            let new =
                (*value * if is_orthogonal { ratio.sqrt() } else { 0.5 + 0.5 * ratio }).max(FLOOR);
            (norms, *value) = (add(norms, ((new - *value).powi(2), new * new)), new);
        }
        norms
    }
}
