//! Integer expressions over a case's parameters, with C's operators: `ceil_div(n, 256) * bins`.

use std::alloc::Layout;
use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, de};

use super::Element;
use super::tokens::Tokens;

/// The values of a case's parameters, by name.
pub type Params = BTreeMap<String, i64>;

/// The most terms in one expression, which also bounds the recursion over it.
const MAX_TERMS: u32 = 100;

/// What `random(min, max)` looks up: a number from 0, which gives `min`, to [`MAX_DRAW`], which gives `max`.
pub(super) const DRAW: &str = "random()";
pub(super) const MAX_DRAW: i64 = (1 << 31) - 1;

/// An operation on two values, which has no result where it overflows or divides by zero.
type Operation = fn(i64, i64) -> Option<i64>;

/// Each operator with how tightly it binds.
const OPERATORS: [(&str, u8, Operation); 15] = [
    ("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    ("&&", 2, |a, b| Some((a != 0 && b != 0).into())),
    ("==", 3, |a, b| Some((a == b).into())),
    ("!=", 3, |a, b| Some((a != b).into())),
    ("<", 4, |a, b| Some((a < b).into())),
    ("<=", 4, |a, b| Some((a <= b).into())),
    (">", 4, |a, b| Some((a > b).into())),
    (">=", 4, |a, b| Some((a >= b).into())),
    ("<<", 5, |a, b| a.checked_mul(2_i64.checked_pow(b.try_into().ok()?)?)),
    (">>", 5, |a, b| a.checked_shr(b.try_into().ok()?)),
    ("+", 6, i64::checked_add),
    ("-", 6, i64::checked_sub),
    ("*", 7, i64::checked_mul),
    ("/", 7, i64::checked_div),
    ("%", 7, i64::checked_rem),
];

const FUNCTIONS: [(&str, Operation); 3] = [
    ("min", |a, b| Some(a.min(b))),
    ("max", |a, b| Some(a.max(b))),
    ("ceil_div", |a, b| a.checked_add(b.checked_sub(1)?)?.checked_div(b)),
];

/// An integer that may depend on parameters. A manifest gives it as a number or as a string.
#[derive(Clone, Debug)]
pub struct Expr(Node);

#[derive(Clone, Debug)]
enum Node {
    Number(i64),
    Name(String),
    Apply(&'static str, Operation, Box<[Node; 2]>),
    Choose(Box<[Node; 3]>),
    Random(Box<[Node; 2]>),
}

impl Expr {
    /// Its value for one case, or what is wrong with it.
    pub fn eval(&self, params: &Params) -> Result<i64, String> {
        self.eval_with(&|name| params.get(name).copied())
    }

    pub(super) fn eval_with(&self, lookup: &dyn Fn(&str) -> Option<i64>) -> Result<i64, String> {
        self.0.eval(lookup)
    }

    /// Its value as a number of elements, which is at least 1.
    pub(super) fn elements(&self, params: &Params) -> Result<u64, String> {
        let value = self.eval(params)?;
        let elements = u64::try_from(value).ok().filter(|elements| (1..=1 << 32).contains(elements));
        elements.ok_or_else(|| format!("a length must be from 1 to 2^32, and this one is {value}"))
    }

    /// The same, for an array that this machine must hold. With 32-bit addresses, its size in bytes could wrap.
    pub(super) fn length(&self, params: &Params) -> Result<usize, String> {
        let elements = self.elements(params)?;
        let length = usize::try_from(elements).ok().filter(|&length| Layout::array::<u64>(length).is_ok());
        length.ok_or_else(|| format!("{elements} elements are too many for this machine; choose a smaller case"))
    }

    pub(super) fn parse(tokens: &mut Tokens<'_>) -> Result<Self, String> {
        Parser { tokens, terms: 0 }.conditional().map(Self)
    }

    pub(super) fn from_text(text: &str) -> Result<Self, String> {
        let mut tokens = Tokens::new(text);
        let expr = Self::parse(&mut tokens)?;
        if tokens.peek().is_empty() { Ok(expr) } else { Err(tokens.unexpected("an operator")) }
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Self(Node::Number(value))
    }
}

impl Node {
    fn eval(&self, lookup: &dyn Fn(&str) -> Option<i64>) -> Result<i64, String> {
        match self {
            Self::Number(value) => Ok(*value),
            Self::Name(name) => lookup(name).ok_or_else(|| format!("`{name}` is not a parameter")),
            Self::Apply(name, operation, operands) => {
                let (a, b) = (operands[0].eval(lookup)?, operands[1].eval(lookup)?);
                operation(a, b).ok_or_else(|| format!("`{name}` has no result for {a} and {b}"))
            }
            Self::Choose(parts) => parts[if parts[0].eval(lookup)? != 0 { 1 } else { 2 }].eval(lookup),
            Self::Random(ends) => {
                let draw = lookup(DRAW).ok_or("`random(min, max)` can stand only in a parameter")?;
                let (min, max) = (ends[0].eval(lookup)?, ends[1].eval(lookup)?);
                let span = max.checked_sub(min).filter(|span| (0..=MAX_DRAW).contains(span));
                Ok(min
                    + (span.ok_or_else(|| format!("there is no range from {min} to {max}"))? + 1) * draw
                        / (MAX_DRAW + 1))
            }
        }
    }
}

struct Parser<'a, 'b> {
    tokens: &'a mut Tokens<'b>,
    terms: u32,
}

impl Parser<'_, '_> {
    fn conditional(&mut self) -> Result<Node, String> {
        let condition = self.binary(0)?;
        if !self.tokens.eat("?") {
            return Ok(condition);
        }
        let then = self.closed_by(":")?;
        Ok(Node::Choose(Box::new([condition, then, self.conditional()?])))
    }

    fn closed_by(&mut self, token: &str) -> Result<Node, String> {
        let node = self.conditional()?;
        self.tokens.expect(token).map(|()| node)
    }

    fn binary(&mut self, tighter_than: u8) -> Result<Node, String> {
        let mut left = self.term()?;
        loop {
            let next = self.tokens.peek();
            let found = OPERATORS.iter().find(|&&(symbol, binds, _)| symbol == next && binds > tighter_than);
            let Some(&(symbol, binds, operation)) = found else { return Ok(left) };
            self.tokens.advance();
            left = Node::Apply(symbol, operation, Box::new([left, self.binary(binds)?]));
        }
    }

    fn term(&mut self) -> Result<Node, String> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return Err(format!("an expression may have {MAX_TERMS} terms; name parts of it as parameters"));
        }
        if self.tokens.eat("-") {
            return Ok(Node::Apply("-", i64::checked_sub, Box::new([Node::Number(0), self.term()?])));
        }
        if self.tokens.eat("(") {
            return self.closed_by(")");
        }
        if let Ok(value) = self.tokens.peek().parse() {
            self.tokens.advance();
            return Ok(Node::Number(value));
        }
        let name = self.tokens.name().map_err(|_| self.tokens.unexpected("a whole number or a name"))?;
        if !self.tokens.eat("(") {
            return Ok(Node::Name(name));
        }
        if name == "sizeof" {
            let mut words = vec![self.tokens.name()?];
            words.extend(self.tokens.name());
            let bytes = Element::named(&words.join(" "))?.bytes();
            return self.tokens.expect(")").map(|()| Node::Number(bytes as i64));
        }
        if name == "random" {
            return Ok(Node::Random(Box::new([self.closed_by(",")?, self.closed_by(")")?])));
        }
        let function = FUNCTIONS.iter().find(|function| function.0 == name);
        let &(name, operation) = function
            .ok_or_else(|| format!("there is no function `{name}`; there are min, max, ceil_div, random and sizeof"))?;
        Ok(Node::Apply(name, operation, Box::new([self.closed_by(",")?, self.closed_by(")")?])))
    }
}

