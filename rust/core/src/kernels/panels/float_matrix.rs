//! A large result in the precision of the input.

use ndarray::Array2;

use crate::Float;

/// A matrix with a row per sample or component: `f32` for `f32` input, and `f64` for all other.
///
/// ```
/// let matrix = datapith::FloatMatrix::F32(ndarray::array![[0.5, 2.0]]);
/// assert_eq!(matrix.to_f64()[(0, 1)], 2.0);
/// ```
#[derive(Debug, Clone, PartialEq)]
pub enum FloatMatrix {
    /// Single precision.
    F32(Array2<f32>),
    /// Double precision.
    F64(Array2<f64>),
}

impl FloatMatrix {
    /// A copy in double precision.
    pub fn to_f64(&self) -> Array2<f64> {
        match self {
            Self::F32(matrix) => matrix.mapv(f64::from),
            Self::F64(matrix) => matrix.clone(),
        }
    }

    /// Takes row-major values without copying them.
    pub(crate) fn new<F: Float>(values: Vec<F>, columns: usize) -> Self {
        fn shaped<T>(values: Vec<T>, columns: usize) -> Array2<T> {
            Array2::from_shape_vec((values.len() / columns, columns), values).expect("whole rows")
        }
        match bytemuck::allocation::try_cast_vec(values) {
            Ok(values) => Self::F32(shaped(values, columns)),
            Err((_, values)) => Self::F64(shaped(bytemuck::allocation::cast_vec(values), columns)),
        }
    }
}
