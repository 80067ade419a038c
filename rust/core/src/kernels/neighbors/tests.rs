//! Every method against the definition.

use ndarray::Array2;
use proptest::prelude::*;
use rand::RngExt;

use super::pairs::count_by;
use super::plan::Method;
use super::queries::{Origin, Queries};
use super::repeats::Thinned;
use super::search::search_by;
use super::*;
use crate::Context;
use crate::base::random::seeded;
use crate::data::points::Points;
use crate::kernels::geometry::{Metric, Space};

/// Smooth values, ties, repeats, an offset, tight clusters far apart, outliers, rows of unlike length,
/// and one row that is half of the table.
fn table(kind: u8, shape: (usize, usize), seed: u64) -> Array2<f64> {
    let mut random = seeded(seed, 0);
    Array2::from_shape_fn(shape, |(i, j)| {
        let x: f64 = random.random();
        match kind {
            0 => x,
            1 => (x * 4.0).floor() * 0.1,
            2 => ((i % 5) * (j + 1)) as f64,
            3 => 1e9 + x,
            4 => f64::from((1e4 * (i % 3) as f64 + 1e-2 * x) as f32),
            5 => x * if i % 97 == 5 { 1e6 } else { 1.0 },
            6 => (x - 0.5) * (5.0 * (i as f64).sin()).exp(),
            7 => x * [1e-9, 1.0, 1e3, 1e-40, 1e25][i % 7 % 5 % (2 + seed as usize % 4)],
            _ => {
                if i % 2 == 0 {
                    0.5
                } else {
                    x
                }
            }
        }
    })
}

fn distance(x: &Array2<f64>, metric: Metric, a: usize, b: usize) -> f64 {
    let gaps = (0..x.ncols()).map(|j| (x[(a, j)] - x[(b, j)]).abs());
    match metric {
        Metric::Manhattan => gaps.sum(),
        Metric::Chebyshev => gaps.fold(0.0, f64::max),
        _ => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
    }
}

fn methods(metric: Metric) -> &'static [Method] {
    if metric == Metric::Euclidean {
        &[Method::Tree, Method::Tiles, Method::Strips]
    } else {
        &[Method::Tree]
    }
}

fn cases() -> impl Strategy<Value = (Array2<f64>, Metric, usize)> {
    let metrics = vec![Metric::Euclidean, Metric::Euclidean, Metric::Manhattan, Metric::Chebyshev];
    let rows = prop_oneof![4 => 12..200usize, 1 => 1025..1100usize];
    let width = prop_oneof![1..5usize, 5..70usize];
    (
        0..9u8,
        rows,
        width,
        any::<u64>(),
        prop::sample::select(metrics),
        prop_oneof![Just(0), 1..4usize],
    )
        .prop_map(|(kind, rows, width, seed, metric, theiler)| {
            (table(kind, (rows, width), seed), metric, theiler)
        })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 120,
        max_shrink_iters: 0,
        failure_persistence: None,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn neighbours_are_those_of_brute_force((x, metric, theiler) in cases(), k in 1..120usize) {
        let (n, context) = (x.nrows(), Context::new());
        let k = (k * k / 120).clamp(1, most_neighbors(n, theiler));
        let space = Space::of_coordinates(Points::new(&x), metric);
        let chosen: Vec<usize> = (0..n).rev().step_by(3).collect();
        let some = space.as_queries(chosen.clone());
        let all: Vec<usize> = (0..n).collect();
        let ways = [
            (Queries { space: &space, origin: Origin::AllRows, theiler }, &all),
            (Queries { space: &some, origin: Origin::Rows(&chosen), theiler }, &chosen),
            (Queries { space: &space, origin: Origin::Elsewhere, theiler: 0 }, &all),
        ];
        for (queries, rows) in ways {
            let found = search_by(Method::Scan, &space, &queries, k, &context).unwrap();
            for (query, &row) in rows.iter().enumerate().step_by(1 + n / 100) {
                let allowed = |&other: &usize| {
                    matches!(queries.origin, Origin::Elsewhere) || other.abs_diff(row) > theiler
                };
                let mut expected: Vec<_> =
                    (0..n).filter(allowed).map(|other| (distance(&x, metric, row, other), other)).collect();
                expected.sort_by(|a, b| a.0.total_cmp(&b.0));
                let listed = (0..k).map(|j| (found.distances[(query, j)], found.indices[(query, j)]));
                prop_assert!(listed.eq(expected[..k].iter().copied()));
            }
            if let Some(thinned) = Thinned::of(&space, &queries, k, &context).unwrap() {
                prop_assert!(thinned.search(&space, &queries, k, &context).unwrap() == found);
            }
            for &method in methods(metric) {
                let same = search_by(method, &space, &queries, k, &context).unwrap() == found;
                prop_assert!(same, "{method:?}");
            }
        }
    }

    #[test]
    fn pair_counts_are_those_of_brute_force((x, metric, theiler) in cases(), n_radii in 1..90usize) {
        let (n, context) = (x.nrows(), Context::new());
        let space = Space::of_coordinates(Points::new(&x), metric);
        let matrix = Array2::from_shape_fn((n, n), |(a, b)| distance(&x, metric, a, b));
        let precomputed = Space::of_coordinates(Points::new(&matrix), Metric::Precomputed);
        let mut radii: Vec<f64> = (0..n_radii).map(|i| matrix[(i % n, (i * i + 3) % n)]).collect();
        radii.sort_by(f64::total_cmp);
        let chosen: Vec<usize> = (0..n).step_by(4).collect();
        for chosen in [None, Some(&chosen[..])] {
            let counted = |a: usize, b: usize| if chosen.is_some() { a.is_multiple_of(4) } else { a < b };
            let pairs = matrix.indexed_iter().filter(|&((a, b), _)| counted(a, b) && a.abs_diff(b) > theiler);
            let mut distances: Vec<f64> = pairs.map(|(_, &distance)| distance).collect();
            distances.sort_unstable_by(f64::total_cmp);
            let within = radii.iter().map(|r| distances.partition_point(|d| d <= r) as u64).collect();
            let expected = PairCounts { within, total: distances.len() as u64 };
            let ways = methods(metric).iter().map(|&method| (method, &space));
            for (method, space) in ways.chain([(Method::Scan, &space), (Method::Scan, &precomputed)]) {
                let found = count_by(method, space, chosen, &radii, theiler, &context).unwrap();
                prop_assert_eq!(&found, &expected, "{:?}", method);
            }
        }
    }
}