impl<'de> Deserialize<'de> for Expr {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(
            untagged,
            expecting = "expected a whole number, or an expression in quotes; a fraction can stand only in a launch or an input"
        )]
        enum Spelled {
            Number(i64),
            Text(String),
        }
        match Spelled::deserialize(deserializer)? {
            Spelled::Number(value) => Ok(value.into()),
            Spelled::Text(text) => Self::from_text(&text).map_err(de::Error::custom),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn eval(text: &str) -> Result<i64, String> {
        Expr::from_text(text)?.eval(&Params::from([("n".into(), 10)]))
    }

    #[test]
    fn operators_bind_as_in_c() {
        assert_eq!(eval("1 + 2 * n - 3 - 4"), Ok(14));
        assert_eq!(eval("1 << 2 + 1 == 8 && -n / 3 == -3"), Ok(1));
        assert_eq!(eval("n < 5 ? 1 / 0 : n % 4 ? min(ceil_div(n, 4), 7) : 0"), Ok(3));
        assert_eq!(eval("n * sizeof(double) + sizeof(unsigned char)"), Ok(81));
    }

    #[test]
    fn mistakes_are_errors_and_not_panics() {
        assert_eq!(eval("n / 0"), Err("`/` has no result for 10 and 0".into()));
        assert_eq!(eval("m + 1"), Err("`m` is not a parameter".into()));
        assert_eq!(eval("n +"), Err("expected a whole number or a name at the end".into()));
        assert_eq!(eval("2 ^ n"), Err("expected an operator at `^ n`".into()));
        assert!(eval("1 << 63").is_err());
        assert!(eval(&"(".repeat(100_000)).is_err());
    }
}
