//! A sparse table gives the answers of its dense form.

use datapith::ndarray::Array2;
use datapith::*;

/// Calls `check` with the cells of `x` that are not 0, as a table.
fn with_sparse(x: &Array2<f64>, check: impl Fn(Table) -> Result<()>) -> Result<()> {
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in x.outer_iter() {
        for (column, &value) in (0..).zip(&row).filter(|cell| *cell.1 != 0.0) {
            columns.push(column);
            values.push(value);
        }
        starts.push(values.len());
    }
    check(SparseTable::new(x.ncols(), &starts, &columns, &values).table()?)
}

#[test]
fn gaps_are_filled_alike() -> Result<()> {
    let cause = |i: usize, j: usize| (((2 * i + j) as f64).sin() * 1e4).fract();
    let x = Array2::from_shape_fn((200, 5), |(i, j)| match (5 * i + j) % 47 {
        0 => f64::NAN,
        _ => (cause(i, 0) + cause(i, 1) * (j as f64 - 2.0)).max(0.0),
    });
    let options = IntrinsicOptions { nan_policy: NanPolicy::Use, ..Default::default() };
    let estimate = |x: Table| Ok(intrinsic_dimension(x, &options, &Context::new())?.estimate);
    let expected = estimate((&x).into())?;
    with_sparse(&x, |sparse| estimate(sparse).map(|found| assert_eq!(found, expected)))
}

#[test]
fn a_similarity_is_checked_alike() -> Result<()> {
    let mut x = Array2::from_shape_fn((60, 60), |(i, j)| f64::from(i / 30 == j / 30));
    let labels = |x: Table| Ok(symmetric_nmf(x, 2, &Default::default(), &Context::new())?.labels);
    let check = |x: &Array2<f64>| {
        let expected: Result<_> = labels(x.into());
        with_sparse(x, |sparse| {
            assert_eq!(labels(sparse), expected);
            Ok(())
        })?;
        expected
    };
    check(&x)?;
    x[(55, 3)] = 0.5;
    assert!(check(&x).unwrap_err().to_string().contains("row 55, column 3 is 0.5"));
    Ok(())
}
