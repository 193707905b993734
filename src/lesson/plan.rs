//! Reads a launch plan: a stage's host code, in a small language that looks like CUDA's. `unroll` runs it.

use serde::Deserialize;

use super::tokens::Tokens;
use super::{Buffer, Element, Expr};

const MAX_NESTING: u32 = 8;
const MAX_ARGUMENTS: usize = 32;

/// What the host does for a stage: scratch buffers, zeroing, launches, and loops over them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Plan {
    text: String,
    pub(super) statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub(super) enum Statement {
    Let(String, Expr),
    Scratch(Element, String, Expr),
    Zero(String),
    Copy {
        to: String,
        from: String,
    },
    Swap(String, String),
    For {
        counter: String,
        from: Expr,
        to: Expr,
        body: Vec<Statement>,
    },
    While(Expr, Vec<Statement>),
    Launch(Launch),
    /// Of a host function, which has no grid.
    Call(Launch),
}

#[derive(Clone, Debug)]
pub(super) struct Launch {
    pub kernel: String,
    pub grid: Vec<Expr>,
    pub block: Vec<Expr>,
    pub shared_bytes: Expr,
    pub args: Vec<Argument>,
}

#[derive(Clone, Debug)]
pub(super) enum Argument {
    /// A buffer or a parameter: which it is shows only when the plan runs.
    Name(String, Expr),
    Int(Expr),
    Long(Expr),
    Float(f32),
}

impl Plan {
    /// A call of `main` that is given every buffer.
    pub(super) fn of_program(text: String, buffers: &[Buffer]) -> Self {
        let args = buffers.iter().map(|buffer| Argument::Name(buffer.name.clone(), 0.into())).collect();
        Self { text, statements: vec![call("main".into(), args)] }
    }

    pub(super) fn has_call(&self) -> bool {
        self.statements.iter().any(|statement| matches!(statement, Statement::Call(_)))
    }

    /// The plan as its author wrote it, to show to a learner.
    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// The same without its comments, which may give a fix away.
    pub(crate) fn without_comments(&self) -> String {
        let lines = self.text().lines().filter(|line| !line.trim_start().starts_with("//"));
        lines.flat_map(|line| [line.split("//").next().unwrap_or(line).trim_end(), "\n"]).collect()
    }
}

impl TryFrom<String> for Plan {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let statements = statements(&mut Tokens::new(&text), "", 0)?;
        Ok(Self { text, statements })
    }
}

fn statements(tokens: &mut Tokens<'_>, end: &str, depth: u32) -> Result<Vec<Statement>, String> {
    if depth > MAX_NESTING {
        return Err(format!("loops may nest {MAX_NESTING} deep"));
    }
    let mut statements = Vec::new();
    while !tokens.eat(end) {
        statements.push(statement(tokens, depth)?);
    }
    Ok(statements)
}

fn statement(tokens: &mut Tokens<'_>, depth: u32) -> Result<Statement, String> {
    let unknown = tokens.unexpected("a launch, `let`, `scratch`, `zero`, `copy`, `swap`, `for` or `while`");
    let Ok(word) = tokens.name() else { return Err(unknown) };
    if tokens.eat("<<<") {
        return launch(word, tokens).map(Statement::Launch);
    }
    Ok(match word.as_str() {
        "let" | "int" => Statement::Let(name_before(tokens, "=")?, Expr::parse(tokens)?),
        "scratch" => {
            let ty = Element::named(&tokens.name()?)?;
            Statement::Scratch(ty, name_before(tokens, "[")?, expr_before(tokens, "]")?)
        }
        "zero" => {
            tokens.expect("(")?;
            Statement::Zero(name_before(tokens, ")")?)
        }
        "copy" | "swap" => {
            tokens.expect("(")?;
            let (to, from) = (name_before(tokens, ",")?, name_before(tokens, ")")?);
            if word == "copy" { Statement::Copy { to, from } } else { Statement::Swap(to, from) }
        }
        "for" => Statement::For {
            counter: name_before(tokens, "in")?,
            from: expr_before(tokens, "..")?,
            to: expr_before(tokens, "{")?,
            body: statements(tokens, "}", depth + 1)?,
        },
        "while" => Statement::While(expr_before(tokens, "{")?, statements(tokens, "}", depth + 1)?),
        _ if depth == 0 && tokens.peek() == "(" => call(word, list(tokens, argument)?),
        _ => return Err(unknown),
    })
}

fn call(function: String, args: Vec<Argument>) -> Statement {
    Statement::Call(Launch { kernel: function, grid: Vec::new(), block: Vec::new(), shared_bytes: 0.into(), args })
}

fn launch(kernel: String, tokens: &mut Tokens<'_>) -> Result<Launch, String> {
    let grid = shape(tokens)?;
    tokens.expect(",")?;
    let block = shape(tokens)?;
    let shared_bytes = if tokens.eat(",") { Expr::parse(tokens)? } else { 0.into() };
    tokens.expect(">>>")?;
    Ok(Launch { kernel, grid, block, shared_bytes, args: list(tokens, argument)? })
}

fn shape(tokens: &mut Tokens<'_>) -> Result<Vec<Expr>, String> {
    let extents = if tokens.eat("dim3") { list(tokens, Expr::parse)? } else { vec![Expr::parse(tokens)?] };
    if (1..=3).contains(&extents.len()) { Ok(extents) } else { Err("`dim3` takes one to three extents".into()) }
}

fn argument(tokens: &mut Tokens<'_>) -> Result<Argument, String> {
    if tokens.eat("i64") {
        tokens.expect("(")?;
        return expr_before(tokens, ")").map(Argument::Long);
    }
    let mut ahead = *tokens;
    let sign = if ahead.eat("-") { -1.0 } else { 1.0 };
    let first = ahead.advance();
    // Rust would also take whole numbers, `inf` and `nan`.
    if let (true, Ok(value)) = (first.contains(['.', 'e', 'E']), first.trim_end_matches(['f', 'F']).parse::<f32>()) {
        *tokens = ahead;
        return Ok(Argument::Float(sign * value));
    }
    let alone = sign > 0.0 && matches!(ahead.peek(), "," | ")");
    Expr::parse(tokens).map(|expr| if alone { Argument::Name(first.into(), expr) } else { Argument::Int(expr) })
}

/// Items in round brackets, with commas between them.
fn list<T>(tokens: &mut Tokens<'_>, item: fn(&mut Tokens<'_>) -> Result<T, String>) -> Result<Vec<T>, String> {
    tokens.expect("(")?;
    let mut items = Vec::new();
    while !tokens.eat(")") {
        if !items.is_empty() {
            tokens.expect(",")?;
        }
        if items.len() == MAX_ARGUMENTS {
            return Err(format!("a launch may have {MAX_ARGUMENTS} arguments"));
        }
        items.push(item(tokens)?);
    }
    Ok(items)
}

fn name_before(tokens: &mut Tokens<'_>, next: &str) -> Result<String, String> {
    let name = tokens.name()?;
    tokens.expect(next).map(|()| name)
}

fn expr_before(tokens: &mut Tokens<'_>, next: &str) -> Result<Expr, String> {
    let expr = Expr::parse(tokens)?;
    tokens.expect(next).map(|()| expr)
}
