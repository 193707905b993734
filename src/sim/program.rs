//! A module made ready to run: its kernels' signatures, and the places of its variables.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::address::{self, GlobalZones, Placement};
use super::decode::{self, Unsupported};
use super::kernel::Kernel;
use super::memory::Owner;
use super::{Extent, Label, Memory, MemoryError};
use crate::ptx::{DUPLICATE_MARK, Function, Initial, Module, Renames, Space, Type};

/// A kernel as its callers see it.
#[derive(Clone, Debug)]
pub struct Signature {
    /// The entry's name in the PTX, mangled unless it is `extern "C"`.
    pub symbol: String,
    /// The name in the source, without namespaces, template arguments or parameters.
    pub name: String,
    /// Each parameter's size in bytes.
    pub param_bytes: Vec<u32>,
    /// Each parameter's PTX type: `u64` for a pointer, `u32`, `f32`, and `b8` for a struct.
    pub param_types: Vec<String>,
    /// The most threads a block, from `__launch_bounds__`.
    pub max_threads: Option<u32>,
}

/// What a name at the top level of a module stands for, by its index in the module.
#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Variable(usize),
    Function(usize),
}

/// A module made ready to run. Kernels are decoded on first use and shared between threads.
pub struct Program {
    pub(crate) module: Module,
    pub(super) symbols: FxHashMap<String, Symbol>,
    /// For each of the module's variables that lives in global memory.
    placements: Vec<Option<Placement>>,
    zones: GlobalZones,
    signatures: Vec<Signature>,
    /// For each kernel, the size of the `__constant__` variables that were loaded with it.
    pub(super) constant_bytes: Vec<u64>,
    kernels: Vec<OnceLock<Result<Kernel, Unsupported>>>,
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("kernels", &self.signatures).finish_non_exhaustive()
    }
}

impl Program {
    /// Lays out the module's variables.
    pub fn new(module: Module) -> Self {
        let mut zones = GlobalZones::new();
        let mut program = Self {
            module,
            symbols: FxHashMap::default(),
            placements: Vec::new(),
            zones: zones.clone(),
            signatures: Vec::new(),
            constant_bytes: Vec::new(),
            kernels: Vec::new(),
        };
        program.lay_out(0, &mut zones);
        Self { zones, ..program }
    }

    /// Adds units that were linked together, and puts their variables in memory that is already in use.
    pub(super) fn load(&mut self, units: Vec<Module>, memory: &mut Memory) -> Result<Renames, MemoryError> {
        let (variables, functions) = (self.module.variables.len(), self.module.functions.len());
        let renames = self.module.link(units);
        self.lay_out(functions, &mut memory.zones);
        self.allocate_variables(variables, memory)?;
        Ok(renames)
    }

    /// Takes in the variables that have no place yet, and the functions from `first_function` on.
    fn lay_out(&mut self, first_function: usize, zones: &mut GlobalZones) {
        let mut constant_bytes = 0u64;
        for (index, variable) in self.module.variables.iter().enumerate().skip(self.placements.len()) {
            self.symbols.insert(variable.name.clone(), Symbol::Variable(index));
            let in_global = matches!(variable.space, Space::Global | Space::Const);
            self.placements.push(if in_global { zones.place(variable.bytes) } else { None });
            if variable.space == Space::Const {
                constant_bytes = constant_bytes.saturating_add(variable.bytes);
            }
        }
        for (index, function) in self.module.functions.iter().enumerate().skip(first_function) {
            self.symbols.insert(function.name.clone(), Symbol::Function(index));
            self.signatures.extend(function.is_kernel.then(|| signature(function)));
        }
        self.constant_bytes.resize(self.signatures.len(), constant_bytes);
        self.kernels.resize_with(self.signatures.len(), OnceLock::new);
    }

    /// The module's kernels.
    pub fn kernels(&self) -> &[Signature] {
        &self.signatures
    }

    /// Where a `__device__`, `__constant__` or `__managed__` variable lies, by its name in the PTX.
    pub fn variable(&self, symbol: &str) -> Option<Extent> {
        let Symbol::Variable(index) = *self.symbols.get(symbol)? else { return None };
        Some(Extent { start: self.placements[index].as_ref()?.start, bytes: self.module.variables[index].bytes })
    }

