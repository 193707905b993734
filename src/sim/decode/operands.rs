//! Turns operands into slots: registers, literals, the addresses of variables, and special registers.

use std::ops::Range;

use super::{Lowering, newer};
use crate::ptx::{Operand, Space, Type, Variable};
use crate::sim::address::{Area, KERNEL_PARAMS};
use crate::sim::alu;
use crate::sim::kernel::{Action, Constant, Slot, Special};
use crate::sim::program::Symbol;

/// What `%nsmid` says: an H100's count of multiprocessors.
pub(crate) const MULTIPROCESSORS: u32 = 132;

impl<'a> Lowering<'a> {
    /// The operands after the first, if they are exactly as many as `types`.
    pub fn sources(&mut self, types: &[Type]) -> Option<Vec<Slot>> {
        let operands = self.operands.get(1..).filter(|operands| operands.len() == types.len())?;
        operands.iter().zip(types).map(|(operand, &ty)| self.source(operand, ty)).collect()
    }

    pub fn source(&mut self, operand: &Operand, ty: Type) -> Option<Slot> {
        match operand {
            Operand::Register(register) => Some(Slot::register(register.0)),
            Operand::Not(register) => {
                Some(self.temporary(alu::not(Type::Pred), Type::Pred, &[Slot::register(register.0)]))
            }
            Operand::Offset(base, offset) => {
                let src = [self.source(base, ty)?, self.constant(*offset)];
                Some(self.temporary(alu::add(ty), ty, &src))
            }
            Operand::Variable(index) => self.variable(&self.function.body.variables[*index], self.places[*index].start),
            Operand::Name(name) => self.named(name),
            literal => Some(self.constant(literal.literal(ty)? & ty.mask())),
        }
    }

    pub fn target(&mut self, operand: &Operand) -> Option<Slot> {
        match operand {
            Operand::Register(register) => Some(Slot::register(register.0)),
            Operand::Sink => Some(self.new_register()),
            _ => None,
        }
    }

    /// Each source of a vector operand, or a single one.
    pub(super) fn vector(&mut self, index: usize, ty: Type) -> Option<Vec<Slot>> {
        self.operand(index)?.parts().iter().map(|part| self.source(part, ty)).collect()
    }

    /// Each register of the first operand.
    pub(super) fn targets(&mut self) -> Option<Vec<Slot>> {
        self.operand(0)?.parts().iter().map(|part| self.target(part)).collect()
    }

    /// The address in a pair of square brackets, with its offset added.
    pub(super) fn address(&mut self, index: usize) -> Option<Slot> {
        let Operand::Address(pointer) = self.operand(index)? else { return None };
        self.source(pointer, Type::Unsigned(64))
    }

    pub(super) fn is_predicate(&self, operand: &Operand) -> bool {
        match operand {
            Operand::Register(register) => self.function.body.predicates.contains(register),
            other => matches!(other, Operand::Not(_)),
        }
    }

    /// Each lane's index in its warp.
    pub(super) fn lane(&mut self) -> Slot {
        self.prepare(Action::Special(Special::OfLane(|lane| lane)), &[])
    }

    /// Where one of the kernel's own parameters lies.
    pub(super) fn kernel_param(&self, name: &str) -> Option<Range<usize>> {
        let index = self.function.params.iter().position(|param| param.name == name)?;
        self.function.is_kernel.then(|| self.linker.kernel.params[index].clone())
    }

    fn variable(&mut self, variable: &'a Variable, offset: usize) -> Option<Slot> {
        let area = match variable.space {
            Space::Local => Area::Locals,
            Space::Param => Area::Params,
            Space::Shared => return self.linker.shared_address(variable).map(|address| self.constant(address)),
            Space::Global | Space::Const => return None,
        };
        Some(self.prepare(Action::FrameAddress(area, offset as u32), &[]))
    }

    fn named(&mut self, name: &str) -> Option<Slot> {
        let (function, program) = (self.function, self.linker.program);
        if let Some(place) = self.kernel_param(name) {
            return Some(self.constant(KERNEL_PARAMS + place.start as u64));
        }
        let passing = &self.routine.passing;
        let mut own = function.params.iter().zip(&passing.args).chain(function.result.iter().zip(&passing.result));
        if let Some((param, place)) = own.find(|(param, _)| param.name == name) {
            return self.variable(param, place.start);
        }
        let slot = match program.symbols.get(name) {
            Some(&Symbol::Variable(index)) if program.module.variables[index].space == Space::Shared => {
                self.variable(&program.module.variables[index], 0)
            }
            Some(_) => program.address_of(name).map(|address| self.constant(address)),
            None => self.special(name),
        };
        if slot.is_none() {
            self.lacking = Some(newer::feature(name).unwrap_or_else(|| format!("`{name}`")));
        }
        slot
    }

    fn special(&mut self, name: &str) -> Option<Slot> {
        let (name, axis) = match name.split_once('.') {
            Some((name, axis)) => (name, ["x", "y", "z"].iter().position(|&known| known == axis)),
            None => (name, None),
        };
        let constant = match name {
            "%ntid" => Constant::BlockSize(axis?),
            "%nctaid" => Constant::GridSize(axis?),
            "%dynamic_smem_size" => Constant::DynamicSharedBytes,
            "%total_smem_size" => Constant::TotalSharedBytes,
            "%envreg1" => Constant::Workspace { shift: 32 },
            "%envreg2" => Constant::Workspace { shift: 0 },
            "%nwarpid" => Constant::Bits(64),
            "%nsmid" => Constant::Bits(MULTIPROCESSORS.into()),
            "%reserved_smem_offset_1" => Constant::Bits(self.linker.reserved_shared_address()?),
            "%gridid" => Constant::Bits(1),
            _ if name.starts_with("%envreg") => Constant::Bits(0),
            _ => return Some(self.prepare(Action::Special(varying(name, axis)?), &[])),
        };
        Some(self.linker.constant(constant))
    }
}

fn varying(name: &str, axis: Option<usize>) -> Option<Special> {
    Some(match name {
        "%tid" => Special::Thread(axis?),
        "%ctaid" => Special::Block(axis?),
        "%laneid" => Special::OfLane(|lane| lane),
        "%lanemask_eq" => Special::OfLane(|lane| 1 << lane),
        "%lanemask_lt" => Special::OfLane(|lane| !(u32::MAX << lane)),
        "%lanemask_le" => Special::OfLane(|lane| !(u32::MAX << lane << 1)),
        "%lanemask_gt" => Special::OfLane(|lane| u32::MAX << lane << 1),
        "%lanemask_ge" => Special::OfLane(|lane| u32::MAX << lane),
        "%warpid" => Special::Warp,
        "%smid" => Special::Multiprocessor,
        "%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo" => Special::Clock { shift: 0 },
        "%clock_hi" | "%globaltimer_hi" => Special::Clock { shift: 32 },
        _ => return None,
    })
}
