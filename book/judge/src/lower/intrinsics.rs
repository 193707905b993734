//! Lowers LLVM's intrinsics: those that the prelude asks for, and those that the optimiser makes of plain code.

use super::memory::MAX_UNROLLED_BYTES;
use super::writer::{Writer, width};
use crate::ir::{Access, Argument, Op, Operand, Result, Type, Value, refuse};

/// Whether an instruction other than a load or a store may read or write memory, or order its accesses.
pub fn touches_memory(op: &Op) -> bool {
    match op {
        Op::Assembly { has_effects, .. } => *has_effects,
        Op::Call(Value::Symbol(name, _), _) if name.starts_with("llvm$") => {
            name.starts_with("llvm$mem") || name.contains("barrier")
        }
        Op::Call(..) => true,
        _ => false,
    }
}

/// The PTX of an intrinsic that computes a number. `#` is the width, `$0` the result, and `%x` and `%y` are spare.
fn formula(name: &[&str], ty: &Type) -> Option<String> {
    let (bits, mask) = (ty.bits(), ty.mask());
    Some(match name {
        ["smin", ..] => "min.s# $0, $1, $2;".into(),
        ["smax", ..] => "max.s# $0, $1, $2;".into(),
        ["umin", ..] => "min.u# $0, $1, $2;".into(),
        ["umax", ..] => "max.u# $0, $1, $2;".into(),
        ["abs", ..] => "abs.s# $0, $1;".into(),
        ["scmp", ..] => {
            "set.lt.s32.s# %x, $1, $2; set.gt.s32.s# %y, $1, $2; sub.s32 %x, %x, %y; cvt.s64.s32 $0, %x;".into()
        }
        ["ucmp", ..] => {
            "set.lt.s32.u# %x, $1, $2; set.gt.s32.u# %y, $1, $2; sub.s32 %x, %x, %y; cvt.s64.s32 $0, %x;".into()
        }
        ["usub", "sat", ..] => "max.u# %x, $1, $2; sub.s# $0, %x, $2;".into(),
        ["uadd", "sat", ..] => format!("xor.b# %x, $2, {mask}; min.u# %x, %x, $1; add.s# $0, %x, $2;"),
        ["sadd", "sat", ..] | ["ssub", "sat", ..] if matches!(bits, 8 | 16 | 32) => {
            format!("{}.sat.s32 %x, $1, $2; cvt.sat.s{bits}.s32 $0, %x;", &name[0][1..])
        }
        ["ctpop", ..] => "popc.b# $0, $1;".into(),
        ["ctlz", ..] => format!("clz.b# %x, $1; sub.s# $0, %x, {};", width(ty) - bits),
        ["cttz", ..] => format!("brev.b# %x, $1; clz.b# %x, %x; min.u# $0, %x, {bits};"),
        ["bitreverse", ..] => format!("brev.b# %x, $1; shr.u# $0, %x, {};", width(ty) - bits),
        ["bswap", ..] if bits <= 32 => format!("prmt.b32 %x, $1, 0, 0x0123; shr.u32 $0, %x, {};", 32 - bits),
        ["bswap", "i64"] => {
            "mov.b64 {%x, %y}, $1; prmt.b32 %x, %x, 0, 0x0123; prmt.b32 %y, %y, 0, 0x0123; mov.b64 $0, {%y, %x};".into()
        }
        ["fshl", ..] => {
            format!(
                "rem.u# %x, $3, {bits}; sub.s# %y, {bits}, %x; shl.b# %x, $1, %x; shr.u# %y, $2, %y; or.b# $0, %x, %y;"
            )
        }
        ["fshr", ..] => {
            format!(
                "rem.u# %y, $3, {bits}; sub.s# %x, {bits}, %y; shl.b# %x, $1, %x; shr.u# %y, $2, %y; or.b# $0, %x, %y;"
            )
        }
        ["fmuladd" | "fma", ..] => "fma.rn.f# $0, $1, $2, $3;".into(),
        ["fabs", ..] => "abs.f# $0, $1;".into(),
        ["minnum", ..] => "min.f# $0, $1, $2;".into(),
        ["maxnum", ..] => "max.f# $0, $1, $2;".into(),
        ["copysign", ..] => "copysign.f# $0, $2, $1;".into(),
        ["nvvm", "read", "ptx", "sreg", special @ ..] => format!("mov.u32 $0, %{};", special.join(".")),
        _ => return None,
    })
}

