//! Tells whether a source holds another except for names, comments, spacing and preprocessor lines.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use rustc_hash::FxBuildHasher;

use crate::cpp::Code;

/// About one statement.
const PHRASE_TOKENS: usize = 14;

/// What stands for every name that an author is free to choose.
const NAME: &str = "name";

/// The words that are not.
const FIXED_WORDS: &str = "bool break char const continue do double else float for if int long return short switch \
    unsigned void volatile while threadIdx blockIdx blockDim gridDim warpSize";

/// A source's tokens, with every name alike.
pub(super) struct NormalisedSource {
    tokens: Vec<String>,
    /// The line of each, counted from 0.
    lines: Vec<usize>,
}

impl NormalisedSource {
    pub fn of(source: &str) -> Self {
        let code = Code::of(source);
        let shape = |at: usize| match (code.before(at), code.get(at), code.get(at + 1)) {
            ("extern", "\"C\"", _) | (_, "extern", "\"C\"") => None,
            (_, token, _) => {
                let is_word = token.starts_with(|c: char| c.is_alphabetic() || c == '_');
                let is_axis = code.get(at.wrapping_sub(2)).ends_with("Idx");
                Some(if is_word && !is_fixed(token) && !is_axis { NAME } else { token }.into())
            }
        };
        let breaks: Vec<_> = source.match_indices('\n').map(|(at, _)| at).collect();
        let line = |at: usize| breaks.partition_point(|&end| end < code.bytes(at..at + 1).start);
        let (tokens, lines) = (0..code.len()).filter_map(|at| Some((shape(at)?, line(at)))).unzip::<String, _, _, _>();
        Self { tokens, lines }
    }

    /// A hash of each run of a few tokens, with the lines that it covers.
    pub fn phrases(&self) -> impl Iterator<Item = (u64, RangeInclusive<usize>)> {
        let runs = self.tokens.windows(PHRASE_TOKENS).zip(self.lines.windows(PHRASE_TOKENS));
        runs.map(|(tokens, lines)| (FxBuildHasher.hash_one(tokens), lines[0]..=lines[PHRASE_TOKENS - 1]))
    }

    /// Whether all of `other` is in this source, in one piece. A `main` beside it hides nothing.
    pub fn holds(&self, other: &Self) -> bool {
        !other.tokens.is_empty() && self.tokens.windows(other.tokens.len()).any(|window| window == other.tokens)
    }
}

fn is_fixed(word: &str) -> bool {
    word.starts_with("__") || word.starts_with("atomic") || FIXED_WORDS.split(' ').any(|fixed| fixed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_comments_and_spacing_may_differ() {
        let ours =
            NormalisedSource::of("// Ours.\nextern \"C\" __global__ void k(int* n) { atomicAdd(n + threadIdx.x, 1); }");
        let holds = |source| NormalisedSource::of(source).holds(&ours);
        assert!(holds(
            "#include <cstdio>\r\n__global__ void k(int*é){/* mine */atomicAdd(é+threadIdx.x,1);} int main;"
        ));
        assert!(!holds("__global__ void k(int* n) { atomicSub(n + threadIdx.x, 1); }"));
        assert!(!holds("__global__ void k(int* n) { atomicAdd(n + threadIdx.y, 1); }"));
        assert!(!holds("__global__ void k(int* n) { atomicAdd(n + threadIdx.x, 2); }"));
        assert!(!holds("/* __global__ void k(int* n) { atomicAdd(n + threadIdx.x, 1); }"));
    }
}
