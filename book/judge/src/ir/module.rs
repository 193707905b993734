//! Parses the top level of a module: its variables, its functions, and the source lines of their instructions.

use std::collections::HashMap;

use super::cursor::Cursor;
use super::{Block, Function, Module, Result, Variable};

/// What statements refer to by name, wherever in the text it is defined.
#[derive(Default)]
struct Definitions<'a> {
    types: HashMap<&'a str, &'a str>,
    /// Metadata such as `!7`, and groups of attributes such as `#2`.
    notes: HashMap<&'a str, &'a str>,
}

pub fn parse(text: &str) -> Result<Module> {
    // Only a `switch` takes several lines.
    let text = text.replace("\n    ", " ").replace("\n  ]", " ]");
    let mut known = Definitions::default();
    for (name, definition) in text.lines().filter_map(|line| line.split_once(" = ")) {
        match definition.strip_prefix("type ") {
            Some(ty) => known.types.insert(name, ty),
            None => known.notes.insert(name.trim_start_matches("attributes "), definition),
        };
    }
    let (mut module, mut lines) = (Module::default(), text.lines());
    while let Some(line) = lines.next() {
        if line.starts_with('@') && !line.starts_with("@llvm.") {
            module.variables.push(known.variable(line)?);
        } else if line.starts_with("define ") {
            let body = lines.by_ref().take_while(|line| *line != "}");
            module.functions.push(known.function(line, body).map_err(|refusal| refusal.at(known.line_of(line)))?);
        }
    }
    Ok(module)
}

impl Definitions<'_> {
    fn cursor<'a>(&'a self, text: &'a str) -> Cursor<'a> {
        Cursor::new(text, &self.types)
    }

    /// A number in the note with this name.
    fn noted(&self, name: &str, field: &str) -> Option<u64> {
        self.cursor(self.notes.get(name)?).after(field)?.trim_matches('"').parse().ok()
    }

    fn line_of(&self, statement: &str) -> u32 {
        self.cursor(statement).after("!dbg").and_then(|name| self.noted(name, "line:")).unwrap_or(0) as u32
    }

    fn variable(&self, line: &str) -> Result<Variable> {
        let mut cursor = self.cursor(line);
        let (name, mut space, mut is_external) = (cursor.name(), 0, false);
        while !cursor.eat("global") && !cursor.eat("constant") {
            match cursor.take() {
                "external" => is_external = true,
                "(" => space = cursor.number()?,
                "" => return cursor.unknown(),
                _ => {}
            }
        }
        let ty = cursor.ty()?;
        let initial = if is_external { None } else { Some(cursor.value(&ty)?) };
        Ok(Variable { name, space, align: cursor.alignment().max(ty.align()), ty, initial })
    }

    fn function<'a>(&self, head: &str, body: impl Iterator<Item = &'a str>) -> Result<Function> {
        let mut cursor = self.cursor(head);
        let is_kernel = cursor.after("ptx_kernel").is_some();
        let (result, name) = (cursor.ty()?, cursor.name());
        cursor.expect("(")?;
        let params = cursor.list(")", Cursor::argument)?;
        let group = head.split(' ').rfind(|word| word.starts_with('#'));
        let max_threads = group.and_then(|group| self.noted(group, "\"nvvm.maxntid\""));

        // The first block is numbered after the parameters.
        let mut blocks = vec![Block { label: params.len().to_string(), instructions: Vec::new() }];
        for statement in body.filter(|line| !line.is_empty()) {
            match (statement.split_once(':'), blocks.last_mut()) {
                (Some((label, _)), _) if !statement.starts_with(' ') => {
                    blocks.push(Block { label: label.into(), instructions: Vec::new() });
                }
                (_, block) => {
                    let line = self.line_of(statement);
                    let instruction = self.cursor(statement).instruction(line).map_err(|refusal| refusal.at(line))?;
                    block.expect("there is a first block").instructions.push(instruction);
                }
            }
        }
        Ok(Function { name, line: self.line_of(head), is_kernel, max_threads, result, params, blocks })
    }
}
