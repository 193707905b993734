//! Colours CUDA C++ and PTX. It knows tokens, not grammar, so any text comes through whole.

use super::escape;
use crate::cpp::{self, Class};

/// What can be highlighted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// CUDA C++, and the launch plans that look like it.
    Cuda,
    /// nvcc's output.
    Ptx,
}

const KEYWORDS: &str = "alignas asm auto break case class const constexpr continue default delete do else enum extern \
    false for goto if in inline let namespace new nullptr operator return scratch sizeof static static_assert static_cast \
    reinterpret_cast struct switch template true typedef typename union using volatile while";

const TYPES: &str = "bool char dim3 double float half int long short signed uchar uint unsigned void \
    f32 f64 i32 i64 u8 u32";

const BUILT_INS: &str = "threadIdx blockIdx blockDim gridDim warpSize";

/// Each line of `text` as HTML.
pub fn highlight(text: &str, language: Language) -> Vec<String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut lines = vec![String::new()];
    let mut rest = text.strip_suffix('\n').unwrap_or(&text);
    while !rest.is_empty() {
        let (length, class) = token(rest, language);
        for (index, part) in rest[..length].split('\n').enumerate() {
            let mut line = if index == 0 { lines.pop().unwrap_or_default() } else { String::new() };
            match class {
                Some(class) => line += &format!(r#"<span class="t-{class}">{}</span>"#, escape(part)),
                None => line += &escape(part),
            }
            lines.push(line);
        }
        rest = &rest[length..];
    }
    lines
}

/// The length and the class of the token that starts `text`.
fn token(text: &str, language: Language) -> (usize, Option<&'static str>) {
    let (class, length) = cpp::first_token(text).unwrap_or((Class::Space, 0));
    let token = &text[..length];
    let with_word =
        |more: &str| text[1..].find(|c| !cpp::in_word(c) && !more.contains(c)).map_or(text.len(), |end| end + 1);
    match (class, token, language) {
        (Class::Comment, ..) => (length, Some("comment")),
        (Class::Literal, ..) => (length, Some("string")),
        (Class::Number, ..) => (length, Some("number")),
        (Class::Word, _, Language::Cuda) => (length, class_of(token)),
        (Class::Word, _, Language::Ptx) => (length, token.starts_with(char::is_lowercase).then_some("keyword")),
        (_, "#", _) => (with_word(""), Some("keyword")),
        (_, "<<<" | ">>>", _) => (length, Some("cuda")),
        (_, "%" | "$" | ".", Language::Ptx) => (with_word("$."), (token == ".").then_some("type")),
        _ => (length, None),
    }
}

fn class_of(word: &str) -> Option<&'static str> {
    let among = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
    if word.starts_with("__") || word.starts_with("atomic") || word.starts_with("cuda") || among(BUILT_INS, word) {
        Some("cuda")
    } else if among(KEYWORDS, word) {
        Some("keyword")
    } else {
        let vector_of = word.strip_suffix(['2', '3', '4']).is_some_and(|scalar| among(TYPES, scalar));
        (among(TYPES, word) || vector_of || word.ends_with("_t")).then_some("type")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuda_words_stand_out_and_markup_stays_text() {
        let lines = highlight("\u{feff}__shared__ float4 é; /* <b>\r\n*/ a<1 \"\\\"\n", Language::Cuda);
        insta::assert_snapshot!(lines.join("\n"), @r#"
        <span class="t-cuda">__shared__</span> <span class="t-type">float4</span> é; <span class="t-comment">/* &lt;b&gt;</span>
        <span class="t-comment">*/</span> a&lt;<span class="t-number">1</span> <span class="t-string">&quot;\&quot;</span>
        "#);
    }

    #[test]
    fn an_instruction_is_set_apart_from_its_modifiers() {
        assert_eq!(
            highlight("ld.global.u32 %r1;", Language::Ptx),
            [r#"<span class="t-keyword">ld</span><span class="t-type">.global.u32</span> %r1;"#]
        );
    }
}
