//! Gathers what the functions of one kernel share: the list of them, their constants and their shared arrays.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Lowering, Unsupported, constants, flow, layout, registers, reloads, survey};
use crate::ptx::{Initial, Operand, SourceLine, Variable};
use crate::sim::address::{self, MAX_SHARED_ARRAYS};
use crate::sim::kernel::{Action, Constant, Kernel, Op, Pc, Routine, SharedArray, Slot};
use crate::sim::program::{Symbol, source_name};
use crate::sim::{MAX_SHARED_BYTES, Program};

const RESERVED_BYTES: u32 = 1024;

pub(super) struct Linker<'a> {
    pub program: &'a Program,
    pub kernel: Kernel,
    /// Each function met so far, by its index in the module, with the first line that calls it.
    wanted: Vec<(usize, Option<SourceLine>)>,
    constants: FxHashMap<Constant, Slot>,
    /// The declaration of each of the kernel's shared arrays. The reserved one has none.
    shared: Vec<Option<&'a Variable>>,
}

impl<'a> Linker<'a> {
    pub fn new(program: &'a Program, function: usize) -> Self {
        let (wanted, constants) = (vec![(function, None)], FxHashMap::default());
        let mut linker = Self { program, kernel: Kernel::default(), wanted, constants, shared: Vec::new() };
        linker.constant(Constant::Bits(0));
        linker
    }

    /// Whether the kernel is one of CUB's or Thrust's own, though it may call the user's functions.
    fn is_library_kernel(&self) -> bool {
        let symbol = &self.program.module.functions[self.wanted[0].0].name;
        ["_ZN3cub", "_ZN6thrust"].iter().any(|namespace| symbol.contains(namespace))
    }

    pub fn link(mut self) -> Result<Kernel, Unsupported> {
        while let Some(&(function, called_at)) = self.wanted.get(self.kernel.routines.len()) {
            let (ops, mut routine);
            (self, ops, routine) = Lowering::new(self, function).run(called_at)?;
            let ops = reloads::remove(layout::arrange(ops), routine.registers);
            let mut ops = flow::mark_function(ops, routine.registers, &self.kernel);
            constants::propagate(&mut ops, routine.registers);
            registers::allocate(&mut ops, &mut routine);
            if self.is_library_kernel() {
                // CUB computes with items that it never set, and throws those results away.
                routine.unset.retain(|(_, at)| at.is_some_and(|at| !at.in_library));
            }
            self.append(ops, routine);
        }
        self.place_shared();
        flow::mark_kernel(&mut self.kernel);
        survey::mark(&mut self.kernel);
        Ok(self.kernel)
    }

    fn append(&mut self, mut ops: Vec<Op>, routine: Routine) {
        let entry = self.kernel.ops.len() as Pc;
        for op in &mut ops {
            if let Action::Branch { target, .. } = &mut op.action {
                *target += entry;
            }
        }
        self.kernel.ops.append(&mut ops);
        self.kernel.routines.push(Routine { entry, ..routine });
    }

    pub fn constant(&mut self, constant: Constant) -> Slot {
        *self.constants.entry(constant).or_insert_with(|| {
            self.kernel.constants.push(constant);
            Slot::constant(self.kernel.constants.len() - 1)
        })
    }

    /// The index that a function has, or will have, among the kernel's routines.
    pub fn routine(&mut self, function: usize, called_at: Option<SourceLine>) -> usize {
        self.wanted.iter().position(|&(known, _)| known == function).unwrap_or_else(|| {
            self.wanted.push((function, called_at));
            self.wanted.len() - 1
        })
    }

    /// Brings in every function whose address the module takes: another kernel may have stored it.
    pub fn want_all_pointed_to(&mut self, called_at: Option<SourceLine>) {
        let module = &self.program.module;
        let in_variables =
            module.variables.iter().flat_map(|variable| &variable.initial).filter_map(|initial| match initial {
                Initial::Address { symbol, .. } => Some(symbol),
                Initial::Bits(_) => None,
            });
        let instructions = module.functions.iter().flat_map(|function| &function.body.instructions);
        let in_code =
            instructions.filter(|it| it.opcode.starts_with("mov")).filter_map(|it| match it.operands.get(1) {
                Some(Operand::Name(symbol)) => Some(symbol),
                _ => None,
            });
        for symbol in in_variables.chain(in_code) {
            if let Some(&Symbol::Function(function)) = self.program.symbols.get(symbol)
                && !module.functions[function].is_kernel
            {
                self.routine(function, called_at);
            }
        }
    }

    /// A shared array's address in the shared window. All `extern` arrays are one.
    pub fn shared_address(&mut self, variable: &'a Variable) -> Option<u64> {
        let same = |known: &&Variable| std::ptr::eq(*known, variable) || known.external && variable.external;
        if let Some(index) = self.shared.iter().position(|known| known.as_ref().is_some_and(same)) {
            return Some(address::shared_array(index));
        }
        let offset = self.kernel.static_shared_bytes.next_multiple_of(variable.align);
        // An array past the limit keeps its launch from starting, so its true size does not matter.
        let bytes = (!variable.external).then(|| variable.bytes.min((MAX_SHARED_BYTES + 1).into()) as u32);
        if let Some(bytes) = bytes {
            self.kernel.static_shared_bytes = offset + bytes;
        }
        let (name, shape) = (source_name(&variable.name), variable.shape.clone());
        self.add_shared(SharedArray { name, offset, bytes, shape }, Some(variable))
    }

    /// The address of the shared memory that CUDA reserves for cooperative groups, beside what a block declares.
    pub fn reserved_shared_address(&mut self) -> Option<u64> {
        if let Some(index) = self.shared.iter().position(Option::is_none) {
            return Some(address::shared_array(index));
        }
        self.kernel.reserved_shared_bytes = RESERVED_BYTES;
        let array = SharedArray { name: "reserved".to_owned(), offset: 0, bytes: Some(RESERVED_BYTES), shape: None };
        self.add_shared(array, None)
    }

    fn add_shared(&mut self, array: SharedArray, variable: Option<&'a Variable>) -> Option<u64> {
        self.kernel.shared_arrays.push(array);
        self.shared.push(variable);
        (self.shared.len() <= MAX_SHARED_ARRAYS).then(|| address::shared_array(self.shared.len() - 1))
    }

    /// The reserved memory comes first, and the dynamic array last.
    fn place_shared(&mut self) {
        if let Some(array) = self.kernel.shared_arrays.iter_mut().find(|array| array.bytes.is_none()) {
            array.offset = self.kernel.static_shared_bytes.next_multiple_of(16);
            self.kernel.static_shared_bytes = array.offset;
        }
        for (array, _) in
            self.kernel.shared_arrays.iter_mut().zip(&self.shared).filter(|(_, declared)| declared.is_some())
        {
            array.offset += self.kernel.reserved_shared_bytes;
        }
    }
}

/// Gives a variable the next free bytes of an area that is `used` bytes long.
pub(super) fn place(variable: &Variable, used: &mut usize) -> Range<usize> {
    // An area past its limit is refused later, so a huge size only has to stay huge, also in a 32-bit `usize`.
    let huge = |bytes: u64| bytes.min(1 << 30) as usize;
    let start = huge((*used as u64).next_multiple_of(variable.align.into()));
    *used = huge((start as u64).saturating_add(variable.bytes));
    start..*used
}
