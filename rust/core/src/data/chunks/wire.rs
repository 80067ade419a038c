//! Requests and partial results as bytes, for another process that runs the same build.

use ndarray::Array2;

use crate::base::buffer;
use crate::{Error, Result};

/// A value that can travel.
pub(crate) trait Wire: Sized {
    fn put(&self, out: &mut Vec<u8>) -> Result<()>;

    fn take(input: &mut &[u8]) -> Result<Self>;

    fn put_all(items: &[Self], out: &mut Vec<u8>) -> Result<()> {
        items.iter().try_for_each(|item| item.put(out))
    }

    fn take_all(len: usize, input: &mut &[u8]) -> Result<Vec<Self>> {
        let mut items = buffer::with_capacity(len)?;
        for _ in 0..len {
            items.push(Self::take(input)?);
        }
        Ok(items)
    }

    fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        self.put(&mut out).map(|()| out)
    }

    fn from_bytes(mut bytes: &[u8]) -> Result<Self> {
        Self::take(&mut bytes)
    }
}

pub(crate) fn garbled() -> Error {
    let message = "a worker and its client do not understand each other; install the same version of datapith on both";
    Error::InvalidInput(message.into())
}

macro_rules! numbers {
    ($($type:ty),+) => {$(
        impl Wire for $type {
            fn put(&self, out: &mut Vec<u8>) -> Result<()> {
                Self::put_all(&[*self], out)
            }

            fn take(input: &mut &[u8]) -> Result<Self> {
                input.split_off(..size_of::<Self>()).map(bytemuck::pod_read_unaligned).ok_or_else(garbled)
            }

            fn put_all(items: &[Self], out: &mut Vec<u8>) -> Result<()> {
                buffer::reserve(out, size_of_val(items))?;
                out.extend_from_slice(bytemuck::cast_slice(items));
                Ok(())
            }

            fn take_all(len: usize, input: &mut &[u8]) -> Result<Vec<Self>> {
                let bytes = input.split_off(..len.saturating_mul(size_of::<Self>())).ok_or_else(garbled)?;
                let mut items = buffer::zeros(len)?;
                bytemuck::cast_slice_mut(&mut items).copy_from_slice(bytes);
                Ok(items)
            }
        }
    )+};
}

numbers!(u8, u32, u64, u128, usize, i32, f32, f64);

/// `wire!(Type { a, b })` lets a struct travel, given all of its fields.
macro_rules! wire {
    ($type:ty { $($field:ident),+ }) => {
        impl $crate::data::chunks::Wire for $type {
            fn put(&self, out: &mut Vec<u8>) -> $crate::Result<()> {
                $($crate::data::chunks::Wire::put(&self.$field, out)?;)+
                Ok(())
            }

            fn take(input: &mut &[u8]) -> $crate::Result<Self> {
                Ok(Self { $($field: $crate::data::chunks::Wire::take(input)?),+ })
            }
        }
    };
}

/// `wire_as!(Type => Other, |value| to_other, |other| result)` lets a type travel as another.
macro_rules! wire_as {
    ($type:ty => $other:ty, |$value:ident| $there:expr, |$sent:pat_param| $back:expr) => {
        impl $crate::data::chunks::Wire for $type {
            fn put(&self, out: &mut Vec<u8>) -> $crate::Result<()> {
                let $value = self;
                <$other as $crate::data::chunks::Wire>::put(&$there, out)
            }

            fn take(input: &mut &[u8]) -> $crate::Result<Self> {
                let $sent = <$other as $crate::data::chunks::Wire>::take(input)?;
                $back
            }
        }
    };
}

pub(crate) use {wire, wire_as};

wire_as!(bool => u8, |flag| u8::from(*flag), |byte| Ok(byte != 0));
wire_as!(String => Vec<u8>, |text| text.clone().into(), |bytes| Self::from_utf8(bytes).map_err(|_| garbled()));
wire_as!([f64; 2] => (f64, f64), |pair| (*pair).into(), |pair| Ok(pair.into()));
wire_as!(
    Array2<f64> => ((usize, usize), Vec<f64>),
    |matrix| (matrix.dim(), buffer::collect(matrix.iter().copied())?),
    |(shape, values)| Self::from_shape_vec(shape, values).map_err(|_| garbled())
);

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) -> Result<()> {
        self.len().put(out)?;
        T::put_all(self, out)
    }

    fn take(input: &mut &[u8]) -> Result<Self> {
        T::take_all(usize::take(input)?, input)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, out: &mut Vec<u8>) -> Result<()> {
        self.is_some().put(out)?;
        T::put_all(self.as_slice(), out)
    }

    fn take(input: &mut &[u8]) -> Result<Self> {
        bool::take(input)?.then(|| T::take(input)).transpose()
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn put(&self, out: &mut Vec<u8>) -> Result<()> {
        self.0.put(out)?;
        self.1.put(out)
    }

    fn take(input: &mut &[u8]) -> Result<Self> {
        Ok((A::take(input)?, B::take(input)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_and_short_messages_are_errors() {
        let value = (vec![Some("é".to_string()), None], ndarray::array![[1.5, -0.0], [3.0, 4.0]]);
        let bytes = value.to_bytes().unwrap();
        assert_eq!(Wire::from_bytes(&bytes), Ok(value));
        assert!(<(Vec<Option<String>>, Array2<f64>)>::from_bytes(&bytes[..40]).is_err());
    }
}