    /// The bytes of `__shared__` arrays that a kernel declares, if it can be decoded.
    pub fn static_shared_bytes(&self, symbol: &str) -> Option<u32> {
        Some(self.kernel(self.index_of(symbol)?).as_ref().ok()?.static_shared_bytes)
    }

    pub(super) fn index_of(&self, symbol: &str) -> Option<usize> {
        self.signatures.iter().position(|kernel| kernel.symbol == symbol)
    }

    /// The decoded form of the kernel with this index in [`Self::kernels`].
    pub(crate) fn kernel(&self, index: usize) -> &Result<Kernel, Unsupported> {
        self.kernels[index].get_or_init(|| {
            let entries = self.module.functions.iter().enumerate().filter(|(_, function)| function.is_kernel);
            decode::kernel(self, entries.map(|(function, _)| function).nth(index).expect("one entry a signature"))
        })
    }

    /// The address of a function, or of a variable in global memory.
    pub(super) fn address_of(&self, symbol: &str) -> Option<u64> {
        match *self.symbols.get(symbol)? {
            Symbol::Variable(_) => Some(self.variable(symbol)?.start.0),
            Symbol::Function(index) => Some(address::function(index)),
        }
    }

    /// Global memory as it is when the module has just been loaded.
    pub(super) fn fresh_memory(&self, limit: u64) -> Result<Memory, MemoryError> {
        let mut memory = Memory::new(self.zones.clone(), limit);
        self.allocate_variables(0, &mut memory)?;
        Ok(memory)
    }

    fn allocate_variables(&self, first: usize, memory: &mut Memory) -> Result<(), MemoryError> {
        for (variable, placement) in self.module.variables.iter().zip(&self.placements).skip(first) {
            let owner = match variable.space {
                Space::Global => Owner::Variable,
                Space::Const => Owner::Constant,
                _ => continue,
            };
            let size = variable.ty.bytes();
            let element_bytes = match &variable.shape {
                Some(shape) => shape.element_bytes.try_into().ok(),
                None => (variable.ty != Type::Bits(8)).then_some(size),
            };
            let label = Label { name: source_name(&variable.name), element_bytes };
            let start = memory.allocate_at(placement.clone(), owner, variable.bytes, label)?;
            if let Some((allocation, shape)) = memory.find(start.0).zip(variable.shape.clone()) {
                let allocation = &mut memory.allocations[allocation];
                (allocation.dimensions, allocation.fields) = (shape.dimensions, shape.fields);
            }
            memory.fill(start, 0, variable.bytes)?;
            let element = |initial: &Initial| match initial {
                Initial::Bits(bits) => *bits,
                Initial::Address { symbol, offset, shift } => {
                    self.address_of(symbol).unwrap_or(0).wrapping_add(*offset) >> shift
                }
            };
            let bytes =
                variable.initial.iter().flat_map(|it| element(it).to_le_bytes().into_iter().take(size as usize));
            memory.write(start, &bytes.collect::<Vec<_>>())?;
        }
        Ok(())
    }
}

fn signature(function: &Function) -> Signature {
    Signature {
        symbol: function.name.clone(),
        name: source_name(&function.name),
        param_bytes: function.params.iter().map(|param| u32::try_from(param.bytes).unwrap_or(u32::MAX)).collect(),
        param_types: function.params.iter().map(|param| param.ty.to_string()).collect(),
        max_threads: function.max_threads,
    }
}

/// The bare name that the source gave a function or a variable: `tile` for `_ZZ6matmulPfE4tile`.
pub(super) fn source_name(symbol: &str) -> String {
    let symbol = symbol.split(DUPLICATE_MARK).next().unwrap_or(symbol);
    // With `-rdc`, nvcc puts the name of its file before that of a `static` kernel.
    let symbol = symbol.strip_prefix("__nv_static_").and_then(|rest| rest.get(rest.find("_Z")?..)).unwrap_or(symbol);
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let demangled = cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
    let Some(full) = demangled.and_then(|symbol| symbol.demangle(&options).ok()) else { return symbol.to_owned() };
    let mut depth = 0;
    let outside_brackets = |&letter: &char| {
        let was_outside = depth == 0;
        depth += i32::from("<(".contains(letter)) - i32::from(">)".contains(letter));
        was_outside && depth == 0
    };
    let bare: String = full.chars().filter(outside_brackets).collect();
    bare.rsplit([':', ' ']).next().unwrap_or(symbol).to_owned()
}
