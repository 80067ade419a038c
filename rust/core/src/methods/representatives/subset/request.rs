//! The options of a subset, turned into strata that each know their rows, weights and quota.

use super::super::clusters::Clusters;
use super::super::options::{Objective, RepresentativeOptions, SubsetSize};
use super::objectives::{Choice, choose};
use super::strata::{Claim, Stratum, apportion};
use crate::base::buffer;
use crate::base::error::ensure_option;
use crate::base::note::counted;
use crate::data::points::Points;
use crate::kernels::rows::Grouped;
use crate::methods::fuzzy::relative_weights;
use crate::prepare::MappedRows;
use crate::{Context, Error, Result};

/// Weights count as numbers of rows, with the least as one row, but the mean as no more than this.
const MOST_ROWS_PER_WEIGHT: f64 = 16.0;
/// What is left of a weight that is too small to matter, or of a kept row's weight of zero.
const LEAST_WEIGHT: f64 = 1e-12;
/// More strata than this, if they average under two rows, are the values of a quantity.
const FEW_STRATA: usize = 20;

pub(in super::super) struct Request<'a> {
    pub(super) all: &'a MappedRows<'a>,
    /// Every row is in one. Rows of weight zero make the last, from which none is chosen.
    pub(super) strata: Vec<Stratum<'a>>,
    pub(super) size: usize,
    pub(super) objective: Objective,
    /// The strata that rows are chosen from.
    n_open: usize,
    random_state: u64,
}

impl<'a> Request<'a> {
    pub fn new(
        all: &'a MappedRows<'a>,
        size: &SubsetSize,
        options: &RepresentativeOptions,
    ) -> Result<Self> {
        let (points, objective, random_state) =
            (&all.points, options.objective, options.random_state);
        let kept = kept_rows(&options.keep, points)?;
        let mut weights =
            options.sample_weight.as_ref().map(|own| as_counts(own, points)).transpose()?;
        if let Some(weights) = &mut weights {
            kept.iter().for_each(|&row| weights[row] = weights[row].max(LEAST_WEIGHT));
        }
        let n_codes = options.stratify.iter().flatten().max().map_or(1, |last| last + 1);
        let code = |row: usize| match (&weights, &options.stratify) {
            (Some(weights), _) if weights[row] == 0.0 => n_codes,
            (_, Some(codes)) => codes[points.original_row(row)],
            _ => 0,
        };
        let stratum = |positions: Option<Vec<usize>>| {
            let own = positions.as_ref().map(|own| own.iter().copied());
            let rows = own.clone().map_or_else(|| Ok(all.clone()), |own| all.select(own))?;
            let own_weights = |(all, own): (&Vec<f64>, std::iter::Copied<_>)| {
                buffer::collect(own.map(|row: usize| all[row]))
            };
            let weights = weights.as_ref().zip(own).map(own_weights).transpose()?;
            Ok(Stratum {
                rows,
                positions,
                weights,
                kept: Vec::new(),
                kept_ranks: Vec::new(),
                quota: 0,
            })
        };
        let (mut strata, mut codes) = (Vec::new(), Vec::new());
        if weights.is_none() && options.stratify.is_none() {
            (strata, codes) = (vec![stratum(None)?], vec![0]);
        } else {
            let grouped = Grouped::new((0..all.n_rows()).map(code), n_codes + 1)?;
            for code in (0..=n_codes).filter(|&code| !grouped.rows(code).is_empty()) {
                let positions =
                    buffer::collect(grouped.rows(code).iter().map(|&row| row as usize))?;
                buffer::reserve(&mut strata, 1)?;
                strata.push(stratum(Some(positions))?);
                codes.push(code);
            }
        }
        for (rank, &row) in kept.iter().enumerate() {
            let own = &mut strata[codes.partition_point(|&other| other < code(row))];
            own.kept.push(
                own.positions.as_ref().map_or(row, |all| all.partition_point(|&at| at < row)),
            );
            own.kept_ranks.push(rank);
        }
        let n_open = codes.partition_point(|&code| code < n_codes);
        ensure_option!(
            n_open <= (all.n_rows() / 2).max(FEW_STRATA)
                || matches!(size, SubsetSize::PerStratum(_)),
            "stratify",
            "has {n_open} different labels among {} rows; pass classes, or put a quantity into bins",
            all.n_rows()
        );
        let mut request = Self { all, strata, size: 0, objective, n_open, random_state };
        request.set_quotas(size, &codes[..n_open], kept.len())?;
        Ok(request)
    }