#[test]
fn kept_sums_serve_any_choice_of_their_rows() {
    let (x, context) = (table(0, (90, 300), 3).mapv(|x| (3.0 * x).floor()), Context::new());
    let fresh = || Space::of_coordinates(Points::new(&x), Metric::Euclidean);
    let (space, measured) = (fresh(), Vec::from_iter((0..80).rev()));
    measure_ahead(&space.select_rows(measured.clone()), &context).unwrap();
    assert!(space.known_sums().is_none() && space.select_rows(vec![3, 85]).known_sums().is_none());
    for rows in [measured, (10..80).rev().collect(), (0..80).step_by(2).collect()] {
        let (known, plain) = (space.select_rows(rows.clone()), fresh().select_rows(rows));
        assert!(known.known_sums().is_some());
        let queries = Queries { space: &plain, origin: Origin::AllRows, theiler: 2 };
        let expected = search_by(Method::Tree, &plain, &queries, 9, &context).unwrap();
        assert!(nearest_of_all(&known, 9, 2, &context).unwrap() == expected);
    }
}

#[test]
fn very_wide_rows_give_the_same_bits_by_every_method() {
    let context = Context::new();
    for (kind, metric) in (0..9).zip([Metric::Euclidean, Metric::Correlation].into_iter().cycle()) {
        let x = table(kind, (70, 2500), 5);
        let mut space = Space::of_coordinates(Points::new(&x), metric);
        if kind == 2 {
            space = space.dithered(&[0.5; 2500], 1);
        }
        let some = space.as_queries(vec![5, 3, 69]);
        for (asking, origin) in [(&space, Origin::AllRows), (&some, Origin::Rows(&[5, 3, 69]))] {
            let queries = Queries { space: asking, origin, theiler: 1 };
            let by = |method| search_by(method, &space, &queries, 5, &context).unwrap();
            assert!(by(Method::Strips) == by(Method::Tree), "{kind}");
            assert!(by(Method::Tiles) == by(Method::Tree), "{kind}");
        }
        let exact = all_pairs::measure(&space, &context).unwrap();
        let close = strips::approximate(&space, &context).unwrap();
        for (a, b) in ndarray::indices((70, 70)) {
            assert!(
                (close.between(a, b) - exact.between(a, b)).abs() <= 1e-3 * exact.between(a, b)
            );
        }
    }
}

#[test]
fn pruning_loses_no_neighbour() {
    let (context, forms) = (Context::new(), table(0, (2, 9), 2));
    let chosen = Vec::from_iter((0..40_000).rev().step_by(37));
    for kind in [0, 1, 4, 5] {
        let x = table(kind, (40_000, 2), 1).dot(&forms);
        let space = Space::of_coordinates(Points::new(&x), Metric::Euclidean);
        let some = space.as_queries(chosen.clone());
        for (origin, theiler) in [(Origin::Rows(&chosen), 2), (Origin::Elsewhere, 0)] {
            let queries = Queries { space: &some, origin, theiler };
            let by = |method| search_by(method, &space, &queries, 7, &context).unwrap();
            assert!(by(Method::Tiles) == by(Method::Tree), "{kind}");
        }
    }
}

#[test]
fn sketches_lose_no_neighbour() {
    let (latent, context) = (table(5, (8000, 5), 1), Context::new());
    let forms = table(0, (5, 99), 2) - 0.5;
    let flat = latent.dot(&forms);
    for x in [flat.mapv(|angle| (4.0 * angle).sin()), flat] {
        let space = Space::of_coordinates(Points::new(&x), Metric::Euclidean);
        let chosen: Vec<usize> = (0..8000).step_by(2).collect();
        let some = space.as_queries(chosen.clone());
        for (queries, origin) in [(&space, Origin::AllRows), (&some, Origin::Rows(&chosen))] {
            let queries = Queries { space: queries, origin, theiler: 1 };
            let by = |method| search_by(method, &space, &queries, 6, &context).unwrap();
            assert!(by(Method::Tiles) == by(Method::Tree));
        }
    }
}
