//! Finds the expressions in device code that have several subscripts, such as `tile[y][x + 1]`.
//!
//! This reads only tokens, so it errs on the side of leaving an expression out. Whether a name really is an array is left
//! to the compiler. A declaration that is mistaken for an expression does not compile, so it cannot cause a false alarm.

use std::ops::Range;

use crate::cpp::{Code, in_word};

/// More subscripts than this are not checked.
const MAX_SUBSCRIPTS: usize = 4;

/// Sorting a name takes a walk over its statement, so a generated source could take very long.
const MAX_CANDIDATES: usize = 4096;

const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

/// One such expression.
#[derive(Debug, PartialEq)]
pub(super) struct Site<'a> {
    /// The bytes of what stands before the subscripts: `block.tile`.
    pub array: Range<usize>,
    /// The last name of that: `tile`.
    pub name: &'a str,
    /// `read`, `write` or `update`.
    pub operation: &'static str,
    /// For each subscript after the first, whether it must stay within its row. After `[0]` it need not, since
    /// `tile[0][i]` is a common way to walk through all the rows.
    pub checked: Vec<bool>,
}

pub(super) fn find<'a>(code: &Code<'a>) -> Vec<Site<'a>> {
    let names = device_bodies(code).into_iter().flatten().filter(|&at| is_word(code.get(at)));
    let candidates = names.map(|at| (at, subscripts(code, at + 1))).filter(|(_, subscripts)| subscripts.len() > 1);
    candidates.take(MAX_CANDIDATES).filter_map(|(name, subscripts)| site(code, name, &subscripts)).collect()
}

/// The tokens in the body of each kernel, device function and device lambda that is not `constexpr`.
fn device_bodies(code: &Code<'_>) -> Vec<Range<usize>> {
    let (mut bodies, mut at) = (Vec::new(), 0);
    while at < code.len() {
        // This is how `__global__` and `__device__` read after preprocessing.
        if code.get(at) == "__attribute__" && ["global", "device"].contains(&code.get(at + 3)) {
            let open = code.end_of(at, |token| token == "{" || token == ";");
            let is_function = code.get(open) == "{" && !["=", "]"].contains(&code.before(open));
            let close = if is_function { code.end_of(open + 1, |_| false) } else { open };
            if !has(code, statement_start(code, at)..open, &["constexpr"]) {
                bodies.push(open..close);
            }
            at = close;
        }
        at += 1;
    }
    bodies
}

/// The tokens within each pair of square brackets, in the run of them that starts at `open`.
fn subscripts(code: &Code<'_>, mut open: usize) -> Vec<Range<usize>> {
    let mut subscripts = Vec::new();
    while code.get(open) == "[" {
        let close = code.end_of(open + 1, |_| false);
        subscripts.push(open + 1..close);
        open = close + 1;
    }
    subscripts
}

fn site<'a>(code: &Code<'a>, name: usize, subscripts: &[Range<usize>]) -> Option<Site<'a>> {
    let (last, earlier) = subscripts.split_last().filter(|_| subscripts.len() <= MAX_SUBSCRIPTS)?;
    let checked: Vec<_> = earlier.iter().map(|subscript| code.text(subscript.clone()) != "0").collect();
    let start = start_of_members(code, name).filter(|&start| checked.contains(&true) && is_expression(code, start))?;
    let operation = operation(code, start..last.end + 1)?;
    Some(Site { array: code.bytes(start..name + 1), name: code.get(name), operation, checked })
}

/// Where `a.b[i]->name` starts, unless it holds a call or a template.
fn start_of_members(code: &Code<'_>, name: usize) -> Option<usize> {
    let mut start = name;
    while [".", "->", "::"].contains(&code.before(start)) {
        start -= 1;
        while code.before(start) == "]" {
            start = code.start_of(start - 1, |_| false).checked_sub(1)?;
        }
        start = start.checked_sub(1).filter(|&start| is_name(code.get(start)))?;
    }
    Some(start)
}

