//! Selection, factorisation, spatial indices and neighbours.

use datapith::ndarray::aview1;
use datapith::*;

use crate::dimensions::explained;
use crate::draw::Draw;

pub const COUNT: usize = 13;

pub fn call(function: usize, x: Table, draw: &mut Draw, context: &Context) -> Result<()> {
    let (rows, columns) = x.shape();
    let (count, max_iter, tol) = (draw.count(), draw.byte() % 16, draw.real());
    let DistanceOptions { metric, theiler, standardize, nan_policy, random_state, .. } =
        draw.distance();
    let rank = count.min(24);
    match function {
        0 => {
            let y = draw.maybe(|draw| draw.vector(rows));
            let options = FeatureOptions {
                method: draw.maybe(|draw| draw.named(&["redundancy", "relevance", "elimination"])),
                scales: draw.scales(),
                n_features: draw.maybe(Draw::count),
                min_explained: draw.maybe(Draw::real).unwrap_or(0.8),
                keep: draw.list(Draw::count),
                y_kind: draw.named(&["auto", "numeric", "classes"]),
                n_subsamples: draw.pick(&[0, 0, 2]),
                random_state,
                nan_policy,
                ..Default::default()
            };
            let result = select_features(x, y.as_deref().map(aview1), &options, context)?;
            explained(&result.scores, &result.notes)
        }
        1 => {
            let by_rows = draw.maybe(|draw| SubsetSize::Rows(draw.count()));
            let options = RepresentativeOptions {
                n_clusters: draw.flag().then_some(count),
                size: by_rows.or(draw.maybe(|draw| SubsetSize::Fraction(draw.real()))),
                objective: draw.named(&["typical", "distribution", "cover"]),
                keep: (0..draw.byte() % 4).map(|_| draw.count()).collect(),
                stratify: draw.maybe(|draw| (0..rows).map(|_| draw.byte() % 3).collect()),
                sample_weight: draw.maybe(|draw| draw.vector(rows)),
                target: draw.maybe(|draw| TraitTarget {
                    values: draw.vector(rows),
                    is_category: draw.flag(),
                }),
                metric: draw.named(&["euclidean", "cosine", "precomputed", "similarity"]),
                n_neighbors: draw.maybe(Draw::count),
                max_landmarks: draw.maybe(Draw::count).unwrap_or(200),
                standardize,
                max_iter,
                tol,
                random_state,
                nan_policy,
                ..Default::default()
            };
            if draw.byte().is_multiple_of(4) {
                let split = SplitOptions {
                    test_size: options.size.unwrap_or(SubsetSize::Fraction(0.2)),
                    objective: options.objective,
                    stratify: options.stratify,
                    metric: options.metric,
                    nan_policy,
                    ..Default::default()
                };
                let found = split_rows(x, &split, context)?;
                assert!(found.test.iter().all(|row| found.train.binary_search(row).is_err()));
                return Ok(());
            }
            let result = select_representatives(x, &options, context)?;
            assert!(result.indices.iter().all(|&row| row < rows));
            result.model.predict(&draw.matrix(9, columns), nan_policy, context).map(drop)
        }
        2 => {
            let options = FuzzyOptions {
                fuzziness: draw.maybe(|draw| 1.0 + draw.real()),
                init: draw.maybe(|draw| draw.matrix(rank, columns)),
                n_init: draw.maybe(|draw| draw.byte() % 3),
                sample_weight: draw.maybe(|draw| draw.vector(rows)),
                max_iter,
                tol,
                random_state,
                nan_policy,
                ..Default::default()
            };
            let result = fuzzy_cmeans(x, draw.flag().then_some(count), &options, context)?;
            explained(&[result.objective, result.partition_coefficient], &result.notes)
        }
        3 => {
            let options = MembershipOptions {
                fuzziness: 1.0 + draw.real(),
                nan_policy,
                ..Default::default()
            };
            fuzzy_memberships(x, draw.matrix(rank, columns).view(), &options, context).map(drop)
        }
        4..=6 => {
            let options = NmfOptions {
                loss: draw.named(&["frobenius", "kullback-leibler"]),
                solver: draw.named(&["auto", "hals", "mu"]),
                init: draw.named(&["nndsvda", "nndsvd", "nndsvdar", "fcm", "random"]),
                start: draw.maybe(|draw| (draw.matrix(rows, rank), draw.matrix(rank, columns))),
                l1: draw.maybe(Draw::range).unwrap_or_default(),
                l2: draw.maybe(Draw::range).unwrap_or_default(),
                max_components: draw.count(),
                max_iter,
                tol,
                random_state,
                nan_policy,
                ..Default::default()
            };
            let places = draw.list(|draw| draw.byte() as u32 % 8);
            let (starts, values) = (draw.list(Draw::count), draw.vector(places.len()));
            let sparse = SparseTable::new(columns, &starts, &places, &values);
            let x = if draw.flag() { NonNegative::Sparse(sparse) } else { NonNegative::Dense(x) };
            if function == 6 {
                return nmf_weights(x, draw.matrix(rank, columns).view(), &options, context)
                    .map(drop);
            }
            if function == 5 && draw.flag() {
                let (n_runs, loss) = (rank, options.loss);
                let runs = ConsensusOptions {
                    n_runs,
                    loss,
                    nan_policy,
                    max_iter,
                    tol,
                    random_state,
                    ..Default::default()
                };
                let result = consensus_nmf(x, count, &runs, context)?;
                let numbers = result.stability.iter().chain([&result.relative_error]);
                return explained(numbers, &result.notes);
            }
            let result = nmf(x, draw.flag().then_some(count), &options, context)?;
            explained(result.losses.iter().chain([&result.relative_error]), &result.notes)
        }
        7 => {
            let init = draw.maybe(|draw| draw.matrix(rows, rank));
            let options =
                SimilarityOptions { init, max_iter, tol, random_state, ..Default::default() };
            let result = if draw.flag() {
                symmetric_nmf(x, count, &options, context)?
            } else {
                orthogonal_nmf(x, count, &options, context)?
            };
            explained([&result.relative_error], &result.notes)
        }
        8 => {
            let mask = draw.matrix(rank, 5).mapv(|cell| cell > 0.3);
            let spatial = draw.spatial(&mask);
            let Some(values) = draw.maybe(|draw| draw.vector(rows)) else {
                let result = morisita_index(x, &spatial, context)?;
                return explained(&result.index, &result.notes);
            };
            let thresholds = draw.maybe(|draw| draw.list(Draw::real));
            let options = FunctionalOptions { thresholds, spatial, ..Default::default() };
            let result = functional_morisita(x, &values, &options, context)?;
            explained(&result.slopes, &result.notes)
        }
        9 => {
            let queries = draw.maybe(|draw| draw.matrix(40, columns));
            let queries = queries.as_ref().map(Table::from);
            let options = NeighborOptions {
                n_neighbors: count,
                queries,
                metric,
                theiler,
                nan_policy,
                ..Default::default()
            };
            let result = nearest_neighbors(x, &options, context)?;
            explained(&result.distances, &result.notes)
        }
        10 => crate::summary::call(x, draw, context),
        11 => {
            let result = intrinsic_dimension(x, &draw.distance(), context)?;
            explained([&result.estimate], &result.notes)
        }
        _ => {
            let radii = draw.list(Draw::real);
            let options =
                PairCountOptions { radii, metric, theiler, nan_policy, ..Default::default() };
            let result = pair_counts(x, &options, context)?;
            assert!(result.counts.iter().all(|&count| count <= result.n_pairs));
            Ok(())
        }
    }
}
