//! Selection by one question: how much of this column do those columns predict, on rows held out?

mod columns;
mod curve;
mod findings;
mod folds;
mod paths;
mod prune;
mod rebuild;
mod redundancy;
mod relevance;
mod sample;
mod scorer;
mod wide;

use self::columns::{Columns, MOST_CELLS, by_merit, others};
pub(super) use self::findings::Findings;
use self::findings::Shortfall;
use self::folds::Folds;
use self::rebuild::{Rebuilder, Rebuilt, outputs_of, smooth_basis};
use self::relevance::{MOST_SEARCHED, relevance};
pub(super) use self::sample::MOST_ROWS;
use super::options::ColumnRole;
use super::target::TargetKind;
use crate::base::buffer;
use crate::data::points::Points;
use crate::kernels::learners::{Feature, Outputs};
use crate::{Context, Result};

/// Under this many rows nothing can be held out.
const FEWEST_ROWS: usize = 32;
/// The rows on which columns are rebuilt from each other.
const SPANNING_ROWS: usize = 5000;
/// Past this many columns, trees for each would take too long, and few tables have a small cover.
const MOST_NARROW: usize = 100;

/// What the caller asked for. Columns are known by their places among the points.
pub(super) struct Ask {
    pub keep: Vec<usize>,
    pub n_features: Option<usize>,
    pub min_explained: f64,
    pub random_state: u64,
    /// Whether to rebuild the dropped columns even if the choice does not need it.
    pub wants_reasons: bool,
}

/// What became of a column, and why.
#[derive(Debug, Clone)]
pub(super) struct Account {
    pub role: ColumnRole,
    pub explained: f64,
    pub explained_by: Vec<usize>,
}

pub(super) struct Answer {
    /// Every column, the most useful first, and the held-out score of each start.
    pub order: Vec<usize>,
    pub scores: Vec<f64>,
    pub n_selected: usize,
    pub score_all: f64,
    pub accounts: Vec<Account>,
    pub findings: Findings,
}

/// The columns that are kept without a target, in order, with the scores of as many as were measured.
struct Spanning {
    order: Vec<usize>,
    scores: Vec<f64>,
    rebuilt: Vec<Rebuilt>,
    shortfall: Option<Shortfall>,
}

/// Chooses among the columns of `points`, all of which vary.
pub(super) fn choose(
    points: &Points,
    target: Option<(&[f64], TargetKind)>,
    ask: &Ask,
    context: &Context,
) -> Result<Answer> {
    let width = points.n_columns();
    let most = if target.is_some() {
        (MOST_CELLS / width).clamp(SPANNING_ROWS, MOST_ROWS)
    } else {
        SPANNING_ROWS
    };
    let drawn =
        sample::draw(points, target.map(|target| target.0), most, ask.random_state, context)?;
    let (mut rows, mut findings) =
        (drawn.rows, Findings { repeats: drawn.repeats, ..Findings::default() });
    if rows.len() < FEWEST_ROWS {
        return Ok(undecided(width, ask, Findings { too_few_rows: Some(rows.len()), ..findings }));
    }
    let feature = |rows: &[usize], (values, kind): (&[f64], TargetKind)| {
        let values = buffer::collect(rows.iter().map(|&row| values[row]))?;
        if kind == TargetKind::Classes {
            Feature::category(&values)
        } else {
            Feature::quantity(&values)
        }
    };
    let n_drawn = rows.len();
    if let Some(target) = target {
        // A rare class takes more rows to show what it depends on.
        let kurtosis = Outputs::values(&feature(&rows, target)?)?.kurtosis();
        rows.truncate(((2000.0 * kurtosis) as usize).max(16_000));
    }
    findings.sampled = (!drawn.is_whole || rows.len() < n_drawn).then_some(rows.len());
    let target = target.map(|target| feature(&rows, target)).transpose()?;
    let columns = Columns::new(points.select_rows(rows), context)?;
    let folds = Folds::new(&columns, target.as_ref(), context)?;
    match target {
        Some(target) => for_target(&columns, &target, &folds, ask, findings, context),
        None => for_table(&columns, &folds, ask, findings, context),
    }
}

fn undecided(width: usize, ask: &Ask, findings: Findings) -> Answer {
    let (order, n_selected) =
        ([&ask.keep[..], &others(width, &ask.keep)].concat(), ask.n_features.unwrap_or(width));
    let unknown = Rebuilt { share: f64::NAN, by: Vec::new() };
    let accounts = accounts(&order[..n_selected], vec![unknown; width], |_, _| ColumnRole::Cut);
    Answer {
        order,
        scores: vec![f64::NAN; width],
        n_selected,
        score_all: f64::NAN,
        accounts,
        findings,
    }
}

