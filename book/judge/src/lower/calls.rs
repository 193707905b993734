//! Lowers parameters, calls and inline PTX.
//!
//! Both sides of a call are ours, so they agree on a simple layout: a value's scalars lie 8 bytes apart in its parameter,
//! and a struct that goes by value goes as a pointer, from which the callee copies it.

use super::writer::{Writer, width};
use crate::ir::{Access, Argument, Function, Operand, Result, Type, Value, refuse};

const RESULT: &str = "result";

fn declaration(name: &str, ty: &Type) -> String {
    match ty {
        _ if ty.is_aggregate() => format!(".param .align 8 .b8 {name}[{}]", 8 * ty.scalars().len().max(1)),
        _ => format!(".param .b{} {name}", width(ty)),
    }
}

/// What comes before a function's body.
pub fn head(function: &Function) -> Result<String> {
    let param = |(index, param): (usize, &Argument)| match &param.operand.ty {
        ty if !function.is_kernel => Ok(declaration(&format!("param{index}"), ty)),
        ty if ty.is_aggregate() || param.by_value.is_some() => refuse("a struct as a kernel's parameter"),
        Type::Float(bits) => Ok(format!(".param .f{bits} param{index}")),
        ty => Ok(format!(".param .u{} param{index}", 8 * ty.bytes())),
    };
    let params = function.params.iter().enumerate().map(param).collect::<Result<Vec<_>>>()?.join(", ");
    let bound = function.max_threads.map(|threads| format!(".maxntid {threads}\n")).unwrap_or_default();
    Ok(match &function.result {
        _ if function.is_kernel => format!(".visible .entry {}({params})\n{bound}", function.name),
        Type::Void => format!(".func {}({params})\n", function.name),
        ty => format!(".func ({}) {}({params})\n", declaration(RESULT, ty), function.name),
    })
}

impl Writer<'_> {
    pub fn receive(&mut self, params: &[Argument]) {
        for (index, param) in params.iter().enumerate() {
            let name = format!("param{index}");
            let Some(ty) = &param.by_value else {
                self.read_param(&name, &param.operand);
                continue;
            };
            let original = self.scratch(&Type::Pointer);
            self.read_param(&name, &original);
            self.allocate(&param.operand, ty.bytes(), param.align);
            let access = |pointer| Access { pointer, align: param.align, volatile: false };
            let length = Operand { ty: Type::Int(64), value: Value::Bits(ty.bytes()) };
            self.copy_memory(&access(param.operand.clone()), &access(original), &length);
        }
    }

    pub fn allocate(&mut self, result: &Operand, bytes: u64, align: u64) {
        let name = self.fresh("__local_depot");
        let target = self.register(result);
        emit!(self, ".local .align {align} .b8 {name}[{}]; mov.u64 {target}, {name};", bytes.max(1));
    }

    fn read_param(&mut self, name: &str, value: &Operand) {
        for (offset, scalar) in (0..).step_by(8).zip(value.scalars()) {
            self.assign(&scalar, &format!("ld.param.b{} $0, [{name}+{offset}];", 8 * scalar.ty.bytes()));
        }
    }

    fn write_param(&mut self, name: &str, value: &Operand) {
        for (offset, scalar) in (0..).step_by(8).zip(value.scalars()) {
            let source = self.number(&scalar, false);
            emit!(self, "st.param.b{} [{name}+{offset}], {source};", width(&scalar.ty));
        }
    }

    pub fn give_back(&mut self, value: Option<&Operand>) {
        value.into_iter().for_each(|value| self.write_param(RESULT, value));
        self.push("ret;");
    }

    pub fn call(&mut self, result: &Operand, callee: &Value, args: &[Argument]) -> Result<()> {
        let callee = match callee {
            Value::Symbol(name, _) if name.starts_with("llvm$") => {
                return self.intrinsic(result, &name.split('$').skip(1).collect::<Vec<_>>(), args);
            }
            Value::Symbol(name, _) => name.clone(),
            pointer => self.source(&Operand { ty: Type::Pointer, value: pointer.clone() }),
        };
        self.push("{");
        let names: Vec<_> = (0..args.len()).map(|index| format!("argument{index}")).collect();
        for (name, arg) in names.iter().zip(args) {
            emit!(self, "{};", declaration(name, &arg.operand.ty));
            self.write_param(name, &arg.operand);
        }
        match &result.ty {
            Type::Void => emit!(self, "call {callee}, ({});", names.join(", ")),
            ty => emit!(self, "{}; call (answer), {callee}, ({});", declaration("answer", ty), names.join(", ")),
        }
        self.read_param("answer", result);
        self.push("}");
        Ok(())
    }

    /// Fills in the operands of inline PTX. `${N:s}` is the state space of a pointer, and `${N:a}` its address there.
    pub fn assembly(&mut self, result: &Operand, code: &str, args: &[Argument]) -> Result<()> {
        let outputs = result.scalars();
        let operands: Vec<_> = outputs.iter().chain(args.iter().map(|arg| &arg.operand)).collect();
        let (mut filled, mut rest) = (String::new(), code);
        while let Some((before, after)) = rest.split_once('$') {
            let length = match after.chars().next() {
                Some('{') => after.find('}').map_or(after.len(), |end| end + 1),
                Some('$' | '(' | ')' | '|') => 1,
                _ => after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len()),
            };
            let field = after[..length].trim_matches(['{', '}']);
            let (number, modifier) = field.split_once(':').unwrap_or((field, ""));
            let text = match (number.parse().ok().and_then(|index: usize| operands.get(index)), modifier) {
                (Some(operand), "") => self.source(operand),
                (Some(pointer), "s") => self.pointers.space(&pointer.value).suffix().into(),
                (Some(pointer), "a") => self.place(pointer, 0).1,
                // How clang writes a dollar sign and, on some targets, braces and a bar.
                _ => match field {
                    "$" | "|" => field.into(),
                    "(" => "{".into(),
                    ")" => "}".into(),
                    _ => return refuse(format!("the operand `%{field}` in `asm`")),
                },
            };
            filled.extend([before, &text]);
            rest = &after[length..];
        }
        emit!(self, "{filled}{rest}");
        Ok(())
    }
}
