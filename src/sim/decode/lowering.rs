//! Lowers one function, an instruction at a time, and holds what the instruction families need to do so.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::linker::{Linker, place};
use super::{Unsupported, asynchronous, control, matrix, memory, newer, subscripts, texture, warp, wmma};
use crate::ptx::{Function, Instruction, Operand, SourceLine, Space, Type};
use crate::sim::address::Area;
use crate::sim::alu::{self, Algebra, Compute};
use crate::sim::kernel::{Action, Constant, Cost, Feature, Guard, Op, Passing, Pc, Routine, Slot, Slots};

/// CUDA's limit on a thread's local memory.
const MAX_FRAME_BYTES: usize = 512 << 10;

/// The state of lowering one function. Its methods give `None` for an instruction that we cannot run.
pub(in crate::sim) struct Lowering<'a> {
    pub(super) linker: Linker<'a>,
    pub(super) function: &'a Function,
    pub(super) routine: Routine,
    /// Where each of the body's local and parameter variables lies in its area of the frame.
    pub(super) places: Vec<Range<usize>>,
    ops: Vec<Op>,
    opcode: &'a str,
    pub(super) operands: &'a [Operand],
    /// The modifiers of the current instruction that nobody has taken yet.
    modifiers: Vec<&'a str>,
    pub(super) guard: Option<Guard>,
    pub(super) at: Option<SourceLine>,
    /// What the next operation emitted costs: an instruction is counted once.
    cost: Cost,
    /// Says what is unsupported better than the opcode can.
    pub(super) lacking: Option<String>,
}

impl<'a> Lowering<'a> {
    /// Lays out the frame of the module's function with this index.
    pub(super) fn new(mut linker: Linker<'a>, index: usize) -> Self {
        let function = &linker.program.module.functions[index];
        let [mut locals, mut params] = [0; 2];
        let args = function.params.iter().map(|param| place(param, &mut params)).collect();
        let mut passing = Passing { args, result: function.result.as_ref().map(|it| place(it, &mut params)) };
        if function.is_kernel {
            (linker.kernel.params, params) = (std::mem::take(&mut passing.args), 0);
        }
        let places = function.body.variables.iter().map(|variable| match variable.space {
            Space::Local => place(variable, &mut locals),
            Space::Param => place(variable, &mut params),
            _ => 0..0,
        });
        let places = places.collect();
        // One register past the function's own holds the carry.
        let registers = function.body.registers as usize + 1;
        let routine =
            Routine { function: index, registers, frame_bytes: [locals, params], passing, ..Routine::default() };
        let (ops, modifiers, cost) = (Vec::new(), Vec::new(), Cost::Free);
        Self {
            linker,
            function,
            routine,
            places,
            ops,
            opcode: "",
            operands: &[],
            modifiers,
            guard: None,
            at: None,
            cost,
            lacking: None,
        }
    }

    /// Library code that was not inlined is put down to `called_at`.
    pub(super) fn run(mut self, called_at: Option<SourceLine>) -> Result<(Linker<'a>, Vec<Op>, Routine), Unsupported> {
        let instructions = &self.function.body.instructions;
        let first_line = instructions.iter().find_map(|instruction| instruction.at).or(called_at);
        if self.routine.frame_bytes[Area::Locals as usize].max(self.routine.frame_bytes[Area::Params as usize])
            > MAX_FRAME_BYTES
        {
            return Err(Unsupported { what: "more than 512 KiB of local memory a thread".to_owned(), at: first_line });
        }
        let mut starts = Vec::with_capacity(instructions.len() + 1);
        let needless = subscripts::needless(&self.function.body);
        for (index, instruction) in instructions.iter().enumerate() {
            starts.push(self.ops.len() as Pc);
            self.at = instruction.at.or(first_line);
            if !needless.contains(&index) && self.lower(instruction).is_none() {
                return Err(Unsupported { what: self.lacking.take().unwrap_or_else(|| self.describe()), at: self.at });
            }
        }
        starts.push(self.ops.len() as Pc);
        self.guard = None;
        self.emit(Action::Return, &[], &[]);
        for op in &mut self.ops {
            if let Action::Branch { target, .. } = &mut op.action {
                *target = starts[*target as usize];
            }
        }
        Ok((self.linker, self.ops, self.routine))
    }

    fn lower(&mut self, instruction: &'a Instruction) -> Option<()> {
        (self.opcode, self.operands) = (&instruction.opcode, &instruction.operands);
        self.modifiers = self.opcode.split('.').skip(1).collect();
        self.cost = match (self.name(), &self.modifiers[..]) {
            ("mov" | "ld" | "st" | "selp" | "ldu", _) => Cost::Instruction,
            _ if self.modifiers.contains(&"f64") => Cost::DoublePrecision,
            ("cp", ["async", "ca" | "cg", ..]) => Cost::Uses(Feature::AsyncCopies),
            ("mma", _) | ("wmma", ["mma", ..]) => Cost::Uses(Feature::MatrixProducts),
            _ => Cost::Instruction,
        };
        self.guard = match instruction.guard {
            None => None,
            Some(Operand::Register(register)) => Some(Guard { slot: Slot::register(register.0), negated: false }),
            Some(Operand::Not(register)) => Some(Guard { slot: Slot::register(register.0), negated: true }),
            Some(_) => return None,
        };
        match self.name() {
            "ld" | "ldu" | "st" | "atom" | "red" | "cvta" | "isspacep" | "membar" | "fence" => memory::lower(self),
            "bra" | "brx" | "call" | "ret" | "exit" | "trap" | "brkpt" => control::lower(self),
            "bar" | "barrier" | "shfl" | "vote" | "match" | "redux" | "activemask" => warp::lower(self),
            "mma" | "ldmatrix" | "movmatrix" => matrix::lower(self),
            "subscripts" => subscripts::lower(self),
            "wmma" => wmma::lower(self),
            "cp" | "mbarrier" => asynchronous::lower(self),
            "tex" | "tld4" | "txq" | "suld" | "sust" | "sured" | "suq" => texture::lower(self),
            "createpolicy" => {
                self.modifiers.clear();
                let policy = self.target(self.operand(0)?)?;
                self.assign(alu::copy(), Type::Bits(64), policy, &[Slot::ZERO]);
                Some(())
            }
            "prefetch" | "prefetchu" | "applypriority" | "discard" | "nanosleep" | "pmevent" => {
                self.modifiers.clear();
                self.emit(Action::Nothing, &[], &[]);
                Some(())
            }
            _ => alu::lower(self),
        }?;
        self.modifiers.is_empty().then_some(())
    }

