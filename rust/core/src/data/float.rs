//! The two precisions that kernels compute in.

use fearless_simd::SimdFloatElement;
use ndarray::{ArrayView2, NdFloat};

use super::table::Values;

/// `f32` or `f64`.
pub trait Float: NdFloat + SimdFloatElement + bytemuck::Pod {
    /// The nearest value of this type.
    fn of(value: f64) -> Self;

    /// The same value as an `f64`.
    fn wide(self) -> f64;

    #[doc(hidden)]
    fn view_of<'a>(values: Values<'a>) -> Option<ArrayView2<'a, Self>>;
}

macro_rules! float {
    ($type:ty, $variant:ident) => {
        impl Float for $type {
            #[inline(always)]
            fn of(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn wide(self) -> f64 {
                self.into()
            }

            fn view_of<'a>(values: Values<'a>) -> Option<ArrayView2<'a, Self>> {
                match values {
                    Values::$variant(view) => Some(view),
                    _ => None,
                }
            }
        }
    };
}

float!(f32, F32);
float!(f64, F64);
