//! A buffer's elements on the host, and single numbers as manifests, snapshots and reports spell them.

use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The type of a buffer's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    /// `unsigned char`.
    #[serde(alias = "unsigned char")]
    U8,
    /// `int`.
    #[serde(alias = "int")]
    I32,
    /// `unsigned`.
    #[serde(alias = "unsigned")]
    U32,
    /// `long long`.
    #[serde(alias = "long long")]
    I64,
    /// `float`.
    #[serde(alias = "float")]
    F32,
    /// `double`.
    #[serde(alias = "double")]
    F64,
}

impl Type {
    /// The type with this name, ours or CUDA's.
    pub(super) fn named(name: &str) -> Result<Self, String> {
        Self::deserialize(de::value::StrDeserializer::<de::value::Error>::new(name)).map_err(|error| error.to_string())
    }

    /// The size of one element.
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The name that CUDA C++ has for it.
    pub fn in_cuda(self) -> &'static str {
        match self {
            Self::U8 => "unsigned char",
            Self::I32 => "int",
            Self::U32 => "unsigned",
            Self::I64 => "long long",
            Self::F32 => "float",
            Self::F64 => "double",
        }
    }

    /// Stores a number, converted as a C cast would.
    fn store(self, number: Number, to: &mut [u8]) {
        match self {
            Self::U8 => to[0] = number.as_i64() as u8,
            Self::I32 | Self::U32 => to.copy_from_slice(&(number.as_i64() as u32).to_le_bytes()),
            Self::I64 => to.copy_from_slice(&number.as_i64().to_le_bytes()),
            Self::F32 => to.copy_from_slice(&(number.as_f64() as f32).to_le_bytes()),
            Self::F64 => to.copy_from_slice(&number.as_f64().to_le_bytes()),
        }
    }
}

/// A Rust type that elements can have.
pub trait Scalar: bytemuck::Pod {
    /// Its name in a manifest.
    const TYPE: Type;
}

macro_rules! scalars {
    ($($rust:ty => $name:ident),*) => { $(impl Scalar for $rust { const TYPE: Type = Type::$name; })* };
}
scalars!(u8 => U8, i32 => I32, u32 => U32, i64 => I64, f32 => F32, f64 => F64);

/// The elements of one buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    ty: Type,
    len: usize,
    /// Words, so that the bytes are aligned for every type.
    words: Vec<u64>,
}

impl Array {
    /// A copy of Rust values.
    pub fn of<T: Scalar>(values: &[T]) -> Self {
        Self::from_bytes(T::TYPE, bytemuck::cast_slice(values))
    }

    /// A copy of device memory.
    pub(crate) fn from_bytes(ty: Type, bytes: &[u8]) -> Self {
        let mut array = Self::zeros(ty, bytes.len() / ty.bytes());
        array.bytes_mut().copy_from_slice(bytes);
        array
    }

    /// Computes each element from its index, on all cores.
    pub(super) fn from_fn(ty: Type, len: usize, element: &(dyn Fn(usize) -> Number + Sync)) -> Self {
        const CHUNK: usize = 1 << 16;
        let mut array = Self::zeros(ty, len);
        array.bytes_mut().par_chunks_mut(CHUNK * ty.bytes()).enumerate().for_each(|(chunk, bytes)| {
            for (index, to) in bytes.chunks_exact_mut(ty.bytes()).enumerate() {
                ty.store(element(chunk * CHUNK + index), to);
            }
        });
        array
    }

    fn zeros(ty: Type, len: usize) -> Self {
        Self { ty, len, words: vec![0; (len * ty.bytes()).div_ceil(8)] }
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.len * self.ty.bytes()]
    }

    /// The elements as a device holds them.
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len * self.ty.bytes()]
    }

    /// The elements, if they are of this type.
    pub fn as_slice<T: Scalar>(&self) -> Option<&[T]> {
        (T::TYPE == self.ty).then(|| bytemuck::cast_slice(self.bytes()))
    }

    /// The elements' type.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// Every element, in order.
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = Number> {
        (0..self.len).map(|index| self.get(index))
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn get(&self, index: usize) -> Number {
        fn at<T: Scalar>(array: &Array, index: usize) -> T {
            bytemuck::cast_slice(&array.words)[index]
        }
        match self.ty {
            Type::U8 => Number::Int(at::<u8>(self, index).into()),
            Type::I32 => Number::Int(at::<i32>(self, index).into()),
            Type::U32 => Number::Int(at::<u32>(self, index).into()),
            Type::I64 => Number::Int(at(self, index)),
            Type::F32 => Number::Single(at(self, index)),
            Type::F64 => Number::Double(at(self, index)),
        }
    }
}

/// One element. JSON has no infinities and no NaN, so there they are the strings `inf`, `-inf` and `nan`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// Any integer.
    Int(i64),
    /// A `float`, kept apart so that it prints no more digits than it has.
    Single(f32),
    /// A `double`.
    Double(f64),
}

impl Number {
    /// The nearest double.
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }

    pub(super) fn as_i64(self) -> i64 {
        match self {
            Self::Int(value) => value,
            _ => self.as_f64() as i64,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            _ if self.as_f64().is_nan() => f.write_str("nan"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Single(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{value:?}"),
        }
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            _ if !self.as_f64().is_finite() => serializer.collect_str(self),
            Self::Int(value) => serializer.serialize_i64(value),
            Self::Single(value) => serializer.serialize_f32(value),
            Self::Double(value) => serializer.serialize_f64(value),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a number")]
        enum Spelled {
            Int(i64),
            Float(f64),
            Text(String),
        }
        Ok(match Spelled::deserialize(deserializer)? {
            Spelled::Int(value) => Self::Int(value),
            Spelled::Float(value) => Self::Double(value),
            Spelled::Text(text) => Self::Double(text.parse().map_err(|_| de::Error::custom("expected a number"))?),
        })
    }
}
