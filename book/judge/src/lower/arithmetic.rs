//! Lowers the instructions that compute a value from others.

use super::writer::{Writer, plain, width};
use crate::ir::{Address, Operand, Type};

impl Writer<'_> {
    pub fn unary(&mut self, result: &Operand, opcode: &str, a: &Operand) {
        if matches!(opcode, "freeze" | "addrspacecast") {
            return result.scalars().iter().zip(a.scalars()).for_each(|(result, a)| self.copy(result, &a));
        }
        let (to, from) = (width(&result.ty), width(&a.ty));
        let instruction = match opcode {
            "fneg" => format!("neg.f{to}"),
            "bitcast" => format!("mov.b{to}"),
            "fpext" => "cvt.f64.f32".into(),
            "fptrunc" => "cvt.rn.f32.f64".into(),
            "fptosi" => format!("cvt.rzi.s{to}.f{from}"),
            "fptoui" => format!("cvt.rzi.u{to}.f{from}"),
            "sitofp" => format!("cvt.rn.f{to}.s{from}"),
            "uitofp" => format!("cvt.rn.f{to}.u{from}"),
            "sext" => format!("cvt.s{to}.s{from}"),
            _ => format!("cvt.u{to}.u{from}"),
        };
        let a = self.number(a, matches!(opcode, "sext" | "sitofp"));
        self.assign(result, &format!("{instruction} $0, {a};"));
    }

    pub fn binary(&mut self, result: &Operand, opcode: &str, a: &Operand, b: &Operand) {
        if matches!(opcode, "and" | "or" | "xor") {
            let (a, b, target) = (self.source(a), self.source(b), self.register(result));
            return emit!(self, "{opcode}.{} {target}, {a}, {b};", plain(&result.ty));
        }
        let instruction = match opcode {
            "fadd" => "add.rn.f",
            "fsub" => "sub.rn.f",
            "fmul" => "mul.rn.f",
            "fdiv" => "div.rn.f",
            "add" => "add.s",
            "sub" => "sub.s",
            "mul" => "mul.lo.s",
            "sdiv" => "div.s",
            "udiv" => "div.u",
            "srem" => "rem.s",
            "urem" => "rem.u",
            "ashr" => "shr.s",
            "lshr" => "shr.u",
            _ => "shl.b",
        };
        let signed = matches!(opcode, "sdiv" | "srem" | "ashr");
        let (a, b) = (self.number(a, signed), self.number(b, signed));
        self.assign(result, &format!("{instruction}{} $0, {a}, {b};", width(&result.ty)));
    }

    pub fn compare(&mut self, result: &Operand, predicate: &str, a: &Operand, b: &Operand) {
        let (kind, relation) = predicate.split_at(1);
        let test = match (&a.ty, predicate) {
            (Type::Float(_), "ord") => "num.f".into(),
            (Type::Float(_), "uno") => "nan.f".into(),
            (Type::Float(_), _) => format!("{relation}{}.f", if kind == "u" { "u" } else { "" }),
            (_, "eq" | "ne") => format!("{predicate}.s"),
            _ => format!("{relation}.{kind}"),
        };
        let (bits, signed) = (width(&a.ty), kind == "s");
        let (a, b, target) = (self.number(a, signed), self.number(b, signed), self.register(result));
        emit!(self, "setp.{test}{bits} {target}, {a}, {b};");
    }

    pub fn select(&mut self, result: &Operand, condition: &Operand, a: &Operand, b: &Operand) {
        let condition = self.source(condition);
        for ((result, a), b) in result.scalars().iter().zip(a.scalars()).zip(b.scalars()) {
            let (a, b, target) = (self.source_for(result, &a), self.source_for(result, &b), self.register(result));
            match (plain(&self.kept_as(result)).as_str(), a.as_str(), b.as_str()) {
                // PTX cannot select a predicate. The first two are how IR writes `&&` and `||`.
                ("pred", _, "0") => emit!(self, "and.pred {target}, {condition}, {a};"),
                ("pred", "1", _) => emit!(self, "or.pred {target}, {condition}, {b};"),
                ("pred", ..) => {
                    let [yes, no] = [(); 2].map(|()| self.temporary(&Type::BOOL));
                    emit!(self, "and.pred {yes}, {condition}, {a}; and.pred {no}, !{condition}, {b};");
                    emit!(self, "or.pred {target}, {yes}, {no};");
                }
                (ty, ..) => emit!(self, "selp.{ty} {target}, {a}, {b}, {condition};"),
            }
        }
    }

    pub fn address(&mut self, result: &Operand, address: &Address) {
        if self.pointers.is_alias(&result.value) {
            return;
        }
        let ty = self.kept_as(result);
        let (bits, mut sum) = (width(&ty), self.kept(&address.base));
        for (done, (index, stride)) in (1..).zip(&address.terms) {
            let mut term = self.number(index, true);
            // A wider index is cut by the multiplication itself.
            if width(&index.ty) < bits {
                let narrow = std::mem::replace(&mut term, self.temporary(&ty));
                emit!(self, "cvt.s64.s32 {term}, {narrow};");
            }
            let is_last = done == address.terms.len() && address.offset == 0;
            let next = if is_last { self.register(result) } else { self.temporary(&ty) };
            emit!(self, "mad.lo.s{bits} {next}, {term}, {stride}, {sum};");
            sum = next;
        }
        if address.offset != 0 {
            let target = self.register(result);
            emit!(self, "add.s{bits} {target}, {sum}, {};", address.offset);
        }
    }
}
