//! Tells whether a source holds another except for names, comments, spacing and preprocessor lines.

use crate::cpp::Code;

/// What stands for every name that an author is free to choose.
const NAME: &str = "name";

/// The words that are not.
const FIXED_WORDS: &str = "bool break char const continue do double else float for if int long return short switch \
    unsigned void volatile while threadIdx blockIdx blockDim gridDim warpSize";

/// A source's tokens, with every name alike.
pub(super) struct NormalisedSource(Vec<String>);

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
        Self((0..code.len()).filter_map(shape).collect())
    }

    /// Whether all of `other` is in this source, in one piece. A `main` beside it hides nothing.
    pub fn holds(&self, other: &Self) -> bool {
        !other.0.is_empty() && self.0.windows(other.0.len()).any(|window| window == other.0)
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
