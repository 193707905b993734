//! Writes one function's PTX, and says how values are kept in its registers.
//!
//! An `i1` is a predicate. Any other integer has a register of 32 or 64 bits, whose unused bits are zero.

use std::collections::BTreeMap;

use super::pointers::{Pointers, Space};
use crate::ir::{Operand, Type, Value};

pub struct Writer<'a> {
    pub pointers: Pointers<'a>,
    /// The type of each register, by its name.
    registers: BTreeMap<String, String>,
    code: String,
    names: u32,
    line: u32,
}

/// The bits of the register that holds a type.
pub fn width(ty: &Type) -> u32 {
    if ty.bits() > 32 { 64 } else { 32 }
}

/// How an instruction that only moves a value names its type.
pub fn plain(ty: &Type) -> String {
    match ty {
        Type::Int(1) => "pred".into(),
        Type::Float(bits) => format!("f{bits}"),
        _ => format!("b{}", width(ty)),
    }
}

impl<'a> Writer<'a> {
    pub fn new(pointers: Pointers<'a>) -> Self {
        Self { pointers, registers: BTreeMap::new(), code: String::new(), names: 0, line: 0 }
    }

    /// The function's body.
    pub fn finish(self) -> String {
        let registers: String = self.registers.iter().map(|(name, ty)| format!("\t.reg .{ty} {name};\n")).collect();
        format!("{{\n{registers}{}}}\n", self.code)
    }

    pub fn push(&mut self, line: &str) {
        self.code.extend(["\t", line, "\n"]);
    }

    /// Puts what follows down to a line of the source, if it has one.
    pub fn locate(&mut self, line: u32) {
        if line != 0 && line != std::mem::replace(&mut self.line, line) {
            emit!(self, ".loc 1 {line} 0");
        }
    }

    /// A name that nothing else in the function has.
    pub fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// A value for the lowering's own use.
    pub fn scratch(&mut self, ty: &Type) -> Operand {
        Operand { ty: ty.clone(), value: Value::Local(self.fresh("t")) }
    }

    pub fn temporary(&mut self, ty: &Type) -> String {
        let scratch = self.scratch(ty);
        self.register(&scratch)
    }

    /// The type that a value is kept as. An address in shared memory has 32 bits, as with nvcc, and so wraps alike.
    pub fn kept_as(&self, operand: &Operand) -> Type {
        match operand.ty {
            Type::Pointer if self.pointers.space(&operand.value) == Space::Shared => Type::Int(32),
            _ => operand.ty.clone(),
        }
    }

    /// The register of a value. An undefined value gets one that is never written, which the simulator notices.
    pub fn register(&mut self, operand: &Operand) -> String {
        let Value::Local(name) = &operand.value else { return self.temporary(&operand.ty) };
        let name = format!("%v{name}");
        self.registers.insert(name.clone(), plain(&self.kept_as(operand)));
        name
    }

    /// A scalar as it is kept, as an instruction's source.
    pub fn kept(&mut self, operand: &Operand) -> String {
        let ty = self.kept_as(operand);
        match (self.pointers.split(&operand.value), &ty) {
            ((Value::Bits(bits), _), Type::Float(32)) => format!("0f{bits:08X}"),
            ((Value::Bits(bits), _), Type::Float(_)) => format!("0d{bits:016X}"),
            ((Value::Bits(bits), offset), _) => bits.wrapping_add(offset as u64).to_string(),
            ((Value::Symbol(name, _), offset), _) => self.compute("mov", &ty, &format!("{name}+{offset}")),
            ((_, 0), _) if !self.pointers.is_alias(&operand.value) => self.register(operand),
            ((value, offset), _) => {
                let base = self.register(&Operand { ty: Type::Pointer, value });
                self.compute("add", &ty, &format!("{base}, {offset}"))
            }
        }
    }

    fn compute(&mut self, opcode: &str, ty: &Type, sources: &str) -> String {
        let result = self.temporary(ty);
        emit!(self, "{opcode}.s{} {result}, {sources};", width(ty));
        result
    }

    /// A scalar as an instruction's source, where a pointer is a generic address.
    pub fn source(&mut self, operand: &Operand) -> String {
        let kept = self.kept(operand);
        if self.pointers.space(&operand.value) != Space::Shared {
            return kept;
        }
        let (wide, generic) = (self.temporary(&Type::Pointer), self.temporary(&Type::Pointer));
        emit!(self, "cvt.u64.u32 {wide}, {kept}; cvta.shared.u64 {generic}, {wide};");
        generic
    }

    /// A scalar as a source for the register of `result`.
    pub fn source_for(&mut self, result: &Operand, operand: &Operand) -> String {
        if self.pointers.space(&result.value) == Space::Shared { self.kept(operand) } else { self.source(operand) }
    }

    pub fn copy(&mut self, result: &Operand, operand: &Operand) {
        let (source, target) = (self.source_for(result, operand), self.register(result));
        emit!(self, "mov.{} {target}, {source};", plain(&self.kept_as(result)));
    }

    /// A scalar as a number that fills its register, with its sign or with zeros.
    pub fn number(&mut self, operand: &Operand, signed: bool) -> String {
        let (source, bits, width) = (self.source(operand), operand.ty.bits(), width(&operand.ty));
        if bits == width || bits > 1 && !signed {
            return source;
        }
        let filled = self.temporary(&Type::Int(width));
        match bits {
            1 => emit!(self, "selp.s32 {filled}, {}, 0, {source};", if signed { -1 } else { 1 }),
            _ => emit!(self, "bfe.s{width} {filled}, {source}, 0, {bits};"),
        }
        filled
    }

    /// Sets a scalar by `code`, in which `$0` is a register for a number. Any bits beyond the scalar's are dropped.
    pub fn assign(&mut self, result: &Operand, code: &str) {
        let (target, bits, width) = (self.register(result), result.ty.bits(), width(&result.ty));
        if bits == width {
            return self.push(&code.replace("$0", &target));
        }
        let wide = self.temporary(&Type::Int(width));
        self.push(&code.replace("$0", &wide));
        match bits {
            1 => emit!(self, "and.b32 {wide}, {wide}, 1; setp.ne.b32 {target}, {wide}, 0;"),
            _ => emit!(self, "and.b{width} {target}, {wide}, {};", result.ty.mask()),
        }
    }
}
