//! Works out which memory each pointer of a function is into, and which pointers are a fixed distance from another.

use std::collections::HashMap;

use crate::ir::{Function, Module, Op, Type, Value, Variable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Global,
    /// Global memory that the kernel has promised not to change.
    ReadOnly,
    Shared,
    Constant,
    Local,
    /// Any of them.
    Generic,
}

impl Space {
    pub fn of(variable: &Variable) -> Self {
        match variable.space {
            3 => Self::Shared,
            4 => Self::Constant,
            _ => Self::Global,
        }
    }

    pub fn suffix(self) -> &'static str {
        match self {
            Self::Global | Self::ReadOnly => ".global",
            Self::Shared => ".shared",
            Self::Constant => ".const",
            Self::Local => ".local",
            Self::Generic => "",
        }
    }

    pub fn may_overlap(self, other: Self) -> bool {
        self == other || self == Self::Generic || other == Self::Generic
    }

    fn join(self, other: Self) -> Self {
        match self.suffix() == other.suffix() {
            true if self == other => self,
            true => Self::Global,
            false => Self::Generic,
        }
    }
}

pub struct Pointers<'a> {
    module: &'a Module,
    spaces: HashMap<&'a str, Space>,
    /// The pointers that are another plus a constant. They get no register, since an access can add the constant itself.
    aliases: HashMap<&'a str, (&'a Value, i64)>,
}

impl<'a> Pointers<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Self {
        let mut this = Self { module, spaces: HashMap::new(), aliases: HashMap::new() };
        for param in function.params.iter().filter(|param| param.operand.ty == Type::Pointer) {
            let space = match param.by_value {
                Some(_) => Space::Local,
                None if !function.is_kernel => Space::Generic,
                None if param.read_only => Space::ReadOnly,
                None => Space::Global,
            };
            if let Value::Local(name) = &param.operand.value {
                this.spaces.insert(name, space);
            }
        }
        // A space only ever widens, so this ends.
        while this.widen(function) {}
        this
    }

    /// Looks at each instruction once, and says whether that changed anything.
    fn widen(&mut self, function: &'a Function) -> bool {
        let mut changed = false;
        for instruction in function.blocks.iter().flat_map(|block| &block.instructions) {
            let (Type::Pointer, Value::Local(name)) = (&instruction.result.ty, &instruction.result.value) else {
                continue;
            };
            let space = match &instruction.op {
                Op::Allocate { .. } => Some(Space::Local),
                Op::Address(address) => {
                    if address.terms.is_empty() {
                        self.aliases.insert(name, (&address.base.value, address.offset));
                    }
                    self.known(&address.base.value)
                }
                Op::Unary(_, source) if source.ty == Type::Pointer => self.known(&source.value),
                Op::Select(_, a, b) => [a, b].iter().filter_map(|it| self.known(&it.value)).reduce(Space::join),
                Op::Phi(sources) => sources.iter().filter_map(|it| self.known(&it.0.value)).reduce(Space::join),
                _ => Some(Space::Generic),
            };
            changed |= space.is_some_and(|space| self.spaces.insert(name, space) != Some(space));
        }
        changed
    }

    fn known(&self, value: &Value) -> Option<Space> {
        match value {
            Value::Local(name) => self.spaces.get(name.as_str()).copied(),
            Value::Symbol(name, _) => {
                Some(self.module.variables.iter().find(|it| it.name == *name).map_or(Space::Generic, Space::of))
            }
            Value::Undefined => None,
            _ => Some(Space::Generic),
        }
    }

    pub fn space(&self, value: &Value) -> Space {
        self.known(value).unwrap_or(Space::Generic)
    }

    pub fn is_alias(&self, value: &Value) -> bool {
        matches!(value, Value::Local(name) if self.aliases.contains_key(name.as_str()))
    }

    /// A value as a base and a constant that is added to it.
    pub fn split(&self, value: &Value) -> (Value, i64) {
        match value {
            Value::Symbol(name, offset) => (Value::Symbol(name.clone(), 0), *offset),
            Value::Local(name) if self.is_alias(value) => {
                let (parent, offset) = self.aliases[name.as_str()];
                let (base, start) = self.split(parent);
                (base, start.wrapping_add(offset))
            }
            other => (other.clone(), 0),
        }
    }
}
