//! Names an allocation after the variable that receives it, by reading the lines that made the call.
//! A wrong guess costs only a less helpful message.

use rustc_hash::FxHashMap;

use super::element;
use super::lines::Lines;
use crate::sim::Label;

#[derive(Default)]
pub(super) struct Namer {
    /// The calls seen so far on each line, so that the second call there gets the second name.
    calls: FxHashMap<(String, u32), Vec<u64>>,
    /// For each call in the user's code, the first allocating call that was seen beneath it.
    inner_calls: FxHashMap<u64, u64>,
}

impl Namer {
    pub fn label(&mut self, lines: &mut Lines<'_>, stack: &[u64]) -> Label {
        let frames = lines.frames(stack);
        let mut label = Label::default();
        let mut helper: Option<&str> = None;
        for frame in frames.iter().take(5) {
            let text = lines.text(&frame.place);
            let calls = self.calls.entry((frame.place.file.clone(), frame.place.line)).or_default();
            if !calls.contains(&frame.address) {
                calls.push(frame.address);
            }
            let nth = calls.iter().position(|&address| address == frame.address).unwrap_or(0);
            // Outside a helper that allocates, its caller's name for the pointer says more than its own.
            let names = match helper {
                None => receivers(&text, &|callee| callee.starts_with("cuda") && callee.contains("lloc")),
                Some(function) => receivers(&text, &|callee| {
                    callee == function || function.contains(&format!("{}{callee}", callee.len()))
                }),
            };
            let names = if names.is_empty() && helper.is_none() { declared(&text) } else { names };
            // Two allocations from one call of a function: it is no mere helper, and its own names tell them apart.
            let first_inner = *self.inner_calls.entry(frame.address).or_insert(frames[0].address);
            match names.get(nth).or(names.last()).filter(|_| first_inner == frames[0].address) {
                Some(name) => label.name.clone_from(name),
                None if helper.is_some() && !text.contains("return ") => break,
                None => {}
            }
            if helper.is_none() {
                label.element_bytes = element::of_pointer(lines.text_through(&frame.place), &label.name)
                    .or_else(|| element::of_sizeof(&text).filter(|_| names.len() == 1));
            }
            helper = Some(&frame.function);
        }
        if label.name.is_empty() {
            label.name =
                frames.first().map_or("memory".into(), |frame| format!("memory_from_line_{}", frame.place.line));
        }
        label
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// For each call on the line whose callee is `wanted`: the `&name` that it is given first, or what it is assigned to.
fn receivers(line: &str, wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
    let receiver = |(open, _): (usize, &str)| {
        let (before, arguments) = (line[..open].trim_end(), &line[open + 1..]);
        let before = before.strip_suffix('>').and_then(|text| text.rsplit_once('<')).map_or(before, |(text, _)| text);
        let front = before.trim_end_matches(is_word);
        let callee = &before[front.len()..];
        if callee.is_empty() || !wanted(callee) {
            return None;
        }
        let pointed =
            arguments.split([',', ';']).next()?.split_once('&').map(|(_, name)| name.trim_start_matches(['(', ' ']));
        let name = match pointed {
            Some(text) => text.split([')', ' ']).next()?,
            None if callee.starts_with("cuda") => return None,
            None => {
                let target =
                    front.trim_end().trim_end_matches(|c| c != '=' && c != ';' && c != ',').strip_suffix('=')?;
                target.trim_end().rsplit([' ', '*', '&', '\t', ',']).next()?
            }
        };
        (!name.is_empty()).then(|| name.to_owned())
    };
    line.match_indices('(').filter_map(receiver).collect()
}

/// The variables of a declaration such as `thrust::device_vector<int> a(n), b = host;`.
fn declared(line: &str) -> Vec<String> {
    let Some((_, declarators)) = line.split_once("_vector<").and_then(|(_, rest)| rest.split_once("> ")) else {
        return Vec::new();
    };
    let mut depth = 0;
    let outer_comma = |c: char| {
        depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
        c == ',' && depth == 0
    };
    let name = |declarator: &str| declarator.trim_start().chars().take_while(|&c| is_word(c)).collect::<String>();
    declarators.split(outer_comma).map(name).filter(|name| !name.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_from_the_pointer_or_the_assignment() {
        for (line, names) in [
            ("CHECK(cudaMalloc((void **)&d_in, n * sizeof(int)));", &["d_in"][..]),
            ("cudaMalloc(&s->rows[i], 4), cudaMalloc(&(b), 4);", &["s->rows[i]", "b"]),
            ("cudaError_t code = cudaMalloc(out, 4);", &[]),
            ("float *da = upload(a), *db = (float*)upload<float>(b);", &["da", "db"]),
            ("use(upload(a));", &[]),
        ] {
            assert_eq!(receivers(line, &|callee| ["cudaMalloc", "upload"].contains(&callee)), names, "{line}");
        }
        assert_eq!(declared("thrust::device_vector<int> a(n, 0), b = host;"), ["a", "b"]);
    }
}
