//! A parsed PTX file, with registers, labels and scopes resolved.

use std::collections::{BTreeMap, BTreeSet};

use super::{Space, Type};

/// A parsed PTX file.
#[derive(Debug, Default)]
pub struct Module {
    /// Source file names by their `.file` number.
    pub(crate) files: BTreeMap<u32, String>,
    pub(crate) variables: Vec<Variable>,
    /// The functions that have a body.
    pub(crate) functions: Vec<Function>,
    /// The variables and functions that other modules can be linked to.
    pub(crate) exported: BTreeSet<String>,
}

/// A place in the user's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SourceLine {
    /// A key of [`Module::files`].
    pub file: u32,
    pub line: u32,
    pub column: u32,
    /// Whether the instruction is not the line's own, but that of cooperative groups, CUB or Thrust.
    pub in_library: bool,
}

/// A variable or a parameter.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub space: Space,
    pub ty: Type,
    pub align: u32,
    pub bytes: u64,
    /// Declared `.extern`: in shared memory, the launch gives its size.
    pub external: bool,
    /// Its first elements; the rest are zero.
    pub initial: Vec<Initial>,
    /// From the [`Annex`](super::Annex), if it has several dimensions or its elements have fields.
    pub shape: Option<super::Shape>,
}

/// One element of an initialiser.
#[derive(Clone, Debug)]
pub(crate) enum Initial {
    Bits(u64),
    /// The address of a variable or a function, shifted right where the element holds just one of its bytes.
    Address {
        symbol: String,
        offset: u64,
        shift: u32,
    },
}

/// A kernel or a device function.
#[derive(Debug)]
pub(crate) struct Function {
    pub name: String,
    pub is_kernel: bool,
    pub params: Vec<Variable>,
    pub result: Option<Variable>,
    pub max_threads: Option<u32>,
    pub body: Body,
}

/// A function's instructions, with its nested scopes flattened.
#[derive(Debug, Default)]
pub(crate) struct Body {
    /// How many registers it uses.
    pub registers: u32,
    /// Those of them that are predicates.
    pub predicates: Vec<Register>,
    pub variables: Vec<Variable>,
    pub instructions: Vec<Instruction>,
}

/// A register, numbered within its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register(pub u32);

#[derive(Debug)]
pub(crate) struct Instruction {
    /// A predicate register, perhaps negated.
    pub guard: Option<Operand>,
    /// With its modifiers: `ld.global.u32`.
    pub opcode: String,
    pub operands: Vec<Operand>,
    /// `None` in library code that was not inlined into the user's.
    pub at: Option<SourceLine>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operand {
    Register(Register),
    /// `!p`
    Not(Register),
    /// `_`, a result that nobody wants.
    Sink,
    Integer(u64),
    /// `0f3F800000`
    Single(u32),
    /// `0d3FF0000000000000` or `1.0`
    Double(f64),
    /// An index into [`Body::variables`].
    Variable(usize),
    /// A parameter, a special register, or something declared outside the function.
    Name(String),
    /// The index of the instruction that a label marks.
    Label(usize),
    /// `a+4`
    Offset(Box<Operand>, u64),
    /// `[a]`
    Address(Box<Operand>),
    /// `a|p`
    Pair(Box<[Operand; 2]>),
    /// `{a, b}`, `(a, b)`, or the labels of a jump table.
    List(Vec<Operand>),
}

impl Operand {
    /// The elements of a vector, or else the operand itself.
    pub fn parts(&self) -> &[Self] {
        if let Self::List(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    /// A literal's bits as a value of `ty`.
    pub fn literal(&self, ty: Type) -> Option<u64> {
        match (self, ty) {
            (Self::Integer(value), Type::Pred) => Some(u64::from(*value != 0)),
            (Self::Integer(value), Type::Float(32)) => Some((*value as i64 as f32).to_bits().into()),
            (Self::Integer(value), Type::Float(64)) => Some((*value as i64 as f64).to_bits()),
            (Self::Integer(value), _) => Some(*value),
            (Self::Single(bits), _) => Some((*bits).into()),
            (Self::Double(value), _) if ty.bits() == 32 => Some((*value as f32).to_bits().into()),
            (Self::Double(value), _) if ty.bits() == 64 => Some(value.to_bits()),
            _ => None,
        }
    }
}
