//! Memberships of any rows, given the centres.

use ndarray::ArrayView2;

use super::MembershipOptions;
use super::checks::{check_fuzziness, take_in_centers};
use super::fuzziness::copy_of;
use crate::data::validate::{Validated, validate};
use crate::kernels::centers::{WeightedRows, frame_for};
use crate::{Context, Float, FloatMatrix, Note, Result, Table};

/// How rows belong to clusters.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Memberships {
    /// A row per sample and a column per cluster. Rows sum to 1, or are NaN if left out.
    pub memberships: FloatMatrix,
    /// Each row's nearest centre, or −1 if it was left out.
    pub labels: Vec<i64>,
    /// What was done to the rows.
    pub notes: Vec<Note>,
}

/// The memberships of new rows in the clusters of a fit.
///
/// ```
/// use datapith::{Context, fuzzy_memberships};
/// use ndarray::array;
///
/// let (x, centers) = (array![[1.0]], array![[0.0], [3.0]]);
/// let found = fuzzy_memberships(&x, centers.view(), &Default::default(), &Context::new())?;
/// assert_eq!(found.memberships.to_f64(), array![[0.8, 0.2]]);
/// # Ok::<(), datapith::Error>(())
/// ```
pub fn fuzzy_memberships<'a>(
    x: impl Into<Table<'a>>,
    centers: ArrayView2<f64>,
    options: &MembershipOptions,
    context: &Context,
) -> Result<Memberships> {
    of_table(x.into(), centers, options, context)
}

fn of_table(
    table: Table,
    centers: ArrayView2<f64>,
    options: &MembershipOptions,
    context: &Context,
) -> Result<Memberships> {
    check_fuzziness(options.fuzziness)?;
    let mut notes = Vec::new();
    let mut valid = validate(table, options.nan_policy, &mut notes, context)?;
    match table.is_f32() {
        true => valid.refuse_extreme_cell::<f32>(context)?,
        false => valid.refuse_extreme_cell::<f64>(context)?,
    }
    take_in_centers(&mut valid.bounds, centers, "centers", context)?;
    let assign = if table.is_f32() { in_precision::<f32> } else { in_precision::<f64> };
    let (memberships, labels) = assign(&valid, centers, options.fuzziness, context)?;
    Ok(Memberships { memberships, labels, notes })
}

/// Memberships and labels with a row for each of the caller's. `valid`'s bounds hold the centres.
pub(super) fn in_precision<F: Float>(
    valid: &Validated,
    centers: ArrayView2<f64>,
    fuzziness: f64,
    context: &Context,
) -> Result<(FloatMatrix, Vec<i64>)> {
    let (frame, mut centers) = (frame_for::<F>(&valid.bounds), copy_of(centers)?);
    frame.enter(&mut centers);
    let rows = WeightedRows::<F>::new(valid.points.clone(), frame, None);
    let (memberships, labels) = rows.memberships(centers.view(), fuzziness, context)?;
    let (memberships, count) = (memberships.into_raw_vec_and_offset().0, centers.nrows());
    let labels = labels.into_iter().map(|label| label as i64).collect();
    let memberships = valid.points.per_table_row(memberships, F::nan())?;
    Ok((FloatMatrix::new(memberships, count), valid.points.per_table_row(labels, -1)?))
}
