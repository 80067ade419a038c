//! Small clusters that the sample of landmarks missed. Their rows first show up as outliers.

use std::cmp::Reverse;

use super::Input;
use super::scores::Scores;
use crate::base::buffer;
use crate::kernels::neighbors::nearest_of_all;
use crate::kernels::ward::DisjointSets;
use crate::{Context, Result};

/// A group has more rows than this. With fewer, chance gaps in a long tail would pass for groups.
const LINKS: usize = 20;
const MOST_EXAMINED: usize = 1 << 15;
const LANDMARKS_PER_GROUP: usize = 32;

/// New landmarks for the `most` largest groups of outliers whose neighbours all lie in the group.
pub(super) fn landmarks_of_far_groups(
    input: &Input,
    (scores, fences): (&Scores, &[f64]),
    most: usize,
    context: &Context,
) -> Result<Vec<usize>> {
    let excess = |row: usize| scores.radii[row] - fences[scores.labels[row]];
    let outliers = input.distinct.rows.iter().copied().filter(|&row| excess(row) > 0.0);
    let outliers = buffer::collect(outliers.take(MOST_EXAMINED))?;
    if outliers.len() <= LINKS || most == 0 {
        return Ok(Vec::new());
    }
    let nearest = nearest_of_all(&input.space.select_rows(outliers.clone()), LINKS, 0, context)?;
    // A radius changes no faster than the row moves, so every row inside the fence is at least the
    // excess away. Where that is small, such rows may be among the true neighbours.
    let touches = |i: usize| excess(outliers[i]) < 0.5 * nearest.distances[(i, LINKS - 1)];
    let mut attached = buffer::collect((0..outliers.len()).map(touches))?;
    let mut links = buffer::collect(nearest.indices.indexed_iter().map(|((i, _), &to)| (to, i)))?;
    links.sort_unstable();
    let mut pending = buffer::collect((0..outliers.len()).filter(|&i| attached[i]))?;
    while let Some(reached) = pending.pop() {
        let from_here = &links[links.partition_point(|link| link.0 < reached)..];
        for &(_, from) in from_here.iter().take_while(|link| link.0 == reached) {
            if !std::mem::replace(&mut attached[from], true) {
                pending.push(from);
            }
        }
    }
    let mut sets = DisjointSets::new(outliers.len())?;
    links.iter().filter(|link| !attached[link.1]).for_each(|&(to, from)| sets.join(to, from));
    let labels = sets.into_groups()?.labels;
    let mut apart = buffer::collect((0..outliers.len()).filter(|&i| !attached[i]))?;
    apart.sort_unstable_by_key(|&i| (labels[i], i));
    let mut groups: Vec<&[usize]> = apart.chunk_by(|&a, &b| labels[a] == labels[b]).collect();
    groups.sort_unstable_by_key(|group| (Reverse(group.len()), group[0]));
    let chosen = groups.iter().take(most).flat_map(|group| group.iter().take(LANDMARKS_PER_GROUP));
    buffer::collect(chosen.map(|&i| outliers[i]))
}
