//! Tables and option values from the fuzzer's bytes. When they run out, every draw is the first choice.

use std::str::FromStr;

use datapith::ndarray::Array2;
use datapith::{DistanceOptions, Kind, NanPolicy, SpatialOptions, Window};

const EXTREMES: [f64; 14] =
    [0.0, 1.0, 0.5, 2.0, 5e-324, 1e-310, 1e-300, 1e-160, 1e-40, 1e-9, 1e38, 1e160, 1e300, f64::MAX];

pub struct Draw<'a>(pub std::slice::Iter<'a, u8>);

impl Draw<'_> {
    pub fn byte(&mut self) -> usize {
        self.0.next().map_or(0, |&byte| byte.into())
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.byte() % choices.len()]
    }

    pub fn flag(&mut self) -> bool {
        self.byte() % 2 == 1
    }

    pub fn named<T: FromStr<Err = datapith::Error>>(&mut self, names: &[&str]) -> T {
        self.pick(names).parse().expect("a listed name")
    }

    pub fn maybe<T>(&mut self, draw: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.flag().then(|| draw(self))
    }

    pub fn list<T>(&mut self, mut draw: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.byte() % 8).map(|_| draw(self)).collect()
    }

    pub fn count(&mut self) -> usize {
        match self.byte() {
            small @ ..240 => small % 24,
            _ => self.pick(&[100, 1000, 1 << 16, 1 << 31, 1 << 32, usize::MAX / 2, usize::MAX]),
        }
    }

    pub fn real(&mut self) -> f64 {
        match self.byte() {
            plain @ ..192 => plain as f64 / 128.0,
            192..232 => self.pick(&EXTREMES),
            232..252 => -self.pick(&EXTREMES),
            _ => self.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY]),
        }
    }

    pub fn range(&mut self) -> (f64, f64) {
        (self.real(), self.real())
    }

    pub fn scales(&mut self) -> Option<Vec<u64>> {
        self.maybe(|draw| draw.list(|draw| draw.count() as u64))
    }

    pub fn nan_policy(&mut self) -> NanPolicy {
        self.named(&["omit", "raise", "use"])
    }

    pub fn kinds(&mut self, columns: usize) -> Vec<Kind> {
        let names = ["number", "category", "ordered", "date", "identifier", "text"];
        let kinds: [Kind; 4] = std::array::from_fn(|_| self.named(&names));
        kinds.into_iter().cycle().take(columns).collect()
    }

    /// Fields of one column each, or vectors of a few.
    pub fn fields(&mut self, columns: usize) -> Vec<usize> {
        let width = self.pick(&[1, 1, 1, 2, 5]);
        (0..columns).map(|column| column / width).collect()
    }

    /// A pattern that a few bytes describe, with some cells overwritten.
    pub fn matrix(&mut self, rows: usize, columns: usize) -> Array2<f64> {
        let (pattern, seed, levels) = (self.byte() % 8, self.byte(), self.byte() as f64 + 1.0);
        let noise = |i: usize, j: usize| {
            let mixed = ((seed << 40 | i << 20 | j) as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            ((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 11) as f64 / 2f64.powi(53)
        };
        let size = self.maybe(Self::real).unwrap_or(1.0);
        let mut matrix = Array2::from_shape_fn((rows, columns), |(i, j)| {
            size * match pattern {
                0 => noise(i, j),
                1 => (noise(i, 0) * noise(0, j) + noise(i, 1) * noise(1, j)).sin(),
                2 => (noise(i, j) * levels).floor() / levels,
                3 => noise(i % levels as usize, j),
                4 => noise(i % 3, j) + noise(i, j) / levels.powi(6),
                5 => noise(i, j).powf(levels),
                6 if noise(j, i) < 0.1 => f64::NAN,
                6 => (noise(i, j) * levels).floor(),
                _ => (noise(i, 0) - noise(j, 0)).abs(),
            }
        });
        if !matrix.is_empty() {
            for (i, j, value) in self.list(|draw| (draw.byte(), draw.byte(), draw.real())) {
                match (i, j) {
                    (240.., _) => matrix.column_mut(j % columns).mapv_inplace(|x| x * value),
                    (_, 240..) => matrix.row_mut(i % rows).fill(value),
                    _ => matrix[(i % rows, j % columns)] = value,
                }
            }
        }
        matrix
    }

    pub fn vector(&mut self, len: usize) -> Vec<f64> {
        self.matrix(len, 1).into_iter().collect()
    }

    pub fn distance(&mut self) -> DistanceOptions {
        DistanceOptions {
            metric: self.named(&[
                "euclidean",
                "chebyshev",
                "manhattan",
                "cosine",
                "correlation",
                "precomputed",
            ]),
            theiler: self.maybe(Self::count).unwrap_or(0),
            standardize: self.pick(&[
                datapith::Standardize::Auto,
                datapith::Standardize::Always,
                datapith::Standardize::Never,
            ]),
            nan_policy: self.nan_policy(),
            random_state: self.byte() as u64,
            ..Default::default()
        }
    }

    pub fn spatial<'a>(&mut self, mask: &'a Array2<bool>) -> SpatialOptions<'a> {
        let window = match self.byte() % 4 {
            0 => None,
            1 => Some(Window::Rectangle(self.list(Self::range))),
            2 => Some(Window::Mask {
                pixels: mask.view().into_dyn(),
                bounds: self.list(Self::range),
            }),
            _ => Some(Window::Polygons(vec![self.list(|d| d.list(|d| d.range().into()))])),
        };
        // A fine grid over an outline is slow by its nature.
        let finest = if window.is_some() { 100 } else { u64::MAX };
        let scales = self.scales().map(|all| all.into_iter().map(|s| s.min(finest)).collect());
        let mut options = SpatialOptions { window, scales, ..Default::default() };
        options.order = self.maybe(Self::count).unwrap_or(2);
        options.nan_policy = self.nan_policy();
        options.envelope.n_simulations = Some(self.pick(&[0, 9]));
        options.envelope.confidence = self.maybe(Self::real).unwrap_or(0.5);
        options
    }
}
