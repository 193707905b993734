//! Parses the top level of a module: its variables and the heads of its functions.

use super::cursor::{Cursor, Parsed};
use super::lexer::{Located, Token};
use super::{Function, Initial, Module, Operand, Space, Type, Variable, body, lines};

pub(super) fn module(tokens: &[Located<'_>]) -> Parsed<Module> {
    let mut module = Module { files: lines::files(tokens), ..Module::default() };
    let cursor = &mut Cursor::new(tokens);
    if cursor.peek() != Token::Directive("version") {
        return cursor.expected("`.version`");
    }
    while cursor.peek() != Token::End {
        let external = cursor.eat_token(Token::Directive("extern"));
        let exported = ["visible", "weak", "common"].iter().any(|word| cursor.eat_token(Token::Directive(word)));
        let Token::Directive(directive) = cursor.peek() else { return cursor.expected("a directive") };
        match directive {
            "version" | "target" | "file" => cursor.skip_line(),
            "address_size" => {
                cursor.advance();
                if cursor.integer()? != 64 {
                    return cursor.error("only 64-bit addresses are supported");
                }
            }
            "section" => cursor.skip_past('}')?,
            "pragma" | "alias" => cursor.skip_past(';')?,
            "entry" | "func" => {
                let function = function(cursor, &module)?;
                module.exported.extend(function.iter().filter(|_| exported).map(|it| it.name.clone()));
                module.functions.extend(function);
            }
            _ => {
                let variables = variables(cursor, external)?;
                module.exported.extend(variables.iter().filter(|_| exported).map(|it| it.name.clone()));
                module.variables.extend(variables);
            }
        }
    }
    Ok(module)
}

/// A definition, or `None` for a mere declaration.
fn function(cursor: &mut Cursor<'_>, module: &Module) -> Parsed<Option<Function>> {
    let is_kernel = cursor.advance() == Token::Directive("entry");
    let parameters = |cursor: &mut Cursor<'_>| {
        if !cursor.eat('(') {
            return Ok(Vec::new());
        }
        cursor.list(')', |cursor| {
            let head = head(cursor, false)?;
            declarator(cursor, &head)
        })
    };
    let result = parameters(cursor)?.pop();
    let name = cursor.word()?.to_owned();
    let params = parameters(cursor)?;
    let mut max_threads = None;
    while let Token::Directive(directive) = cursor.peek() {
        if directive == "pragma" {
            cursor.skip_past(';')?;
            continue;
        }
        cursor.advance();
        let mut product = 1u32;
        while matches!(cursor.peek(), Token::Number(_)) || cursor.eat(',') {
            product = product.saturating_mul(cursor.small_integer()?);
        }
        if matches!(directive, "maxntid" | "reqntid") {
            max_threads = Some(product);
        }
    }
    if cursor.eat(';') {
        return Ok(None);
    }
    let body = body::parse(cursor, &module.files)?;
    Ok(Some(Function { name, is_kernel, params, result, max_threads, body }))
}

/// A declaration of one or more variables, with its semicolon.
pub(super) fn variables(cursor: &mut Cursor<'_>, external: bool) -> Parsed<Vec<Variable>> {
    let head = head(cursor, external)?;
    cursor.list(';', |cursor| declarator(cursor, &head))
}

/// What comes before a variable's name, as a nameless variable of one element.
fn head(cursor: &mut Cursor<'_>, external: bool) -> Parsed<Variable> {
    let (mut space, mut ty, mut align, mut components) = (None, None, None, 1);
    while let Token::Directive(directive) = cursor.peek() {
        cursor.advance();
        match directive {
            // After the type of a pointer parameter, `.align` speaks of what it points to.
            "align" if ty.is_some() => _ = cursor.integer()?,
            "align" => align = Some(cursor.small_integer()?),
            "attribute" => cursor.skip_past(')')?,
            "v2" => components = 2,
            "v4" => components = 4,
            "ptr" => {}
            "texref" | "surfref" | "samplerref" => ty = Some(Type::Bits(64)),
            _ => match (Space::named(directive), Type::named(directive)) {
                (Some(named), _) => space = space.or(Some(named)),
                (_, Some(named)) => ty = Some(named),
                _ => return cursor.error(format!("`.{directive}` is not a directive that we know")),
            },
        }
    }
    let (Some(space), Some(ty)) = (space, ty) else { return cursor.expected("a state space and a type") };
    let bytes = ty.bytes() * components;
    let align = align.unwrap_or(bytes);
    if !align.is_power_of_two() || align > 1 << 16 {
        return cursor.error(format!("{align} is not an alignment"));
    }
    Ok(Variable {
        name: String::new(),
        space,
        ty,
        align,
        bytes: bytes.into(),
        external,
        initial: Vec::new(),
        shape: None,
    })
}

fn declarator(cursor: &mut Cursor<'_>, head: &Variable) -> Parsed<Variable> {
    let mut variable = Variable { name: cursor.word()?.to_owned(), ..head.clone() };
    while cursor.eat('[') {
        let length = if cursor.peek() == Token::Mark(']') { 0 } else { cursor.integer()? };
        variable.bytes = variable.bytes.saturating_mul(length);
        cursor.expect(']')?;
    }
    if cursor.eat('=') {
        variable.initial = match cursor.eat('{') {
            true => cursor.list('}', |cursor| initial(cursor, head.ty))?,
            false => vec![initial(cursor, head.ty)?],
        };
        variable.bytes = variable.bytes.max(variable.initial.len() as u64 * u64::from(head.ty.bytes()));
    }
    Ok(variable)
}

fn initial(cursor: &mut Cursor<'_>, ty: Type) -> Parsed<Initial> {
    if let Token::Word(_) = cursor.peek() {
        return address(cursor, 0);
    }
    match cursor.literal()? {
        // `0xFF00(generic(x))` picks one byte of an address, for a pointer within a packed struct.
        Operand::Integer(mask) if mask != 0 && cursor.eat('(') => {
            let byte = address(cursor, mask.trailing_zeros())?;
            cursor.expect(')')?;
            Ok(byte)
        }
        literal => literal
            .literal(ty)
            .map_or_else(|| cursor.error("the value does not fit its type"), |bits| Ok(Initial::Bits(bits))),
    }
}

fn address(cursor: &mut Cursor<'_>, shift: u32) -> Parsed<Initial> {
    let mut symbol = cursor.word()?;
    if symbol == "generic" && cursor.eat('(') {
        symbol = cursor.word()?;
        cursor.expect(')')?;
    }
    Ok(Initial::Address { symbol: symbol.to_owned(), offset: cursor.offset()?, shift })
}