/// Whether what starts here is evaluated when the kernel runs, and is not a declarator like that in `float *a[2][3]`.
fn is_expression(code: &Code<'_>, start: usize) -> bool {
    let statement = statement_start(code, start);
    if is_name(code.before(start)) || has(code, statement..start, &["constexpr", "static_assert"]) {
        return false;
    }
    let follows_condition = || {
        let open = code.start_of(start - 1, |_| false).saturating_sub(1);
        code.before(start) == ")" && ["if", "constexpr", "for", "while"].contains(&code.before(open))
    };
    let in_brackets = ["(", "["].contains(&code.before(code.start_of(start, |token| token == "}")));
    let clause = code.start_of(start, |token| [";", "}", ","].contains(&token))..start;
    start == statement
        || in_brackets
        || ["else", "do", ":", "++", "--"].contains(&code.before(start))
        || has(code, clause.clone(), &ASSIGNMENTS)
        || has(code, clause, &["return"])
        || follows_condition()
}

/// What is done with the element. `None` if only its address is taken, which may well be that of a row's end.
fn operation(code: &Code<'_>, Range { mut start, mut end }: Range<usize>) -> Option<&'static str> {
    while code.before(start) == "(" && code.get(end) == ")" {
        (start, end) = (start - 1, end + 1);
    }
    let before = |steps: usize| code.get(start.wrapping_sub(steps));
    let is_binary = is_name(before(2)) || before(2) == "]";
    match (before(1), code.get(end)) {
        ("&", ",") if before(2) == "(" && before(3).starts_with("atomic") => Some("update"),
        ("&", _) if !is_binary => None,
        ("++" | "--", _) | (_, "++" | "--") => Some("write"),
        (_, after) if ASSIGNMENTS.contains(&after) => Some("write"),
        _ => Some("read"),
    }
}

fn statement_start(code: &Code<'_>, at: usize) -> usize {
    (0..at).rev().find(|&at| [";", "{", "}"].contains(&code.get(at))).map_or(0, |end| end + 1)
}

fn has(code: &Code<'_>, mut tokens: Range<usize>, wanted: &[&str]) -> bool {
    tokens.any(|at| wanted.contains(&code.get(at)) && code.before(at) != "if")
}

fn is_word(token: &str) -> bool {
    token.starts_with(in_word)
}

/// Whether it names a type or a value, and is not a keyword that an expression may follow.
fn is_name(token: &str) -> bool {
    is_word(token) && !["return", "else", "do"].contains(&token)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each site of a kernel's body, as its operation and its array.
    fn sites(body: &str) -> Vec<String> {
        let source = format!("int h() {{ h[1][2]; }} __attribute__((global)) void k(int p[][2]) {{ {body} }}");
        let spell = |site: &Site<'_>| format!("{} {}", site.operation, &source[site.array.clone()]);
        find(&Code::of(&source)).iter().map(spell).collect()
    }

    #[test]
    fn expressions_are_found_with_what_they_do() {
        assert_eq!(sites("a[i][j] += 2 * b[c[i][j]][j];"), ["write a", "read b", "read c"]);
        assert_eq!(sites("if (a[i][j]) b[i][j] = 0; else ++c[i][j];"), ["read a", "write b", "write c"]);
        assert_eq!(sites("return m & s[i].t->u[i][j];"), ["read s[i].t->u"]);
        assert_eq!(sites("atomicAdd(&(a[i][j]), f(x, b[i][j]));"), ["update a", "read b"]);
        assert_eq!(sites("if constexpr (true) a[i][j] = 1;"), ["write a"]);
    }

    #[test]
    fn declarations_are_left_alone() {
        for body in [
            "float a[2][3], b[2][3] = {}, *c[2][3];",
            "Pair<int> a[2][3]; T* b[2][3]; float __attribute__((aligned(16))) c[2][3];",
            "int x = 0, a[2][3]; float (*p)[2][3] = new float[1][2][3];",
            "constexpr int x = a[1][2]; static_assert(a[1][2] > 0);",
        ] {
            assert_eq!(sites(body), [""; 0], "{body}");
        }
    }

    #[test]
    fn addresses_and_flat_views_are_left_alone() {
        assert_eq!(sites("p = &a[i][j]; f((float4*)&(a[i][j])); x = a[0][i] + a[0][0][i]; return &a[i][j];"), [""; 0]);
        let source = "__attribute__((device)) void f() { a[k][0][i] = 0; }";
        assert_eq!(find(&Code::of(source))[0].checked, [true, false]);
    }
}
