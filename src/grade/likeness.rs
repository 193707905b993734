//! Tells whether a source holds another but for names, comments and spacing.

/// What stands for every name that an author is free to choose.
const NAME: &str = "name";

/// The words that are not.
const FIXED_WORDS: &str = "bool break char const continue do double else float for if int long return short switch \
    unsigned void volatile while threadIdx blockIdx blockDim gridDim warpSize";

/// A source's tokens, with every name alike.
pub(super) struct Shape(Vec<String>);

impl Shape {
    pub fn of(source: &str) -> Self {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let (mut tokens, mut rest) = (Vec::<String>::new(), source);
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            let Some(first) = rest.chars().next() else { return Self(tokens) };
            let after = |end: &str| rest[2..].split_once(end).map_or("", |(_, after)| after);
            rest = if rest.starts_with("//") || rest.starts_with("#include") {
                after("\n")
            } else if rest.starts_with("/*") {
                after("*/")
            } else if let Some(after) = rest.strip_prefix("extern \"C\"") {
                after
            } else {
                let end = if is_word(first) { rest.find(|c| !is_word(c)) } else { Some(first.len_utf8()) };
                let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
                let is_axis = tokens.len() > 1 && tokens[tokens.len() - 2].ends_with("Idx");
                let is_name = is_word(first) && !first.is_ascii_digit() && !is_fixed(token) && !is_axis;
                tokens.push(if is_name { NAME } else { token }.into());
                after
            };
        }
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
        let ours = Shape::of("// Ours.\nextern \"C\" __global__ void k(int* n) { atomicAdd(n + threadIdx.x, 1); }");
        let holds = |source| Shape::of(source).holds(&ours);
        assert!(holds(
            "#include <cstdio>\r\n__global__ void k(int*é){/* mine */atomicAdd(é+threadIdx.x,1);} int main;"
        ));
        assert!(!holds("__global__ void k(int* n) { atomicSub(n + threadIdx.x, 1); }"));
        assert!(!holds("__global__ void k(int* n) { atomicAdd(n + threadIdx.y, 1); }"));
        assert!(!holds("__global__ void k(int* n) { atomicAdd(n + threadIdx.x, 2); }"));
        assert!(!holds("/* __global__ void k(int* n) { atomicAdd(n + threadIdx.x, 1); }"));
    }
}
