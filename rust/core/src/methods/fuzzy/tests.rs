use ndarray::{Array2, Axis};
use rand::RngExt;

use crate::Context;
use crate::base::random::seeded;
use crate::data::points::Points;
use crate::kernels::centers::{CRISP, CenterPass, WeightedRows};
use crate::kernels::panels::Frame;

fn uniform(shape: (usize, usize)) -> Array2<f64> {
    let mut random = seeded(shape.0 as u64, 0);
    Array2::from_shape_simple_fn(shape, || random.random())
}

fn rows(x: &Array2<f64>) -> WeightedRows<'_, f64> {
    WeightedRows::new(Points::new(x), Frame::default(), None)
}

#[test]
fn a_pass_matches_the_formulas() {
    let context = Context::new();
    for (n_rows, width, count) in [(1, 1, 1), (47, 3, 2), (700, 70, 13), (5000, 9, 5)] {
        let (x, centers) = (uniform((n_rows, width)), uniform((count + 1, width)));
        let gaps = Array2::from_shape_fn((n_rows, count + 1), |(i, c)| {
            (&x.row(i) - &centers.row(c)).pow2().sum()
        });
        let least = gaps.fold_axis(Axis(1), f64::MAX, |a, b| a.min(*b)).insert_axis(Axis(1));
        let labels = rows(&x).memberships(centers.view(), 2.0, &context).unwrap().1;
        assert!((0..n_rows).all(|i| gaps[(i, labels[i])] == least[(i, 0)]));
        for fuzziness in [CRISP, 1.3, 2.0, 4.0] {
            let shares = (&least / &gaps).powf(1.0 / (fuzziness - 1.0));
            let shares = &shares / &shares.sum_axis(Axis(1)).insert_axis(Axis(1));
            let pulls = shares.powf(fuzziness);
            let sums = rows(&x).sums(centers.view(), fuzziness, &context).unwrap();
            let errors = sums.moments.to_array().unwrap() - pulls.t().dot(&x);
            assert!(errors.abs().sum() < 1e-8);
            assert!((pulls.sum_axis(Axis(0)) - ndarray::aview1(&sums.mass)).abs().sum() < 1e-8);
            assert!((sums.objective - (&pulls * &gaps).sum()).abs() < 1e-8);
            assert!((sums.squared_memberships - shares.pow2().sum()).abs() < 1e-8);
        }
    }
}

#[test]
fn seeds_find_every_distinct_row_once() {
    let x = Array2::from_shape_fn((500, 2), |(i, j)| ((i % 7) * (j + 1)) as f64);
    let seeds = rows(&x).seeds(9, &mut seeded(0, 0), &Context::new()).unwrap();
    let mut kinds: Vec<usize> = seeds.iter().map(|row| row % 7).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, [0, 1, 2, 3, 4, 5, 6]);
}
