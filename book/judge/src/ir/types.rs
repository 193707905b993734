//! Types, and their layout in memory.

use super::cursor::Cursor;
use super::{Result, refuse};

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    /// Of 1 to 64 bits.
    Int(u32),
    /// Of 32 or 64 bits.
    Float(u32),
    Pointer,
    Array(u64, Box<Type>),
    Struct {
        fields: Vec<Type>,
        packed: bool,
    },
}

impl Type {
    pub const BOOL: Self = Self::Int(1);

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct { .. })
    }

    /// Of a scalar.
    pub fn bits(&self) -> u32 {
        if let Self::Int(bits) | Self::Float(bits) = self { *bits } else { 64 }
    }

    /// Ones in all the bits of a scalar.
    pub fn mask(&self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub fn align(&self) -> u64 {
        match self {
            Self::Array(_, element) => element.align(),
            Self::Struct { fields, packed } => fields.iter().filter(|_| !packed).map(Self::align).max().unwrap_or(1),
            scalar => scalar.bits().div_ceil(8).next_power_of_two().into(),
        }
    }

    /// With its padding.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Array(count, element) => count * element.bytes(),
            Self::Struct { .. } => {
                self.members().last().map_or(0, |(offset, ty)| offset + ty.bytes()).next_multiple_of(self.align())
            }
            scalar => scalar.align(),
        }
    }

    /// An aggregate's fields or elements, each with its offset.
    pub fn members(&self) -> Vec<(u64, &Self)> {
        let (mut end, packed) = (0u64, matches!(self, Self::Struct { packed: true, .. }));
        let place = |ty| {
            let offset = if packed { end } else { end.next_multiple_of(Self::align(ty)) };
            end = offset + ty.bytes();
            (offset, ty)
        };
        match self {
            Self::Array(count, element) => (0..*count).map(|_| &**element).map(place).collect(),
            Self::Struct { fields, .. } => fields.iter().map(place).collect(),
            _ => Vec::new(),
        }
    }

    /// The scalars that it is made of, each with its offset.
    pub fn scalars(&self) -> Vec<(u64, Self)> {
        let within = |(start, ty): (u64, &Self)| ty.scalars().into_iter().map(move |(offset, ty)| (start + offset, ty));
        match self {
            Self::Void => Vec::new(),
            _ if self.is_aggregate() => self.members().into_iter().flat_map(within).collect(),
            scalar => vec![(0, scalar.clone())],
        }
    }
}

impl Cursor<'_> {
    /// Passes over flags and attributes, and reads the type that follows them.
    pub fn ty(&mut self) -> Result<Type> {
        loop {
            let word = self.peek();
            let ty = match (word, word.strip_prefix('i').and_then(|bits| bits.parse().ok())) {
                (_, Some(bits @ ..=64)) => Type::Int(bits),
                (_, Some(bits)) => return refuse(format!("an integer of {bits} bits")),
                ("half" | "bfloat" | "fp128" | "x86_fp80", _) => return refuse(format!("the type `{word}`")),
                ("void", _) => Type::Void,
                ("float", _) => Type::Float(32),
                ("double", _) => Type::Float(64),
                ("ptr", _) => Type::Pointer,
                ("[" | "{" | "<", _) => return self.aggregate(),
                ("", _) => return self.unknown(),
                _ if word.starts_with('%') => {
                    let Some(text) = self.types.get(word) else { return self.unknown() };
                    Cursor::new(text, self.types).ty()?
                }
                _ => {
                    self.skip_attribute();
                    continue;
                }
            };
            self.take();
            if self.peek() == "addrspace" {
                self.skip_attribute();
            }
            return Ok(ty);
        }
    }

    fn aggregate(&mut self) -> Result<Type> {
        if self.eat("[") {
            let (count, element) = (self.number()?, self.ty()?);
            return self.expect("]").map(|()| Type::Array(count, Box::new(element)));
        }
        let packed = self.eat("<");
        if !self.eat("{") {
            return refuse("a vector type of clang's own");
        }
        let fields = self.list("}", Self::ty)?;
        if packed {
            self.expect(">")?;
        }
        Ok(Type::Struct { fields, packed })
    }
}
