//! Parses a function's body, and resolves its names through its nested scopes.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cursor::{Cursor, MAX_NESTING, Parsed};
use super::lexer::Token;
use super::lines::Lines;
use super::{Body, Instruction, Operand, Register, declarations};

/// One pair of braces.
#[derive(Default)]
struct Scope<'a> {
    /// Registers and variables.
    names: FxHashMap<&'a str, Operand>,
    /// `%r<9>` declares `%r0` to `%r8`, which are numbered as they are first used. The flag marks predicates.
    families: FxHashMap<&'a str, (u64, bool)>,
    /// These may be used before they appear, so they are resolved when the scope closes.
    labels: FxHashMap<&'a str, usize>,
    tables: FxHashMap<&'a str, Vec<Operand>>,
    variables: FxHashMap<String, usize>,
    first_instruction: usize,
}

#[derive(Default)]
struct Parser<'a> {
    body: Body,
    scopes: Vec<Scope<'a>>,
}

pub(super) fn parse(cursor: &mut Cursor<'_>, files: &BTreeMap<u32, String>) -> Parsed<Body> {
    let mut parser = Parser::default();
    let mut lines = Lines::new(files);
    cursor.expect('{')?;
    parser.scopes.push(Scope::default());
    while !parser.scopes.is_empty() {
        parser.statement(cursor, &mut lines)?;
    }
    Ok(parser.body)
}

impl<'a> Parser<'a> {
    fn scope(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("statements are parsed within a scope")
    }

    fn statement(&mut self, cursor: &mut Cursor<'a>, lines: &mut Lines<'_>) -> Parsed<()> {
        if cursor.eat('{') {
            if self.scopes.len() == MAX_NESTING {
                return cursor.error("braces nest too deeply");
            }
            self.scopes.push(Scope { first_instruction: self.body.instructions.len(), ..Scope::default() });
        } else if cursor.eat('}') {
            self.close_scope();
        } else if cursor.eat_token(Token::Directive("loc")) {
            lines.advance(cursor)?;
        } else if cursor.eat_token(Token::Directive("reg")) {
            self.registers(cursor)?;
        } else if let Token::Directive("pragma" | "callprototype" | "calltargets") | Token::Mark(';') = cursor.peek() {
            cursor.skip_past(';')?;
        } else if let Token::Directive(_) = cursor.peek() {
            let external = cursor.eat_token(Token::Directive("extern"));
            for variable in declarations::variables(cursor, external)? {
                let index = self.body.variables.len();
                self.scope().variables.insert(variable.name.clone(), index);
                self.body.variables.push(variable);
            }
        } else {
            let guard = if cursor.eat('@') { Some(self.simple_operand(cursor)?) } else { None };
            let word = cursor.word()?;
            if cursor.eat(':') {
                return self.label(cursor, word);
            }
            let mut opcode = word.to_owned();
            while let Token::Directive(modifier) = cursor.peek() {
                opcode.extend([".", modifier]);
                cursor.advance();
            }
            let operands = cursor.list(';', |cursor| self.operand(cursor, 0))?;
            self.body.instructions.push(Instruction { guard, opcode, operands, at: lines.current });
        }
        Ok(())
    }

    fn label(&mut self, cursor: &mut Cursor<'a>, name: &'a str) -> Parsed<()> {
        if cursor.eat_token(Token::Directive("branchtargets")) {
            let targets = cursor.list(';', |cursor| Ok(Operand::Name(cursor.word()?.to_owned())))?;
            self.scope().tables.insert(name, targets);
        } else {
            let next = self.body.instructions.len();
            self.scope().labels.insert(name, next);
        }
        Ok(())
    }

    fn registers(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        // Each instruction names its own types, so a register's is not kept, except that it is a predicate.
        let is_predicate = cursor.peek() == Token::Directive("pred");
        while let Token::Directive(_) = cursor.peek() {
            cursor.advance();
        }
        let declare = |cursor: &mut Cursor<'a>| {
            let name = cursor.word()?;
            if cursor.eat('<') {
                self.scope().families.insert(name, (cursor.integer()?, is_predicate));
                return cursor.expect('>');
            }
            let register = self.new_register(is_predicate);
            self.scope().names.insert(name, register);
            Ok(())
        };
        cursor.list(';', declare).map(drop)
    }

    fn new_register(&mut self, is_predicate: bool) -> Operand {
        let register = Register(self.body.registers);
        self.body.registers += 1;
        self.body.predicates.extend(is_predicate.then_some(register));
        Operand::Register(register)
    }

    fn close_scope(&mut self) {
        let Some(mut scope) = self.scopes.pop() else { return };
        for instruction in &mut self.body.instructions[scope.first_instruction..] {
            for operand in &mut instruction.operands {
                if let Operand::Name(name) = operand
                    && let Some(targets) = scope.tables.remove(name.as_str())
                {
                    *operand = Operand::List(targets);
                }
                let names = match operand {
                    Operand::List(targets) => targets.as_mut_slice(),
                    single => std::slice::from_mut(single),
                };
                for operand in names {
                    if let Operand::Name(name) = operand
                        && let Some(&target) = scope.labels.get(name.as_str())
                    {
                        *operand = Operand::Label(target);
                    }
                }
            }
        }
    }

    fn resolve(&mut self, name: &'a str) -> Operand {
        let (family, number) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        for depth in (0..self.scopes.len()).rev() {
            let scope = &self.scopes[depth];
            if let Some(known) = scope.names.get(name) {
                return known.clone();
            }
            if let Some(&index) = scope.variables.get(name) {
                return Operand::Variable(index);
            }
            if let Some(&(count, is_predicate)) = scope.families.get(family)
                && number.parse().is_ok_and(|n: u64| n < count)
            {
                let register = self.new_register(is_predicate);
                self.scopes[depth].names.insert(name, register.clone());
                return register;
            }
        }
        match name {
            "_" => Operand::Sink,
            "WARP_SZ" => Operand::Integer(32),
            _ => Operand::Name(name.to_owned()),
        }
    }

    fn operand(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Parsed<Operand> {
        if depth == MAX_NESTING {
            return cursor.error("brackets nest too deeply");
        }
        for (open, close) in [('{', '}'), ('(', ')'), ('[', ']')] {
            if cursor.eat(open) {
                let mut items = cursor.list(close, |cursor| self.operand(cursor, depth + 1))?;
                let is_address = open == '[' && items.len() == 1;
                return Ok(if is_address { Operand::Address(Box::new(items.remove(0))) } else { Operand::List(items) });
            }
        }
        let operand = self.simple_operand(cursor)?;
        if cursor.eat('|') {
            return Ok(Operand::Pair(Box::new([operand, self.simple_operand(cursor)?])));
        }
        Ok(match cursor.offset()? {
            0 => operand,
            offset => Operand::Offset(Box::new(operand), offset),
        })
    }

    fn simple_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        let negated = cursor.eat('!');
        let operand = match cursor.peek() {
            Token::Word(_) => self.resolve(cursor.word()?),
            _ => cursor.literal()?,
        };
        match operand {
            Operand::Register(register) if negated => Ok(Operand::Not(register)),
            Operand::Integer(value) if negated => Ok(Operand::Integer(u64::from(value == 0))),
            _ if negated => cursor.error("only a predicate can be negated"),
            operand => Ok(operand),
        }
    }
}
