//! The summary of a whole table, and what its report draws.

use datapith::ndarray::aview1;
use datapith::*;

use crate::draw::Draw;

pub fn call(x: Table, draw: &mut Draw, context: &Context) -> Result<()> {
    let (rows, columns) = x.shape();
    let target = draw.maybe(|draw| draw.vector(rows));
    let options = SummaryOptions {
        size: draw.maybe(|draw| SubsetSize::Rows(draw.count())),
        n_features: draw.maybe(Draw::count),
        nan_policy: draw.nan_policy(),
        screening: ScreenOptions { missing_values: draw.list(Draw::real), ..Default::default() },
        ..Default::default()
    };
    let found = summarize(x, target.as_deref().map(aview1), &options, context)?;
    assert_eq!(found.fields.len(), x.field(columns - 1) + 1);
    if let Some(chosen) = found.representatives {
        map_rows(x, &chosen.model, &chosen.indices, context)?;
        unusual_rows(x, &chosen.model, draw.count(), context)?;
    }
    if let Some(values) = target {
        target_trend(x, draw.count(), &TraitTarget { values, is_category: draw.flag() }, context)?;
    }
    Ok(())
}