fn accounts(
    kept: &[usize],
    rebuilt: Vec<Rebuilt>,
    role: impl Fn(usize, f64) -> ColumnRole,
) -> Vec<Account> {
    let account = |(column, Rebuilt { share, by })| Account {
        role: role(column, share),
        explained: share,
        explained_by: by,
    };
    let mut accounts = Vec::from_iter(rebuilt.into_iter().enumerate().map(account));
    for &column in kept {
        accounts[column] =
            Account { role: ColumnRole::Kept, explained: 1.0, explained_by: Vec::new() };
    }
    accounts
}

fn for_table(
    columns: &Columns,
    folds: &Folds,
    ask: &Ask,
    findings: Findings,
    context: &Context,
) -> Result<Answer> {
    let width = columns.len();
    let search = if width <= MOST_NARROW { redundancy::narrow } else { wide::wide };
    let Spanning { mut order, mut scores, rebuilt, shortfall } =
        search(columns, folds, ask, context)?;
    let (n_selected, rest) = (order.len(), others(width, &order));
    let losses = Vec::from_iter(rebuilt.iter().map(|rebuilt| 1.0 - rebuilt.share));
    let role =
        |_, share| if share >= ask.min_explained { ColumnRole::Redundant } else { ColumnRole::Cut };
    let accounts = accounts(&order, rebuilt, role);
    order.extend(by_merit(&rest, &Vec::from_iter(rest.iter().map(|&column| losses[column]))));

    // From the last kept column on, the curve follows the accounts, so that the two tell one story.
    let measured = scores.len().min(n_selected).saturating_sub(1);
    scores.resize(width, 1.0);
    scores[width - 1] = 1.0;
    for place in (0..width - 1).rev() {
        let next = scores[place + 1];
        scores[place] = if place >= measured {
            next - losses[order[place + 1]] / width as f64
        } else {
            scores[place].min(next)
        };
    }
    Ok(Answer {
        order,
        scores,
        n_selected,
        score_all: 1.0,
        accounts,
        findings: Findings { shortfall, ..findings },
    })
}

fn for_target(
    columns: &Columns,
    target: &Feature,
    folds: &Folds,
    ask: &Ask,
    findings: Findings,
    context: &Context,
) -> Result<Answer> {
    let found = relevance(columns, &Outputs::values(target)?, folds, ask, context)?;
    let kept = &found.order[..found.n_selected];
    let rebuilt = match ask.wants_reasons && !kept.is_empty() {
        true => from_kept(columns, folds, kept, context)?,
        false => vec![Rebuilt::default(); columns.len()],
    };
    let role = |column: usize, share: f64| match found.is_related[column] && !kept.is_empty() {
        _ if share >= ask.min_explained => ColumnRole::Redundant,
        true if ask.n_features.is_some() => ColumnRole::Cut,
        true => ColumnRole::Redundant,
        false => ColumnRole::Irrelevant,
    };
    let findings = Findings {
        leaks: found.leaks,
        is_ranked: target.has_heavy_tails(),
        is_screened: columns.len() > MOST_SEARCHED + ask.keep.len(),
        ..findings
    };
    let accounts = accounts(kept, rebuilt, role);
    Ok(Answer {
        order: found.order,
        scores: found.scores,
        n_selected: found.n_selected,
        score_all: found.score_all,
        accounts,
        findings,
    })
}

/// How far the columns that were `kept` for a target rebuild each of the others.
fn from_kept(
    columns: &Columns,
    folds: &Folds,
    kept: &[usize],
    context: &Context,
) -> Result<Vec<Rebuilt>> {
    let kept = &kept[..kept.len().min(curve::MOST_STEPS)];
    if columns.len() > MOST_NARROW {
        return wide::from_kept(
            columns,
            folds,
            kept,
            smooth_basis(columns.n_rows() / 2, kept.len()),
            context,
        );
    }
    let inputs = columns.some(kept, context)?;
    let rebuilder = Rebuilder::quick(&inputs, folds, context)?;
    let (all, stage) =
        (Vec::from_iter(0..kept.len()), context.stage("rebuilding columns", columns.len()));
    context.map(0..columns.len(), |(), column| {
        stage.advance(1)?;
        if kept.contains(&column) {
            return Ok(Rebuilt::default());
        }
        let target = outputs_of(&columns.some(&[column], context)?)?.remove(0);
        let mut rebuilt =
            rebuilder.rebuild(&rebuilder.target(&target, context)?, &all, None, context)?;
        rebuilt.by.iter_mut().for_each(|place| *place = kept[*place]);
        Ok(rebuilt)
    })
}