    fn describe(&self) -> String {
        if let Some(feature) = newer::feature(self.opcode) {
            return feature;
        }
        match self.name() {
            "alloca" | "stacksave" | "stackrestore" => format!("`alloca` (`{}`)", self.opcode),
            "tex" | "tld4" => {
                format!("this form of `{}`, such as one with an offset or for a sparse texture", self.opcode)
            }
            _ => format!("the instruction `{}`", self.opcode),
        }
    }

    /// The opcode with its modifiers.
    pub fn opcode(&self) -> &'a str {
        self.opcode
    }

    /// The opcode without its modifiers.
    pub fn name(&self) -> &'a str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    /// Takes the first modifier that `read` understands.
    pub fn modifier<T>(&mut self, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (index, value) = self.modifiers.iter().enumerate().find_map(|(index, name)| Some((index, read(name)?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    pub fn one_of(&mut self, names: &[&'static str]) -> Option<&'static str> {
        self.modifier(|modifier| names.iter().copied().find(|&name| name == modifier))
    }

    pub fn flag(&mut self, name: &'static str) -> bool {
        self.one_of(&[name]).is_some()
    }

    /// Takes `.L2::cache_hint`, and with it the last operand, which says how to cache the data.
    pub(super) fn drop_cache_policy(&mut self) {
        if self.flag("L2::cache_hint") {
            self.operands = self.operands.split_last().map_or(&[], |(_, rest)| rest);
        }
    }

    /// Takes the next type among the modifiers.
    pub fn ty(&mut self) -> Option<Type> {
        self.modifier(Type::named)
    }

    pub fn operand(&self, index: usize) -> Option<&'a Operand> {
        self.operands.get(index)
    }

    pub fn constant(&mut self, bits: u64) -> Slot {
        self.linker.constant(Constant::Bits(bits))
    }

    pub fn carry(&self) -> Slot {
        Slot::register(self.function.body.registers)
    }

    pub(super) fn new_register(&mut self) -> Slot {
        self.routine.registers += 1;
        Slot::register(self.routine.registers as u32 - 1)
    }

    /// Adds an operation under the instruction's guard.
    pub(super) fn emit(&mut self, action: Action, dst: &[Slot], src: &[Slot]) {
        let cost = std::mem::replace(&mut self.cost, Cost::Free);
        self.ops.push(Op { guard: self.guard, dst: Slots::new(dst), src: Slots::new(src), action, at: self.at, cost });
    }

    /// Adds an operation for only those lanes of the instruction that pass another guard too.
    pub(super) fn emit_if(&mut self, mut guard: Guard, action: Action, dst: &[Slot], src: &[Slot]) {
        let own = self.guard;
        if own.is_some() {
            let slot = self.temporary(alu::copy(), Type::Pred, &[Slot::ZERO]);
            self.assign(
                if guard.negated { alu::not(Type::Pred) } else { alu::copy() },
                Type::Pred,
                slot,
                &[guard.slot],
            );
            guard = Guard { slot, negated: false };
        }
        self.guard = Some(guard);
        self.emit(action, dst, src);
        self.guard = own;
    }

    /// Adds a step towards the instruction's result. It is unguarded, so that its register counts as written.
    pub(super) fn prepare(&mut self, action: Action, src: &[Slot]) -> Slot {
        let register = self.new_register();
        let (dst, src) = (Slots::new(&[register]), Slots::new(src));
        self.ops.push(Op { guard: None, dst, src, action, at: self.at, cost: Cost::Free });
        register
    }

    pub fn temporary(&mut self, compute: Compute, ty: Type, src: &[Slot]) -> Slot {
        self.prepare(self.action(compute, ty), src)
    }

    pub fn assign(&mut self, compute: Compute, ty: Type, dst: Slot, src: &[Slot]) {
        self.emit(self.action(compute, ty), &[dst], src);
    }

    /// Lowers the usual form: a result, then sources of these types.
    pub fn compute(&mut self, compute: Compute, result: Type, sources: &[Type]) -> Option<()> {
        let src = self.sources(sources)?;
        let dst = self.target(self.operand(0)?)?;
        self.assign(compute, result, dst, &src);
        Some(())
    }

    fn action(&self, compute: Compute, ty: Type) -> Action {
        let algebra = match compute.algebra {
            Algebra::Opaque(_) => Algebra::Opaque(FxBuildHasher.hash_one(self.opcode)),
            known => known,
        };
        Action::Compute(Compute { width: ty.mask(), algebra, ..compute })
    }
}
