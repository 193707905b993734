//! The small changes that are made to a right kernel: the slips that learners make, one at a time.
//!
//! They are made in the source and not in the PTX, so that nvcc gets to do with a mutant what it would do with the slip.

use std::ops::Range;

use serde::Serialize;

use crate::cpp::Code;

/// What a mutant changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// A block's or a warp's barrier is dropped, or a wait in host code.
    Barrier,
    /// A fence is dropped, or narrowed to the block.
    Fence,
    /// An atomic becomes a plain read and write, or is narrowed to the block.
    Atomic,
    /// A comparison, a `min` or a `max` is dropped, or is off by one.
    Guard,
}

/// A source with one change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Mutant {
    /// What is changed.
    pub target: Target,
    /// The line on which the change begins, from 1.
    pub line: usize,
    /// The text that goes.
    pub from: String,
    /// The text that takes its place.
    pub to: String,
    #[serde(skip)]
    bytes: Range<usize>,
}

impl Mutant {
    /// Every mutant of a source, in the order of the text.
    pub fn all(source: &str) -> Vec<Self> {
        let tokens = Code::of(source);
        let (mut mutants, mut at) = (Vec::new(), 0);
        while at < tokens.len() {
            if let Some(end) = (tokens.get(at) == "<").then(|| tokens.template_end(at)).flatten() {
                at = end;
            } else if let Some((target, span, texts)) = call(&tokens, at).or_else(|| comparison(&tokens, at)) {
                let bytes = tokens.bytes(span);
                let (line, from) = (source[..bytes.start].matches('\n').count() + 1, &source[bytes.clone()]);
                let mutant = |to| Self { target, line, from: from.into(), to, bytes: bytes.clone() };
                mutants.extend(texts.into_iter().map(mutant));
            }
            at += 1;
        }
        mutants
    }

    /// The whole text of the mutant, given the source that it was found in.
    pub fn apply(&self, source: &str) -> String {
        let prelude = if self.target == Target::Atomic { include_str!("plain.cuh") } else { "" };
        [prelude, &source[..self.bytes.start], &self.to, &source[self.bytes.end..]].concat()
    }
}

/// Some tokens, and the texts to try in their place.
type Changes = (Target, Range<usize>, Vec<String>);

const ATOMICS: [&str; 11] = ["Add", "Sub", "Exch", "Min", "Max", "Inc", "Dec", "CAS", "And", "Or", "Xor"];

/// A statement that does nothing, and that may follow an `if`.
const NOTHING: &str = "(void)0";

fn call(tokens: &Code<'_>, at: usize) -> Option<Changes> {
    let (name, (arguments, end)) = (tokens.get(at), tokens.arguments(at + 1)?);
    let mut start = at;
    while start >= 2 && matches!(tokens.before(start), "." | "::") {
        start -= 2;
    }
    let (whole, brackets) = (tokens.text(start..end), tokens.text(at + 1..end));
    let (target, texts) = match (name, arguments.as_slice()) {
        ("__syncthreads" | "__syncwarp", _) => (Target::Barrier, vec![NOTHING.into()]),
        ("cudaDeviceSynchronize" | "cudaStreamSynchronize" | "cudaEventSynchronize" | "cudaStreamWaitEvent", _) => {
            (Target::Barrier, vec!["cudaSuccess".into()])
        }
        ("sync", _) if start < at && tokens.before(start) != ")" => (Target::Barrier, vec![NOTHING.into()]),
        ("__syncthreads_and" | "__syncthreads_or" | "__syncthreads_count", _) => {
            (Target::Barrier, vec![brackets.into()])
        }
        ("__threadfence_block", _) => (Target::Fence, vec![NOTHING.into()]),
        ("__threadfence" | "__threadfence_system", _) => {
            (Target::Fence, vec![NOTHING.into(), "__threadfence_block()".into()])
        }
        ("min" | "max", [a, b]) => (
            Target::Guard,
            vec![format!("({a})"), format!("({b})"), format!("({whole} + 1)"), format!("({whole} - 1)")],
        ),
        _ => {
            let operation = name.strip_prefix("atomic")?.split('_').next().filter(|it| ATOMICS.contains(it))?;
            let narrowed = (!name.ends_with("_block")).then(|| format!("atomic{operation}_block{brackets}"));
            (Target::Atomic, [format!("plain{operation}{brackets}")].into_iter().chain(narrowed).collect())
        }
    };
    Some((target, start..end, texts))
}

