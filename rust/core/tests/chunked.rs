//! A method that has no route through chunks refuses them.

use datapith::chunks::{Chunk, Chunked, Job, Scheduler};
use datapith::ndarray::Array2;
use datapith::*;

struct Idle;

impl Scheduler for Idle {
    fn run(&self, _: &Job, _: &Context) -> Result<Vec<Vec<u8>>> {
        Err(Error::Cancelled)
    }
}

fn chunked(rows: &Array2<f64>) -> Result<Chunked<'static>> {
    let chunk = Chunk { table: rows.into(), side: None, index: 0, first_row: 0, state: Vec::new() };
    Chunked::new(Idle, vec![("all".into(), chunk.survey(&Context::new())?)], None)
}

#[test]
fn methods_that_need_every_row_say_so() -> Result<()> {
    let rows = Array2::from_shape_fn((60, 2), |(i, j)| ((i * i + 7 * j) % 61) as f64);
    let (narrow, square) = (chunked(&rows)?, chunked(&rows.dot(&rows.t()))?);
    let (x, context, two) = (narrow.table(), &Context::new(), Array2::eye(2));
    let model = select_representatives(&rows, &Default::default(), context)?.model;
    let of_two = RepresentativeOptions { size: Some(SubsetSize::Rows(2)), ..Default::default() };
    let subset = select_representatives(&rows, &of_two, context)?.model;
    let pairs = PairCountOptions { radii: vec![1.0], ..Default::default() };
    let queries = NeighborOptions { queries: Some(x), ..Default::default() };
    let outcomes = [
        pca_dimension(x, &Default::default(), context).map(drop),
        local_dimension(x, &Default::default(), context).map(drop),
        dimension_profile(x, &Default::default(), context).map(drop),
        series_dimension(x, &Default::default(), context).map(drop),
        nearest_neighbors(x, &Default::default(), context).map(drop),
        nearest_neighbors(&rows, &queries, context).map(drop),
        pair_counts(x, &pairs, context).map(drop),
        fuzzy_memberships(x, two.view(), &Default::default(), context).map(drop),
        nmf_weights(x, two.view(), &Default::default(), context).map(drop),
        symmetric_nmf(square.table(), 2, &Default::default(), context).map(drop),
        functional_morisita(x, &rows.column(0).to_vec(), &Default::default(), context).map(drop),
        MorisitaStream::new(&[(0.0, 61.0); 2], &[2, 4])?.add(x, context),
        model.predict(x, NanPolicy::Raise, context).map(drop),
        subset.stand_ins(x, NanPolicy::Raise, context).map(drop),
    ];
    for (i, outcome) in outcomes.into_iter().enumerate() {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains("the table is in chunks"), "call {i}: {message}");
    }
    Ok(())
}
