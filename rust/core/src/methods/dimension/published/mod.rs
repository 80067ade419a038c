//! Fourteen published estimators of dimension, under the names and conventions of scikit-dimension.
//!
//! Each evaluates its paper's formula on the rows as they are. None judges the answer.
//!
//! ```
//! use datapith::published::{Estimator, Options, TwoNn};
//! use datapith::{Context, ndarray::Array2};
//!
//! let square = Array2::from_shape_fn((2000, 2), |(i, j)| (((2 * i + j) as f64).sin() * 1e4).fract());
//! let estimator = Estimator::from(TwoNn::default());
//! let fitted = estimator.fit((&square).into(), &Options::default(), &Context::new())?;
//! assert_eq!(fitted.result.n_components(), Some(2));
//! # Ok::<(), datapith::Error>(())
//! ```

mod corr_int;
mod danco;
mod ess;
mod fisher;
mod fit;
mod formula;
mod gride;
mod knn;
mod lpca;
mod mada;
mod mind;
mod mle;
mod mom;
mod ph;
mod rank;
mod spline;
mod tle;
mod two_nn;

pub use corr_int::CorrInt;
pub use danco::{Danco, DancoVersion};
pub use ess::{Ess, EssVersion};
pub use fisher::{FisherS, separability_dimension};
pub use fit::{Combine, Estimator, Fitted, Options};
pub use gride::Gride;
pub use knn::Knn;
pub use lpca::{Lpca, LpcaRule};
pub use mada::Mada;
pub use mind::{MindMl, MindVersion};
pub use mle::Mle;
pub use mom::Mom;
pub use ph::Ph;
pub use rank::Null;
pub use tle::Tle;
pub use two_nn::{TwoNn, TwoNnFit};
