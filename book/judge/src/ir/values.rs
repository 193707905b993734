//! Parses operands: names, literals and constant expressions.

use super::cursor::Cursor;
use super::{Address, Argument, Operand, Result, Type, Value, refuse};

/// The attributes that may stand between an argument's type and its value, and that say nothing which we need.
const IDLE: &str = "captures dead_on_return dead_on_unwind dereferenceable dereferenceable_or_null immarg initializes \
                    nofpclass nofree nonnull noundef range readnone returned signext sret writable writeonly zeroext";

impl Cursor<'_> {
    /// A type and a value, and the comma after them if there is one.
    pub fn operand(&mut self) -> Result<Operand> {
        let ty = self.ty()?;
        self.operand_of(&ty)
    }

    pub fn operand_of(&mut self, ty: &Type) -> Result<Operand> {
        let value = self.value(ty)?;
        self.eat(",");
        Ok(Operand { ty: ty.clone(), value })
    }

    pub fn argument(&mut self) -> Result<Argument> {
        let ty = self.ty()?;
        let (mut align, mut by_value, mut promises) = (1, None, 0);
        loop {
            if self.eat("align") {
                align = self.number()?;
            } else if self.eat("byval") {
                self.expect("(")?;
                by_value = self.list(")", Self::ty)?.pop();
            } else if self.eat("noalias") || self.eat("readonly") {
                promises += 1;
            } else if IDLE.split(' ').any(|word| word == self.peek()) {
                self.skip_attribute();
            } else {
                return Ok(Argument { operand: self.operand_of(&ty)?, align, by_value, read_only: promises == 2 });
            }
        }
    }

    pub fn value(&mut self, ty: &Type) -> Result<Value> {
        let word = self.peek();
        let value = match word {
            "undef" | "poison" => Value::Undefined,
            "null" | "false" | "zeroinitializer" => Value::Bits(0),
            "true" => Value::Bits(1),
            "addrspacecast" | "ptrtoint" | "inttoptr" | "getelementptr" => return self.expression(),
            "[" | "{" | "<" => return self.scalars(),
            _ if word.starts_with('%') => return Ok(Value::Local(self.name())),
            _ if word.starts_with('@') => return Ok(Value::Symbol(self.name(), 0)),
            _ if word.starts_with("c\"") => {
                let byte = |byte: u8| Operand { ty: Type::Int(8), value: Value::Bits(byte.into()) };
                return Ok(Value::Scalars(self.bytes().into_iter().map(byte).collect()));
            }
            _ => Value::Bits(literal(word, ty).map_or_else(|| self.unknown(), Ok)?),
        };
        self.take();
        Ok(value)
    }

    fn scalars(&mut self) -> Result<Value> {
        let packed = self.eat("<");
        let close = if self.take() == "[" { "]" } else { "}" };
        let members = self.list(close, Self::operand)?;
        if packed {
            self.expect(">")?;
        }
        Ok(Value::Scalars(members.iter().flat_map(Operand::scalars).collect()))
    }

    /// A cast of a constant address changes nothing, since a symbol knows its own space.
    fn expression(&mut self) -> Result<Value> {
        let is_cast = self.take() != "getelementptr";
        while !matches!(self.peek(), "(" | "") {
            self.skip_attribute();
        }
        self.expect("(")?;
        let value = if is_cast {
            let operand = self.operand()?;
            self.ty().map(|_| operand.value)?
        } else {
            match self.address()? {
                Address { base: Operand { value: Value::Symbol(name, start), .. }, offset, terms }
                    if terms.is_empty() =>
                {
                    Value::Symbol(name, start.wrapping_add(offset))
                }
                _ => return refuse("an address that is a fixed number"),
            }
        };
        self.expect(")").map(|()| value)
    }

    /// What follows `getelementptr`.
    pub fn address(&mut self) -> Result<Address> {
        let mut ty = Type::Array(0, Box::new(self.ty()?));
        let mut address = Address { base: self.operand()?, offset: 0, terms: Vec::new() };
        while self.peek().starts_with('i') {
            let index = self.operand()?;
            let (offset, member) = match (&ty, &index.value) {
                (Type::Array(_, element), Value::Bits(bits)) => {
                    let unused = 64 - index.ty.bits();
                    ((((bits << unused) as i64 >> unused) as u64).wrapping_mul(element.bytes()), &**element)
                }
                (Type::Array(_, element), _) => {
                    address.terms.push((index, element.bytes()));
                    (0, &**element)
                }
                (_, Value::Bits(field)) => ty.members()[*field as usize],
                _ => return self.unknown(),
            };
            (address.offset, ty) = (address.offset.wrapping_add(offset as i64), member.clone());
        }
        Ok(address)
    }
}

/// The bits of a number. IR writes a `float` as the `double` of the same value.
fn literal(word: &str, ty: &Type) -> Option<u64> {
    let Type::Float(bits) = ty else { return Some(word.parse::<i64>().ok()? as u64 & ty.mask()) };
    let value = match word.strip_prefix("0x") {
        Some(hex) => f64::from_bits(u64::from_str_radix(hex, 16).ok()?),
        None => word.parse().ok()?,
    };
    Some(match bits {
        // A cast need not keep the bits of a NaN, which a kernel may use as a pattern.
        32 if value.is_nan() => value.to_bits() >> 32 & 0xff80_0000 | value.to_bits() >> 29 & 0x7f_ffff,
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    })
}
