//! What part each column plays: a category, a dimension by itself, noise, or part of a shape.

use super::columns::{Column, Columns, Regressions};
use super::derived::{indicators, products};
use super::unrelated::unrelated_columns;
use crate::base::numeric::quantile;
use crate::prepare::FEWEST_ITEMS;
use crate::{Context, Result};

/// Among columns that share a unit, one under this share of their spread is narrow.
const NARROW: f64 = 0.5;
/// What a column has to itself is a dimension if it is over this share of its variance.
const OWN_SHARE: f64 = 0.2;
/// So many columns seldom have one spread by chance.
const FEWEST_ALIKE: usize = 5;

/// Positions in the space.
#[derive(Debug, Default)]
pub(super) struct Roles {
    /// The columns whose shape is to be measured.
    pub related: Vec<usize>,
    /// Whether most of those have few values, as the items of a survey do.
    pub are_items: bool,
    /// Each is one dimension.
    pub unrelated: Vec<usize>,
    /// Those of the unrelated that would be noise, if all columns shared a unit.
    pub doubtful: Vec<usize>,
    /// Whether those are so many and so alike that noise is as likely a reading as any.
    pub may_be_padded: bool,
    /// Whether the unrelated are the factors of an experiment, which have few values.
    pub is_factorial: bool,
    pub categories: Vec<usize>,
    /// Products of other columns.
    pub derived: Vec<usize>,
    /// Unrelated, and no wider than the noise of the others.
    pub noise: Vec<usize>,
}

/// What is known of the units.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Units {
    Shared,
    /// The table does not show a shared unit.
    Unknown,
    /// The caller asked for every column to be standardised.
    Unlike,
}

impl Roles {
    /// `given_spread` is that of a column of the space in the caller's units, and `is_number` says
    /// whether it is not a declared category.
    pub fn of(
        all: &Columns,
        units: Units,
        given_spread: &dyn Fn(&Column) -> f64,
        is_number: &dyn Fn(&Column) -> bool,
        context: &Context,
    ) -> Result<Self> {
        let indices = |chosen: &[usize]| Vec::from_iter(chosen.iter().map(|&j| all.each[j].index));
        let (derived, mut categories) = (products(all), indicators(all));
        let is_left = |j: &usize| !derived.contains(j) && categories.binary_search(j).is_err();
        let left = Vec::from_iter((0..all.len()).filter(is_left));
        let found = match left.len() == all.len() {
            true => unrelated_columns(all, context)?,
            false => unrelated_columns(&all.select(&left), context)?,
        };
        let is_apart = |j: usize| !all.each[j].is_dust;
        let mut unrelated =
            Vec::from_iter(found.iter().map(|&at| left[at]).filter(|&j| is_apart(j)));
        let mut related = Vec::from_iter(left.into_iter().filter(|j| !unrelated.contains(j)));

        let squares = related.iter().map(|&j| all.each[j].deviation.powi(2)).sum::<f64>();
        let narrow = NARROW * (squares / related.len().max(1) as f64).sqrt();
        let is_narrow = |j: usize| units == Units::Shared && all.each[j].deviation < narrow;
        let mut noise = Vec::new();
        if units != Units::Unlike {
            let spread = |j: usize| given_spread(&all.each[j]);
            noise = background(&related, &unrelated, &spread);
            unrelated.retain(|j| !noise.contains(j));
            noise.extend(at_common_noise(all, (&related, &unrelated), &spread, context)?);
            unrelated.retain(|j| !noise.contains(j));
        }
        if unrelated.iter().any(|&j| is_narrow(j)) {
            let (level, spread) = (noise_level(all, context)?, |j: usize| all.each[j].deviation);
            let is_noise = |&j: &usize| {
                let is_quiet = spread(j) < 3.0 * level || n_alike(j, &unrelated, &spread) >= 3;
                is_narrow(j) && (is_quiet || all.each[j].is_discrete())
            };
            noise.extend(unrelated.iter().copied().filter(is_noise));
            unrelated.retain(|j| !noise.contains(j));
        }

        let is_discrete = |j: &usize| all.each[*j].is_discrete();
        let n_items = related.iter().filter(|j| is_discrete(j)).count();
        let fewest = if n_items == related.len() { FEWEST_ITEMS / 2 } else { FEWEST_ITEMS };
        let are_items = n_items >= fewest && 3 * n_items >= 2 * related.len();
        categories.extend(unrelated.extract_if(.., |j| is_discrete(j)));
        if are_items {
            unrelated.extend(beside_items(all, &mut related, context)?);
        } else if units != Units::Shared || n_items < FEWEST_ITEMS {
            categories.extend(related.extract_if(.., |j| is_discrete(j) && !is_narrow(*j)));
        }
        if related.len() == 1 && is_apart(related[0]) {
            unrelated.append(&mut related);
        }
        let is_factorial = related.is_empty() && unrelated.is_empty();
        if is_factorial {
            let is_factor =
                |j: &mut usize| all.each[*j].has_even_steps() && is_number(&all.each[*j]);
            unrelated.extend(categories.extract_if(.., is_factor));
        }

        let spread = |j: usize| given_spread(&all.each[j]);
        let ends = |(low, high): (f64, f64), &j: &usize| (low.min(spread(j)), high.max(spread(j)));
        let (low, high) = related.iter().fold((f64::MAX, 0.0), ends);
        let widest = unrelated.iter().fold((low, high), ends).1;
        let is_in_quiet_crowd =
            |j: usize| 5.0 * spread(j) < widest && n_alike(j, &unrelated, &spread) >= FEWEST_ALIKE;
        let may_be_noise = |&j: &usize| match units {
            Units::Shared => is_narrow(j) || is_in_quiet_crowd(j),
            Units::Unlike => false,
            Units::Unknown if related.len() >= 3 && high < 10.0 * low => 2.0 * spread(j) < low,
            Units::Unknown => is_in_quiet_crowd(j),
        };
        let doubtful = Vec::from_iter(unrelated.iter().copied().filter(may_be_noise));
        // One wide column among many narrow ones is far likelier to be in a unit of its own.
        let n_wide =
            related.iter().chain(&unrelated).filter(|&&j| 5.0 * spread(j) >= widest).count();
        let may_be_padded = n_wide > 1 && doubtful.iter().any(|&j| is_in_quiet_crowd(j));
        categories.sort_unstable();
        noise.sort_unstable();
        unrelated.sort_unstable();
        Ok(Self {
            are_items,
            may_be_padded,
            is_factorial: is_factorial && !unrelated.is_empty(),
            related: indices(&related),
            unrelated: indices(&unrelated),
            doubtful: indices(&doubtful),
            categories: indices(&categories),
            derived: indices(&derived),
            noise: indices(&noise),
        })
    }
}

