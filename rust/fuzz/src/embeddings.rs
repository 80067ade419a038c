//! Comparisons, queries, lists of neighbours, sparse tables, and scikit-dimension's estimators.

use datapith::published::{self as papers, Estimator};
use datapith::*;

use crate::dimensions::explained;
use crate::draw::Draw;

pub fn compare(
    x: Table,
    distance: DistanceOptions,
    draw: &mut Draw,
    context: &Context,
) -> Result<()> {
    let n_rows = draw.byte();
    let (other, mut options) = (draw.matrix(n_rows, x.shape().1), CompareOptions::default());
    options.method = draw.named(&[
        "levina_bickel",
        "two_nn",
        "intrinsic",
        "correlation",
        "spanning_tree",
        "participation_ratio",
    ]);
    (options.n_samples, options.distance) = (draw.maybe(Draw::count), distance);
    let found = compare_dimensions(&[x, (&other).into()], &options, context)?;
    explained(found.results.iter().map(|result| &result.estimate), &found.notes)
}

pub fn at_queries(
    x: Table,
    distance: DistanceOptions,
    draw: &mut Draw,
    context: &Context,
) -> Result<()> {
    let (n_neighbors, method) = (draw.count(), draw.named(&["levina_bickel", "pca"]));
    let (queries, options) = (
        draw.matrix(5, x.shape().1),
        LocalOptions { n_neighbors, method, distance, ..Default::default() },
    );
    let found = local_dimension_at(x, &queries, &options, context)?;
    explained(&found.dimensions, &found.notes)
}

/// The lists of a search, with some of their distances overwritten.
pub fn from_lists(
    x: Table,
    distance: DistanceOptions,
    draw: &mut Draw,
    context: &Context,
) -> Result<()> {
    let DistanceOptions { metric, nan_policy, .. } = distance;
    let options =
        NeighborOptions { n_neighbors: draw.count(), metric, nan_policy, ..Default::default() };
    let mut lists = nearest_neighbors(x, &options, context)?;
    let (count, k) = lists.distances.dim();
    for (row, rank, value) in draw.list(|draw| (draw.byte(), draw.byte(), draw.real())) {
        lists.distances[(row % count, rank % k)] = value;
    }
    let (values, notes) = match draw.byte() % 4 {
        0 => two_nn_dimension(&lists, &Default::default(), context)
            .map(|x| (vec![x.dimension], x.notes)),
        1 => levina_bickel_dimension(&lists, &Default::default(), context)
            .map(|x| (vec![x.dimension], x.notes)),
        2 => local_dimension(&lists, &Default::default(), context).map(|x| (x.dimensions, x.notes)),
        _ => {
            dimension_profile(&lists, &Default::default(), context).map(|x| (x.dimensions, x.notes))
        }
    }?;
    explained(&values, &notes)
}

/// A sparse table must have the neighbours of its dense form.
pub fn sparse(
    (n_rows, width): (usize, usize),
    distance: DistanceOptions,
    draw: &mut Draw,
    context: &Context,
) -> Result<()> {
    let (width, period) = (8 * width, draw.byte() + 1);
    let mut dense = draw.matrix(n_rows, width);
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for (i, mut row) in dense.rows_mut().into_iter().enumerate() {
        for (j, value) in row.iter_mut().enumerate() {
            if (i * i + j * (i % 7 + 1)) % period == 0 {
                columns.push(j as u32);
                values.push(*value);
            } else {
                *value = 0.0;
            }
        }
        starts.push(columns.len());
    }
    let x = SparseTable::new(width, &starts, &columns, &values).table()?;
    let DistanceOptions { metric, theiler, nan_policy, .. } = distance;
    let options = NeighborOptions {
        n_neighbors: draw.count(),
        metric,
        theiler,
        nan_policy,
        queries: None,
        ..Default::default()
    };
    let found = nearest_neighbors(x, &options, context)?;
    if metric != Metric::Cosine {
        assert_eq!(found.indices, nearest_neighbors(&dense, &options, context)?.indices);
    }
    let result = intrinsic_dimension(x, &distance, context)?;
    explained(&[result.dimension], &result.notes)
}

pub fn published(
    x: Table,
    distance: DistanceOptions,
    draw: &mut Draw,
    context: &Context,
) -> Result<Dimension> {
    let mut estimator: Estimator = match draw.byte() % 14 {
        0 => papers::CorrInt::default().into(),
        1 => papers::Danco::default().into(),
        2 => papers::Ess::default().into(),
        3 => papers::FisherS::default().into(),
        4 => papers::Gride::default().into(),
        5 => papers::Knn::default().into(),
        6 => papers::Lpca::default().into(),
        7 => papers::Mada::default().into(),
        8 => papers::MindMl::default().into(),
        9 => papers::Mle::default().into(),
        10 => papers::Mom::default().into(),
        11 => papers::Ph::default().into(),
        12 => papers::Tle::default().into(),
        _ => papers::TwoNn::default().into(),
    };
    match &mut estimator {
        Estimator::CorrInt(own) => (own.k1, own.k2) = (draw.count(), draw.count()),
        Estimator::Danco(own) => (own.k, own.max_dimension) = (draw.count(), Some(draw.byte() % 8)),
        Estimator::Ess(own) => (own.d, own.ver) = (draw.count(), draw.named(&["a", "b"])),
        Estimator::FisherS(own) => own.conditional_number = 10.0 * draw.real(),
        Estimator::Gride(own) => {
            (own.n1, own.n2, own.multiscale) = (draw.count(), draw.maybe(Draw::count), draw.flag());
        }
        Estimator::Knn(own) => (own.k, own.gamma) = (draw.count(), draw.real()),
        Estimator::Lpca(own) => {
            own.ver = draw.named(&[
                "FO",
                "Fan",
                "maxgap",
                "ratio",
                "participation_ratio",
                "Kaiser",
                "broken_stick",
                "MP",
                "GD",
                "KN",
                "Minka",
                "parallel",
                "denoised",
            ]);
            (own.center, own.n_permutations) = (draw.flag(), draw.byte() % 3);
        }
        Estimator::MindMl(own) => (own.k, own.max_dimension) = (draw.count(), draw.count()),
        Estimator::Mle(own) => {
            (own.sigma, own.pooled) =
                (draw.real(), draw.maybe(|draw| (draw.count(), draw.count())));
        }
        Estimator::Ph(own) => {
            (own.alpha, own.nsteps, own.subsamples) = (draw.list(Draw::real), 3, 1)
        }
        Estimator::Tle(own) => own.epsilon = draw.real(),
        Estimator::TwoNn(own) => own.discard_fraction = draw.real(),
        _ => {}
    }
    let mut options = papers::Options::default();
    (options.metric, options.standardize) = (distance.metric, distance.standardize);
    (options.nan_policy, options.smooth) = (distance.nan_policy, draw.flag());
    options.n_neighbors = Some(draw.byte() % 24);
    let fit = if draw.flag() { Estimator::fit } else { Estimator::fit_pointwise };
    Ok(fit(&estimator, x, &options, context)?.result)
}