impl Writer<'_> {
    /// `name` is what follows `llvm.`, in its parts.
    pub fn intrinsic(&mut self, result: &Operand, name: &[&str], args: &[Argument]) -> Result<()> {
        let access = |arg: &Argument| Access { pointer: arg.operand.clone(), align: arg.align, volatile: false };
        match (name, args) {
            (["lifetime" | "assume" | "invariant", ..] | ["experimental", "noalias", ..], _) => {}
            (["trap"], _) => self.push("trap;"),
            (["nvvm", "barrier", "cta", "sync", "aligned", "all"], [number]) => {
                let number = self.source(&number.operand);
                emit!(self, "bar.sync {number};");
            }
            (["memcpy", ..], [to, from, length, _]) => self.copy_memory(&access(to), &access(from), &length.operand),
            // The optimiser makes this of the assignment of a struct to one that may be itself.
            (["memmove", ..], [to, from, length, _])
                if matches!(length.operand.value, Value::Bits(..=MAX_UNROLLED_BYTES)) =>
            {
                self.copy_memory(&access(to), &access(from), &length.operand);
            }
            (["memset", ..], [to, byte, length, _]) => self.fill_memory(&access(to), &byte.operand, &length.operand),
            (["is", "fpclass", ..], [value, Argument { operand: Operand { value: Value::Bits(classes), .. }, .. }]) => {
                self.classify(result, &value.operand, *classes);
            }
            _ => {
                let ty = &args.first().map_or(result, |arg| &arg.operand).ty;
                let Some(code) = formula(name, ty) else { return refuse(format!("LLVM's `llvm.{}`", name.join("."))) };
                let mut code = code.replace('#', &width(ty).to_string());
                for spare in ["%x", "%y"] {
                    code = code.replace(spare, &self.temporary(&Type::Int(64)));
                }
                for (number, arg) in (1..).zip(args) {
                    let is_signed = name[0].starts_with('s') || name[0] == "abs";
                    if code.contains(&format!("${number}")) {
                        code = code.replace(&format!("${number}"), &self.number(&arg.operand, is_signed));
                    }
                }
                self.assign(result, &code);
            }
        }
        Ok(())
    }

    /// Whether a number is in any of IEEE 754's classes whose bit is set. Each class is a range of bit patterns.
    fn classify(&mut self, result: &Operand, value: &Operand, classes: u64) {
        let bits = value.ty.bits();
        let (sign, normal) = (1u64 << (bits - 1), if bits == 32 { 1u64 << 23 } else { 1 << 52 });
        let (infinity, quiet) = (sign - normal, sign - normal / 2);
        // Where zeros, subnormals, normals, infinities, signalling NaNs and quiet NaNs start, and their bits by sign.
        let starts = [0, 1, normal, infinity, infinity + 1, quiet, sign];
        let (value, target) = (self.source(value), self.register(result));
        let past = self.temporary(&Type::Int(bits));
        emit!(self, "mov.pred {target}, 0;");
        for (sign, flags) in [(0, [6, 7, 8, 9, 0, 1]), (sign, [5, 4, 3, 2, 0, 1])] {
            for (range, _) in starts.windows(2).zip(flags).filter(|(_, flag)| classes >> flag & 1 == 1) {
                emit!(self, "sub.s{bits} {past}, {value}, {};", sign + range[0]);
                emit!(self, "setp.lt.or.u{bits} {target}, {past}, {}, {target};", range[1] - range[0]);
            }
        }
    }
}