/// The unrelated columns, if they are many and all of one size under that of the related ones, as
/// the still pixels around a shape are. That shows a shared unit by itself.
fn background(related: &[usize], unrelated: &[usize], spread: &dyn Fn(usize) -> f64) -> Vec<usize> {
    if related.len().min(unrelated.len()) < FEWEST_ITEMS {
        return Vec::new();
    }
    let at = |columns: &[usize], share: f64| {
        quantile(&mut Vec::from_iter(columns.iter().map(|&j| spread(j))), share)
    };
    let (low, high, limit) = (at(unrelated, 0.1), at(unrelated, 0.8), 0.8 * at(related, 0.8));
    let is_background = high < limit && high < 10.0 * low;
    unrelated.iter().copied().filter(|&j| is_background && spread(j) < limit).collect()
}

/// The unrelated columns that are no wider than the noise of the related ones, if that noise is of
/// one size although their spreads are not. That too shows a shared unit.
fn at_common_noise(
    all: &Columns,
    (related, unrelated): (&[usize], &[usize]),
    spread: &dyn Fn(usize) -> f64,
    context: &Context,
) -> Result<Vec<usize>> {
    let ends = |size: &dyn Fn(usize) -> f64| {
        let mut sizes = Vec::from_iter(related.iter().map(|&j| size(j)));
        [0.1, 0.9].map(|share| quantile(&mut sizes, share))
    };
    if related.len() < FEWEST_ITEMS {
        return Ok(Vec::new());
    }
    let [narrow, wide] = ends(spread);
    if unrelated.iter().all(|&j| spread(j) > 1.2 * narrow) {
        return Ok(Vec::new());
    }
    let own = Regressions::of(&all.scores, context)?.uniquenesses;
    let [quiet, loud] = ends(&|j| spread(j) * own[j].sqrt());
    let is_common = loud / quiet < (wide / narrow).sqrt().min(1.5);
    let is_noise = |&j: &usize| is_common && spread(j) < 1.2 * loud && !all.each[j].is_discrete();
    Ok(unrelated.iter().copied().filter(is_noise).collect())
}

/// How many of `among` have about the spread of column `j`.
fn n_alike(j: usize, among: &[usize], spread: &dyn Fn(usize) -> f64) -> usize {
    among.iter().filter(|&&k| (0.75..1.33).contains(&(spread(k) / spread(j)))).count()
}

/// The median of what a regression on the others leaves of a column.
fn noise_level(all: &Columns, context: &Context) -> Result<f64> {
    let own = Regressions::of(&all.scores, context)?.uniquenesses;
    let residual = |(column, own): (&Column, f64)| column.deviation * own.sqrt();
    Ok(super::median(all.each.iter().zip(own).map(residual).collect()))
}

/// Takes a few finely measured columns from among the items, such as an age or a total score.
/// Returns those that have a dimension to themselves.
fn beside_items(all: &Columns, related: &mut Vec<usize>, context: &Context) -> Result<Vec<usize>> {
    /// Ratings run up to this many levels.
    const MOST_LEVELS: usize = 11;
    let uniquenesses = |chosen: &[usize]| {
        Regressions::of(&all.select(chosen).scores, context).map(|fit| fit.uniquenesses)
    };
    let is_fine = |(&j, own): (&usize, f64)| {
        let is_item =
            all.each[j].levels <= MOST_LEVELS || (own > 0.02 && all.each[j].is_coarse(own));
        (!is_item).then_some(j)
    };
    let fine = Vec::from_iter(related.iter().zip(uniquenesses(related)?).filter_map(is_fine));
    if fine.len() > FEWEST_ITEMS || related.len() > 128 {
        return Ok(Vec::new());
    }
    related.retain(|j| !fine.contains(j));
    let mut known = related.clone();
    for j in fine {
        known.push(j);
        if uniquenesses(&known)?[known.len() - 1] < OWN_SHARE {
            known.pop();
        }
    }
    Ok(known.split_off(related.len()))
}
