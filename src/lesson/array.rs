//! A buffer's elements on the host, and single numbers as manifests, snapshots and reports spell them.

use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::sim::Format;

/// The type of a buffer's elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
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
    #[default]
    F32,
    /// `double`.
    #[serde(alias = "double")]
    F64,
}

impl Type {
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

/// How a buffer stores its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum Element {
    Plain(Type),
    /// CUDA's `half`. The host reads one as a `float`, which holds it exactly.
    Half,
}

impl Element {
    /// The one with this name, ours or CUDA's.
    pub(super) fn named(name: &str) -> Result<Self, String> {
        if matches!(name, "f16" | "half") {
            return Ok(Self::Half);
        }
        let plain = Type::deserialize(de::value::StrDeserializer::<de::value::Error>::new(name));
        plain.map(Self::Plain).map_err(|error| format!("{error}, `f16`, `half`"))
    }

    /// The type that the host reads it as.
    pub fn ty(self) -> Type {
        if let Self::Plain(ty) = self { ty } else { Type::F32 }
    }

    pub fn bytes(self) -> usize {
        if let Self::Plain(ty) = self { ty.bytes() } else { 2 }
    }

    pub fn in_cuda(self) -> &'static str {
        if let Self::Plain(ty) = self { ty.in_cuda() } else { "half" }
    }

    fn store(self, number: Number, to: &mut [u8]) {
        const NAN: u64 = 0x7fff;
        match self {
            Self::Plain(ty) => ty.store(number, to),
            Self::Half => to.copy_from_slice(&Format::HALF.nearest(number.as_f64()).unwrap_or(NAN).to_le_bytes()[..2]),
        }
    }
}

impl From<Type> for Element {
    fn from(ty: Type) -> Self {
        Self::Plain(ty)
    }
}

impl TryFrom<String> for Element {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::named(&name)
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
    element: Element,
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
    pub(crate) fn from_bytes(element: impl Into<Element>, bytes: &[u8]) -> Self {
        let element = element.into();
        let mut array = Self::zeros(element, bytes.len() / element.bytes());
        array.bytes_mut().copy_from_slice(bytes);
        array
    }

    /// Computes each element from its index, on all cores.
    pub(super) fn from_fn(element: impl Into<Element>, len: usize, value: &(dyn Fn(usize) -> Number + Sync)) -> Self {
        const CHUNK: usize = 1 << 16;
        let element = element.into();
        let mut array = Self::zeros(element, len);
        array.bytes_mut().par_chunks_mut(CHUNK * element.bytes()).enumerate().for_each(|(chunk, bytes)| {
            for (index, to) in bytes.chunks_exact_mut(element.bytes()).enumerate() {
                element.store(value(chunk * CHUNK + index), to);
            }
        });
        array
    }

    fn zeros(element: Element, len: usize) -> Self {
        Self { element, len, words: vec![0; (len * element.bytes()).div_ceil(8)] }
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.len * self.element.bytes()]
    }

    /// The elements as a device holds them.
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len * self.element.bytes()]
    }

    /// The elements, if they are of this type.
    pub fn as_slice<T: Scalar>(&self) -> Option<&[T]> {
        (self.element == T::TYPE.into()).then(|| bytemuck::cast_slice(self.bytes()))
    }

    /// The elements' type. For halves it is [`Type::F32`], which is how [`numbers`](Self::numbers) gives them.
    pub fn ty(&self) -> Type {
        self.element.ty()
    }

    pub(crate) fn element(&self) -> Element {
        self.element
    }

    /// Every element, in order.
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = Number> {
        (0..self.len).map(|index| self.get(index))
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn get(&self, index: usize) -> Number {
        fn at<T: bytemuck::Pod>(array: &Array, index: usize) -> T {
            bytemuck::cast_slice(&array.words)[index]
        }
        let Element::Plain(ty) = self.element else {
            return Number::Single(Format::HALF.to_double(at::<u16>(self, index).into()) as f32);
        };
        match ty {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_are_rounded_to_the_nearest_and_read_as_floats() {
        let given = [1.0, -0.25, 2049.0, 2051.0, 65519.0, 65520.0];
        let array = Array::from_fn(Element::named("half").unwrap(), given.len(), &|at| Number::Double(given[at]));
        assert_eq!((array.bytes().len(), &array.bytes()[..4]), (12, &[0x00, 0x3c, 0x00, 0xb4][..]));
        assert!(array.numbers().eq([1.0, -0.25, 2048.0, 2052.0, 65504.0, f32::INFINITY].map(Number::Single)));
        assert_eq!(array.as_slice::<f32>(), None);
    }
}