    fn set_quotas(&mut self, size: &SubsetSize, codes: &[usize], n_kept: usize) -> Result<()> {
        let open = &mut self.strata[..self.n_open];
        let n_rows = open.iter().map(|stratum| stratum.rows.n_rows()).sum();
        self.size = size.among(n_rows, n_rows < self.all.n_rows())?;
        ensure_option!(
            n_kept <= self.size,
            "size",
            "is {} rows, but keep has {n_kept}; size counts the kept rows too, so ask for more",
            self.size
        );
        let SubsetSize::PerStratum(sizes) = size else { return self.apportion(true) };
        for (stratum, &code) in open.iter_mut().zip(codes) {
            let (fewest, most) = (stratum.kept.len(), stratum.rows.n_rows());
            stratum.quota = sizes.get(code).copied().unwrap_or(0);
            ensure_option!(
                (fewest..=most).contains(&stratum.quota),
                "size",
                "is {} for a stratum that has {}, {fewest} of them kept; ask for {fewest} to {most}",
                stratum.quota,
                counted(most, "row")
            );
        }
        let placed: usize = open.iter().map(|stratum| stratum.quota).sum();
        ensure_option!(placed == self.size, "size", "asks for rows of a stratum that has none");
        Ok(())
    }

    /// With `one_each`, every stratum gets a row if the size allows.
    fn apportion(&mut self, one_each: bool) -> Result<()> {
        let open = &mut self.strata[..self.n_open];
        let needed: usize = open.iter().map(|stratum| stratum.kept.len().max(1)).sum();
        let claims = buffer::collect(open.iter().map(|stratum| Claim {
            weight: stratum.total_weight(),
            fewest: stratum.kept.len().max(usize::from(one_each && needed <= self.size)),
            most: stratum.rows.n_rows(),
        }))?;
        let quotas = apportion(&claims, self.size)?;
        open.iter_mut().zip(quotas).for_each(|(stratum, quota)| stratum.quota = quota);
        Ok(())
    }

    /// For a test set, which must not take the only row of a stratum from the training set.
    pub fn leave_small_strata_out(&mut self) -> Result<()> {
        self.apportion(false)
    }

    /// The chosen rows alone, in no particular order.
    pub fn rows(&self, context: &Context) -> Result<Vec<usize>> {
        let choices = self.choose(None, false, context)?;
        let each = self.strata.iter().zip(&choices);
        buffer::collect(
            each.flat_map(|(own, choice)| choice.rows.iter().map(|&row| own.position(row))),
        )
    }

    pub(super) fn choose(
        &self,
        clusters: Option<&Clusters>,
        needs_closest: bool,
        context: &Context,
    ) -> Result<Vec<Choice>> {
        let stage = (self.strata.len() > 1).then(|| context.stage("choosing rows", self.size));
        context.map(self.strata.iter(), |(), stratum| {
            let mut choice = choose(stratum, self.objective, clusters, self.random_state, context)?;
            if needs_closest {
                choice.find_closest(stratum, context)?;
            }
            stage.iter().try_for_each(|stage| stage.advance(stratum.quota))?;
            Ok(choice)
        })
    }
}

/// The positions among `points` of rows of the caller's table, each once.
fn kept_rows(keep: &[usize], points: &Points) -> Result<Vec<usize>> {
    if keep.is_empty() {
        return Ok(Vec::new());
    }
    let valid = buffer::collect((0..points.n_rows()).map(|row| points.original_row(row)))?;
    let (mut kept, mut is_kept) = (buffer::with_capacity(keep.len())?, buffer::zeros(valid.len())?);
    for row in keep {
        let place = valid.binary_search(row).map_err(|_| Error::InvalidOption {
            name: "keep",
            problem: format!(
                "has row {row}, which was left out for a gap; pass nan_policy=\"use\""
            ),
        })?;
        if !std::mem::replace(&mut is_kept[place], true) {
            kept.push(place);
        }
    }
    Ok(kept)
}

/// The weights of `points`, scaled to serve as numbers of rows.
fn as_counts(weights: &[f64], points: &Points) -> Result<Vec<f64>> {
    let mut weights = relative_weights(weights, points)?.0;
    let positive = || weights.iter().copied().filter(|&weight| weight > 0.0);
    let mean = positive().sum::<f64>() / positive().count() as f64;
    let unit = positive().fold(1.0, f64::min).max(mean / MOST_ROWS_PER_WEIGHT);
    for weight in weights.iter_mut().filter(|weight| **weight > 0.0) {
        *weight = (*weight / unit).max(LEAST_WEIGHT);
    }
    Ok(weights)
}
