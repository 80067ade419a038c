//! Drawing one of many pieces in proportion to its size, in constant time on average.

use rand::RngExt;

use crate::Result;
use crate::base::buffer;
use crate::base::random::Random;

pub(super) struct Picker {
    /// Running sums of the sizes.
    ends: Vec<f64>,
    /// Where the search starts, for each of some equal parts of the total.
    starts: Vec<usize>,
}

impl Picker {
    /// There must be a piece.
    pub fn new(sizes: impl Iterator<Item = f64>) -> Result<Self> {
        const SPARE_PARTS: usize = 1024;
        let mut total = 0.0;
        let ends = buffer::collect(sizes.map(|size| {
            total += size;
            total
        }))?;
        let (parts, mut piece) = (ends.len() + SPARE_PARTS, 0);
        let starts = buffer::collect((0..parts).map(|part| {
            while ends[piece] < total * (part as f64 / parts as f64) {
                piece += 1;
            }
            piece
        }))?;
        Ok(Self { ends, starts })
    }

    pub fn total(&self) -> f64 {
        self.ends[self.ends.len() - 1]
    }

    #[inline]
    pub fn pick(&self, random: &mut Random) -> usize {
        let share: f64 = random.random();
        let part = ((share * self.starts.len() as f64) as usize).min(self.starts.len() - 1);
        let mut piece = self.starts[part];
        while self.ends[piece] < share * self.total() {
            piece += 1;
        }
        piece
    }
}
