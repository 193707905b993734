//! Parses one instruction.

use super::cursor::Cursor;
use super::{Access, Instruction, Op, Operand, Result, Type, Value, refuse};

impl Cursor<'_> {
    pub fn instruction(&mut self, line: u32) -> Result<Instruction> {
        let value = if self.peek().starts_with('%') { Value::Local(self.name()) } else { Value::Undefined };
        let _ = self.eat("=") | self.eat("tail") | self.eat("notail");
        let (ty, op) = self.operation()?;
        Ok(Instruction { result: Operand { ty, value }, op, line })
    }

    /// The type of the result, and how it is made.
    fn operation(&mut self) -> Result<(Type, Op)> {
        let opcode = self.take();
        Ok(match opcode {
            "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "shl" | "lshr" | "ashr" | "and" | "or"
            | "xor" | "fadd" | "fsub" | "fmul" | "fdiv" => {
                let a = self.operand()?;
                let b = self.operand_of(&a.ty)?;
                (a.ty.clone(), Op::Binary(opcode.into(), a, b))
            }
            "icmp" | "fcmp" => {
                self.eat("samesign");
                let (predicate, a) = (self.take(), self.operand()?);
                let b = self.operand_of(&a.ty)?;
                (Type::BOOL, Op::Compare(predicate.into(), a, b))
            }
            "fneg" | "freeze" => self.operand().map(|a| (a.ty.clone(), Op::Unary(opcode.into(), a)))?,
            "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp"
            | "ptrtoint" | "inttoptr" | "bitcast" | "addrspacecast" => {
                let a = self.operand()?;
                (self.ty()?, Op::Unary(opcode.into(), a))
            }
            "select" => {
                let (condition, a, b) = (self.operand()?, self.operand()?, self.operand()?);
                (a.ty.clone(), Op::Select(condition, a, b))
            }
            "phi" => self.phi()?,
            "getelementptr" => (Type::Pointer, Op::Address(self.address()?)),
            "alloca" => {
                let bytes = self.ty()?.bytes();
                if self.eat(",") && self.peek() != "align" {
                    return refuse("an array whose size is not a constant");
                }
                (Type::Pointer, Op::Allocate { bytes, align: self.alignment() })
            }
            "load" | "store" if self.peek() == "atomic" => return refuse(format!("clang's own atomic {opcode}")),
            "load" => {
                let (volatile, ty) = (self.eat("volatile"), self.ty()?);
                (ty, Op::Load(self.access(volatile)?))
            }
            "store" => {
                let (volatile, value) = (self.eat("volatile"), self.operand()?);
                (Type::Void, Op::Store(self.access(volatile)?, value))
            }
            "extractvalue" => {
                let whole = self.operand()?;
                let (first, ty) = self.member(&whole.ty);
                (ty, Op::Extract(whole, first))
            }
            "insertvalue" => {
                let (whole, member) = (self.operand()?, self.operand()?);
                let (first, _) = self.member(&whole.ty);
                (whole.ty.clone(), Op::Insert(whole, first, member))
            }
            "call" => self.call()?,
            "br" | "switch" => (Type::Void, self.branch()?),
            "ret" => (Type::Void, Op::Return(if self.eat("void") { None } else { Some(self.operand()?) })),
            "unreachable" => (Type::Void, Op::Unreachable),
            _ => return refuse(format!("LLVM's `{opcode}`")),
        })
    }

    fn access(&mut self, volatile: bool) -> Result<Access> {
        Ok(Access { pointer: self.operand()?, align: self.alignment(), volatile })
    }

    fn phi(&mut self) -> Result<(Type, Op)> {
        let (ty, mut incoming) = (self.ty()?, Vec::new());
        while self.eat("[") {
            incoming.push((self.operand_of(&ty)?, self.name()));
            self.expect("]")?;
            self.eat(",");
        }
        Ok((ty, Op::Phi(incoming)))
    }

    /// Follows a list of indices into an aggregate. Gives how many scalars come before that member, and its type.
    fn member(&mut self, whole: &Type) -> (usize, Type) {
        let (mut first, mut ty) = (0, whole);
        while let Ok(index) = self.number() {
            let members = ty.members();
            first += members[..index as usize].iter().map(|(_, earlier)| earlier.scalars().len()).sum::<usize>();
            ty = members[index as usize].1;
            self.eat(",");
        }
        (first, ty.clone())
    }

    fn call(&mut self) -> Result<(Type, Op)> {
        let ty = self.ty()?;
        if self.peek() == "(" {
            return refuse("a function with a variable number of arguments");
        }
        if self.eat("asm") {
            let has_effects = self.eat("sideeffect");
            let code = String::from_utf8_lossy(&self.bytes()).into_owned();
            self.expect(",")?;
            // An operand that is both read and written comes as an input with its output's number for a constraint.
            let constraints = self.take().trim_matches('"').split(',');
            let outputs = ty.scalars().len();
            let tie = |(index, constraint): (usize, &str)| {
                let output = constraint.parse().ok().filter(|&output: &usize| output < outputs)?;
                let kind = ty.scalars()[output].1.clone();
                let letter = if matches!(kind, Type::Float(_)) { 'f' } else { 'b' };
                Some(format!("mov.{letter}{} ${output}, ${index}; ", kind.bits().max(32)))
            };
            let code = constraints.enumerate().filter_map(tie).collect::<String>() + &code;
            self.expect("(")?;
            return Ok((ty, Op::Assembly { code, has_effects, args: self.list(")", Self::argument)? }));
        }
        let callee = self.value(&Type::Pointer)?;
        self.expect("(")?;
        // Only hints for the optimiser take metadata.
        let args = if self.peek() == "metadata" { Vec::new() } else { self.list(")", Self::argument)? };
        Ok((ty, Op::Call(callee, args)))
    }

    fn label(&mut self) -> Result<String> {
        self.eat(",");
        self.expect("label").map(|()| self.name())
    }

    fn branch(&mut self) -> Result<Op> {
        if self.peek() == "label" {
            return self.label().map(Op::Jump);
        }
        let (on, first) = (self.operand()?, self.label()?);
        if self.eat("[") {
            let cases = self.list("]", |case| Ok((case.operand()?, case.label()?)))?;
            return Ok(Op::Branch { on, cases, otherwise: first });
        }
        let cases = vec![(Operand { ty: Type::BOOL, value: Value::Bits(1) }, first)];
        Ok(Op::Branch { on, cases, otherwise: self.label()? })
    }
}
