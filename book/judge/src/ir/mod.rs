//! The part of LLVM IR that clang makes of a kernel, and a parser for its text.

mod cursor;
mod instructions;
mod module;
mod types;
mod values;

pub use module::parse;
pub use types::Type;

/// Something that is valid CUDA, but that this route cannot compile.
#[derive(Debug, PartialEq, Eq)]
pub struct Refusal {
    pub what: String,
    /// The line of the source, or 0 if that is not known.
    pub line: u32,
}

impl Refusal {
    /// Puts it down to a line, unless it has one.
    pub fn at(self, line: u32) -> Self {
        Self { line: if self.line == 0 { line } else { self.line }, ..self }
    }
}

pub type Result<T> = std::result::Result<T, Refusal>;

pub fn refuse<T>(what: impl Into<String>) -> Result<T> {
    Err(Refusal { what: what.into(), line: 0 })
}

#[derive(Default)]
pub struct Module {
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
}

pub struct Variable {
    pub name: String,
    /// NVPTX's number for its address space.
    pub space: u64,
    pub ty: Type,
    pub align: u64,
    /// An `extern` variable has none.
    pub initial: Option<Value>,
}

pub struct Function {
    pub name: String,
    pub line: u32,
    pub is_kernel: bool,
    /// From `__launch_bounds__`.
    pub max_threads: Option<u64>,
    pub result: Type,
    pub params: Vec<Argument>,
    pub blocks: Vec<Block>,
}

/// A parameter or an argument, with those of its attributes that matter here.
#[derive(Clone)]
pub struct Argument {
    pub operand: Operand,
    /// The alignment of what it points to.
    pub align: u64,
    /// The type of what it points to, if the function gets its own copy of that.
    pub by_value: Option<Type>,
    /// Whether it is `__restrict__` and never written through.
    pub read_only: bool,
}

pub struct Block {
    pub label: String,
    pub instructions: Vec<Instruction>,
}

pub struct Instruction {
    /// Its type is `Void` if there is no result.
    pub result: Operand,
    pub op: Op,
    pub line: u32,
}

pub enum Op {
    /// A conversion, `fneg` or `freeze`, by its opcode.
    Unary(String, Operand),
    Binary(String, Operand, Operand),
    /// By its predicate.
    Compare(String, Operand, Operand),
    Select(Operand, Operand, Operand),
    /// A value for each block that may come before.
    Phi(Vec<(Operand, String)>),
    Address(Address),
    Allocate {
        bytes: u64,
        align: u64,
    },
    Load(Access),
    Store(Access, Operand),
    /// Takes a member of an aggregate, which starts at that one of its scalars.
    Extract(Operand, usize),
    Insert(Operand, usize, Operand),
    Call(Value, Vec<Argument>),
    Assembly {
        code: String,
        has_effects: bool,
        args: Vec<Argument>,
    },
    Jump(String),
    /// A `switch`, or a `br` on a condition.
    Branch {
        on: Operand,
        cases: Vec<(Operand, String)>,
        otherwise: String,
    },
    Return(Option<Operand>),
    Unreachable,
}

/// A `getelementptr`, in bytes.
pub struct Address {
    pub base: Operand,
    pub offset: i64,
    /// Each index that is not a constant, with its stride.
    pub terms: Vec<(Operand, u64)>,
}

#[derive(Clone)]
pub struct Access {
    pub pointer: Operand,
    pub align: u64,
    pub volatile: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub ty: Type,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Local(String),
    /// The address of a variable or a function, plus an offset.
    Symbol(String, i64),
    /// A scalar's bits. For an aggregate, 0 means all zeros.
    Bits(u64),
    /// An aggregate's scalars.
    Scalars(Vec<Operand>),
    Undefined,
}

impl Operand {
    /// Itself, or the scalars of an aggregate.
    pub fn scalars(&self) -> Vec<Self> {
        let part = |(index, (_, ty))| match &self.value {
            Value::Local(name) if self.ty.is_aggregate() => Self { ty, value: Value::Local(format!("{name}_{index}")) },
            same => Self { ty, value: same.clone() },
        };
        match &self.value {
            Value::Scalars(scalars) => scalars.clone(),
            _ => self.ty.scalars().into_iter().enumerate().map(part).collect(),
        }
    }
}