fn comparison(tokens: &Code<'_>, at: usize) -> Option<Changes> {
    let operator = tokens.get(at);
    if !is_comparison(operator) {
        return None;
    }
    let span = tokens.start_of(at, ends_operand)..tokens.end_of(at + 1, ends_operand);
    let (left, right) = (tokens.text(span.start..at), tokens.text(at + 1..span.end));
    if left.is_empty() || right.is_empty() || left.ends_with("operator") {
        return None;
    }
    // One is always added, never taken away, since an unsigned 0 would wrap round.
    let next = |side: &str| if side.contains(['<', '>']) { format!("({side}) + 1") } else { format!("{side} + 1") };
    let mut texts = match operator {
        "<" => vec![format!("{left} <= {right}"), format!("{} < {right}", next(left))],
        "<=" => vec![format!("{left} < {right}"), format!("{left} <= {}", next(right))],
        ">" => vec![format!("{left} >= {right}"), format!("{left} > {}", next(right))],
        ">=" => vec![format!("{left} > {right}"), format!("{} >= {right}", next(left))],
        _ => vec![format!("{left} {operator} {}", next(right))],
    };
    // Whether `true` or `false` drops a guard depends on what it guards, so both are tried. A loop needs its bound.
    let brackets = tokens.start_of(at, |_| false);
    if !matches!(tokens.before(brackets.wrapping_sub(1)), "for" | "while") {
        texts.extend(["true".into(), "false".into()]);
    }
    Some((Target::Guard, span, texts))
}

fn is_comparison(token: &str) -> bool {
    matches!(token, "<" | "<=" | ">" | ">=" | "==" | "!=")
}

/// Whether a token binds less tightly than a comparison does.
fn ends_operand(token: &str) -> bool {
    token.ends_with('=') || matches!(token, "&&" | "||" | "&" | "|" | "^" | "?" | ":" | "," | ";" | "return")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(source: &str) -> Vec<String> {
        Mutant::all(source).iter().map(|mutant| mutant.apply(source).lines().last().unwrap().into()).collect()
    }

    #[test]
    fn a_guard_is_dropped_and_shifted_both_ways() {
        let wanted = ["a[i] * 2 <= f(n, 1)", "a[i] * 2 + 1 < f(n, 1)", "true", "false"];
        assert_eq!(texts("if (p && a[i] * 2<f(n, 1)) x;"), wanted.map(|guard| format!("if (p && {guard}) x;")));
        assert_eq!(texts("x = i >= n >> 1 ? 0 : 1;")[..2], ["x = i > n >> 1 ? 0 : 1;", "x = i + 1 >= n >> 1 ? 0 : 1;"]);
        assert_eq!(texts("return i <= n >> 1;")[1], "return i <= (n >> 1) + 1;");
        assert_eq!(texts("v[std::min(i, g(j, k))]")[..2], ["v[(i)]", "v[(g(j, k))]"]);
    }

    #[test]
    fn a_loop_keeps_a_bound() {
        assert_eq!(
            texts("for (h = 8; h > 0; h /= 2);"),
            ["for (h = 8; h >= 0; h /= 2);", "for (h = 8; h > 0 + 1; h /= 2);"]
        );
    }

    #[test]
    fn barriers_fences_and_atomics_are_dropped_or_weakened() {
        assert_eq!(
            texts("if (a) __syncwarp(m); block.sync();"),
            ["if (a) (void)0; block.sync();", "if (a) __syncwarp(m); (void)0;"]
        );
        assert_eq!(texts("p = __syncthreads_or(q);"), ["p = (q);"]);
        assert_eq!(texts("__threadfence();"), ["(void)0;", "__threadfence_block();"]);
        assert_eq!(texts("v[atomicAdd(&n, 1)]"), ["v[plainAdd(&n, 1)]", "v[atomicAdd_block(&n, 1)]"]);
        assert_eq!(texts("atomicCAS_block(p, 0, 1)"), ["plainCAS(p, 0, 1)"]);
    }

    #[test]
    fn what_only_looks_like_code_is_left_alone() {
        let source = r#"#include <cmath>
            #define SMALL(x) \
                x < 4
            template <typename T, int N = 2> bool operator<(A<B<T>> a, T b); // i < n; __syncthreads();
            /* ï > 0 */ p = reinterpret_cast<const int4*>(q)->x << 1'000; printf("\" a < b", '<'); k<<<1, 2>>>();"#;
        assert_eq!(Mutant::all(source), []);
    }

    #[test]
    fn a_source_that_is_cut_short_anywhere_still_has_mutants_that_apply() {
        let source = "/* é */ if (a < min(b, c[\"x\\\"\"]) && t.sync()) { atomicAdd(p, 1 == 2); }";
        for (at, _) in source.char_indices() {
            for part in [&source[..at], &source[at..]] {
                Mutant::all(part).iter().for_each(|mutant| assert_ne!(mutant.apply(part), part));
            }
        }
    }
}
