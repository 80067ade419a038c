//! Connected components, by union and find.

use super::Groups;
use crate::Result;
use crate::base::buffer;

/// Each item's parent, which never comes after it.
pub(crate) struct DisjointSets(Vec<usize>);

impl DisjointSets {
    pub fn new(size: usize) -> Result<Self> {
        buffer::collect(0..size).map(Self)
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }

    /// The sets, numbered by their first member.
    pub fn into_groups(self) -> Result<Groups> {
        let (mut labels, mut count) = (buffer::zeros(self.0.len())?, 0);
        for (item, &parent) in self.0.iter().enumerate() {
            labels[item] = if parent == item { count } else { labels[parent] };
            count += usize::from(parent == item);
        }
        Ok(Groups { labels, count })
    }

    /// The first member of the item's set.
    pub fn root(&mut self, mut item: usize) -> usize {
        while self.0[item] != item {
            self.0[item] = self.0[self.0[item]];
            item = self.0[item];
        }
        item
    }
}
