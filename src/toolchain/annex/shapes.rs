//! Reads the shapes of `__shared__`, `__device__` and `__constant__` variables from the DWARF in PTX that `nvcc -G` made.

use std::collections::BTreeMap;

use crate::cpp::{Code, in_word};
use crate::dwarf::{DebugInfo, Place};
use crate::ptx::Shape;

/// A line table with no lines. The information refers to one, which only the assembler would make.
const NO_LINES: [u8; 17] = [13, 0, 0, 0, 2, 0, 7, 0, 0, 0, 1, 1, 0, 1, 1, 0, 0];

/// The words of a declaration whose elements need no names of their own.
const PLAIN_WORDS: &str = "bool char const double extern float half __half inline int long short signed static unsigned \
    volatile __attribute__";

/// Whether a preprocessed source may declare such a variable with several dimensions, or of a struct.
pub(super) fn are_needed(code: &Code<'_>) -> bool {
    let is_name = |at: usize| code.get(at).starts_with(in_word);
    let is_plain = |word: &str| word.ends_with("_t") || PLAIN_WORDS.split(' ').any(|plain| plain == word);
    let in_memory =
        |&at: &usize| code.get(at) == "__attribute__" && ["shared", "device", "constant"].contains(&code.get(at + 3));
    (0..code.len()).filter(in_memory).any(|at| {
        let mut tokens = code.start_of(at, |token| token == ";" || token == "}")
            ..code.end_of(at, |token| [";", "{", "="].contains(&token));
        let is_function = tokens.clone().any(|at| code.get(at + 1) == "(" && is_name(at) && !is_attribute(code, at));
        let is_type =
            |at: usize| is_name(at) && !is_plain(code.get(at)) && (is_name(at + 1) || code.get(at + 1) == "<");
        !is_function && tokens.any(|at| is_type(at) || (code.get(at), code.get(at + 1)) == ("]", "["))
    })
}

/// `__attribute__`, or what it holds: `aligned` in `__attribute__((aligned(16)))`.
fn is_attribute(code: &Code<'_>, at: usize) -> bool {
    ["__attribute__", "alignas", "sizeof"].contains(&code.get(at)) || code.before(at) == "("
}

/// By the variables' symbols. Those that are plain arrays of one dimension are left out.
pub(super) fn read(ptx: &str) -> Option<BTreeMap<String, Shape>> {
    // No variable lies at the first two addresses.
    let mut symbols = vec![""; 2];
    let info = DebugInfo::from_sections(|name| match name {
        ".debug_line" => NO_LINES.into(),
        _ => section(ptx, name, &mut symbols).into(),
    })?;
    let shapes = info.variables().statics.iter().filter_map(|variable| {
        let Place::Static(address) = variable.place else { return None };
        Some(((*symbols.get(address as usize)?).to_owned(), info.types().of(variable.type_at).shape()))
    });
    let has_names = |shape: &Shape| shape.fields.iter().any(|field| !field.suffix.is_empty());
    Some(shapes.filter(|(_, shape)| shape.dimensions.len() > 1 || has_names(shape)).collect())
}

/// The bytes of a section. Each symbol in it joins `symbols`, and its place there stands for its address.
fn section<'a>(ptx: &'a str, name: &str, symbols: &mut Vec<&'a str>) -> Vec<u8> {
    let lines = ptx.lines().map(str::trim).skip_while(|line| !(line.starts_with(".section") && line.ends_with(name)));
    let mut bytes = Vec::new();
    for line in lines.take_while(|line| *line != "}") {
        let Some((bits, values)) = line.strip_prefix(".b").and_then(|data| data.split_once(' ')) else { continue };
        for value in values.split(',').map(str::trim) {
            let number = match value.parse::<i64>() {
                Ok(number) => number,
                // The start of another section.
                Err(_) if value.starts_with('.') => 0,
                Err(_) => {
                    symbols.push(value);
                    symbols.len() as i64 - 1
                }
            };
            bytes.extend(number.to_le_bytes().into_iter().take(bits.parse().unwrap_or(0) / 8));
        }
    }
    bytes
}
