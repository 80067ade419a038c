//! Exactly so many rows, each standing for those nearest to it.

mod fence;
mod guided;
mod objectives;
mod pool;
mod request;
mod strata;

use ndarray::{Array2, ArrayView2};

use self::fence::Spacing;
use self::objectives::Choice;
pub(super) use self::request::Request;
use super::clusters::Clusters;
use super::options::Objective;
use crate::base::buffer;
use crate::base::note::counted;
use crate::base::parallel::{BLOCK_VALUES, blocks};
use crate::data::chunks::wire;
use crate::kernels::neighbors::{Closest, closest, closest_apart};
use crate::prepare::MappedRows;
use crate::{Context, Note, NoteCode, Result};

/// Positions count among the validated rows.
pub(super) struct Subset {
    /// In the order in which they are reported.
    pub rows: Vec<usize>,
    /// For each row, where its stand-in is among `rows`, and the distance to that.
    pub groups: Vec<usize>,
    pub gaps: Vec<f64>,
    pub model: SubsetModel,
    /// The chosen rows that only repeat others, since no more were distinct.
    n_repeats: usize,
}

/// What is kept of a subset to place new rows.
#[derive(Debug, Clone)]
pub(super) struct SubsetModel {
    /// The chosen rows in the order of their choice, which settles ties.
    pub coordinates: Array2<f64>,
    /// Where each of them is in the reported order.
    pub slots: Vec<usize>,
    /// A row that is farther than this from its stand-in is an outlier.
    pub fence: f64,
}

wire!(SubsetModel { coordinates, slots, fence });

impl Subset {
    pub fn new(request: Request, clusters: Option<&Clusters>, context: &Context) -> Result<Self> {
        let choices = request.choose(clusters, true, context)?;
        let n_repeats = choices.iter().map(|choice| choice.n_repeats).sum();
        let (chosen, order) = reported_order(&request, &choices)?;
        let mut slots = buffer::zeros(order.len())?;
        order.iter().enumerate().for_each(|(slot, &place)| slots[place] = slot);
        let coordinates = request.all.select(chosen.iter().copied())?.to_array(context)?;

        let Closest { places: mut groups, gaps } =
            stand_ins(&request, choices, coordinates.view(), context)?;
        // Different rows can be at no distance, as multiples are under the cosine metric.
        chosen.iter().enumerate().for_each(|(place, &row)| groups[row] = place);
        context.for_work(groups.len()).for_each(groups.chunks_mut(BLOCK_VALUES), |places| {
            places.iter_mut().for_each(|place| *place = slots[*place]);
            Ok(())
        })?;
        let model = SubsetModel { coordinates, slots, fence: Spacing::of(&gaps, context)?.fence };
        let rows = buffer::collect(order.into_iter().map(|place| chosen[place]))?;
        Ok(Self { rows, groups, gaps, model, n_repeats })
    }

    pub fn note(&self) -> Option<Note> {
        let message = format!(
            "There were too few distinct rows, so the chosen rows include {}; a size of {} holds as \
             much.",
            counted(self.n_repeats, "repeat"),
            self.rows.len() - self.n_repeats
        );
        (self.n_repeats > 0).then(|| Note::new(NoteCode::Duplicates, message))
    }
}

/// The rows of all strata in turn, and the order in which to report them. A cover lists the kept
/// rows, and then interleaves the strata so that every prefix has about their proportions.
fn reported_order(request: &Request, choices: &[Choice]) -> Result<(Vec<usize>, Vec<usize>)> {
    let (mut chosen, mut keys) =
        (buffer::with_capacity(request.size)?, buffer::with_capacity(request.size)?);
    for (stratum, choice) in request.strata.iter().zip(choices) {
        for (rank, &own) in choice.rows.iter().enumerate() {
            let row = stratum.position(own);
            chosen.push(row);
            keys.push(match (request.objective, stratum.kept.get(rank)) {
                (Objective::Cover, Some(_)) => (0, stratum.kept_ranks[rank] as u64),
                (Objective::Cover, None) => (1, (rank as f64 / choice.rows.len() as f64).to_bits()),
                _ => (0, row as u64),
            });
        }
    }
    let mut order = buffer::collect(0..chosen.len())?;
    order.sort_unstable_by_key(|&place| (keys[place], place));
    Ok((chosen, order))
}

/// Each row's nearest chosen row in its own stratum, or among `all_chosen` if that has none.
fn stand_ins(
    request: &Request,
    mut choices: Vec<Choice>,
    all_chosen: ArrayView2<f64>,
    context: &Context,
) -> Result<Closest> {
    if let [Choice { closest, .. }] = &mut choices[..]
        && let Some(closest) = closest.take()
    {
        return Ok(closest);
    }
    let (mut all, mut first) = (Closest::zeros(request.all.n_rows())?, 0);
    for (stratum, choice) in request.strata.iter().zip(choices) {
        let (own, offset) = match choice.closest {
            Some(closest) => (closest, first),
            None => (nearest_among(all_chosen, &stratum.rows, false, context)?, 0),
        };
        for (row, (place, gap)) in own.places.into_iter().zip(own.gaps).enumerate() {
            let row = stratum.position(row);
            (all.places[row], all.gaps[row]) = (offset + place, gap);
        }
        first += choice.rows.len();
    }
    Ok(all)
}

/// Each row's nearest of some points. With `apart`, points that equal the row are passed over.
/// Coordinates that take memory are made for a block of rows at a time.
pub(super) fn nearest_among(
    points: ArrayView2<f64>,
    rows: &MappedRows,
    apart: bool,
    context: &Context,
) -> Result<Closest> {
    const BLOCK_VALUES: usize = 1 << 18;
    let search = |rows: &MappedRows, context: &Context| {
        let find = if apart { closest_apart } else { closest };
        find(points, &rows.coordinates(context)?.space(), context)
    };
    // Each block prepares the points afresh, so it must have many more rows than they are.
    let step = (BLOCK_VALUES / points.ncols()).max(16 * points.nrows());
    if rows.is_lazy() || rows.n_rows() <= step {
        return search(rows, context);
    }
    let (mut all, stage) =
        (Closest::zeros(rows.n_rows())?, context.stage("assigning rows", rows.n_rows()));
    let outputs = all.places.chunks_mut(step).zip(all.gaps.chunks_mut(step));
    context.for_each(blocks(rows.n_rows(), step).zip(outputs), |(block, (places, gaps))| {
        let own = search(&rows.select(block)?, &context.on_one_thread())?;
        places.copy_from_slice(&own.places);
        gaps.copy_from_slice(&own.gaps);
        stage.advance(gaps.len())
    })?;
    Ok(all)
}
