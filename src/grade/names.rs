//! Compares people's names, however a platform or a disk has spelt them.

use unicode_normalization::UnicodeNormalization;

/// A name's words, in lower case and in order, so that `Okafor, Ada` is `ada_okafor`.
pub(super) fn words(name: &str) -> Vec<String> {
    let name: String = name.nfc().collect();
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut words: Vec<_> = words.map(str::to_lowercase).collect();
    words.sort();
    words
}
