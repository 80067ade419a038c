//! Rows gathered by a small whole number, in one counting sort.

use crate::Result;
use crate::base::buffer;

pub(crate) struct Grouped {
    /// The rows of each group in turn, ascending within it.
    pub order: Vec<u32>,
    ends: Vec<u32>,
}

impl Grouped {
    /// `keys` has each row's group, which is below `n_groups`.
    pub fn new(keys: impl Iterator<Item = usize> + Clone, n_groups: usize) -> Result<Self> {
        let mut ends = buffer::zeros::<u32>(n_groups)?;
        keys.clone().for_each(|key| ends[key] += 1);
        let n_rows =
            ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut order = buffer::zeros(n_rows as usize)?;
        for (row, key) in (0..).zip(keys) {
            order[ends[key] as usize] = row;
            ends[key] += 1;
        }
        Ok(Self { order, ends })
    }

    pub fn rows(&self, group: usize) -> &[u32] {
        let start = group.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.order[start as usize..self.ends[group] as usize]
    }

    pub fn each_mut(&mut self) -> impl Iterator<Item = &mut [u32]> + Send {
        let (mut rest, mut start) = (&mut self.order[..], 0);
        self.ends.iter().filter_map(move |&end| {
            rest.split_off_mut(..(end - std::mem::replace(&mut start, end)) as usize)
        })
    }
}
