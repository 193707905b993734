//! Runs `tests/findings/textures.cu`, which makes one mistake with a texture or a surface for each argument.
//!
//! A line that ends in `//~ NAME KIND` is where the error of the mistake with that name must point. The argument `none`
//! makes none. What fetches give is tested by `texture_forms.cu` in the corpus.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::common::{checkout, toolchain};
use crate::corpus;

#[test]
fn mistakes_with_textures_are_found_on_their_lines() {
    toolchain();
    let program = checkout("tests/findings/textures.cu");
    let text = fs::read_to_string(&program).unwrap();
    let mut mistakes = BTreeMap::from([("none", BTreeSet::new())]);
    for (number, line) in (1u32..).zip(text.lines()) {
        for (name, kind) in line.split("//~ ").skip(1).filter_map(|mark| mark.trim().split_once(' ')) {
            mistakes.entry(name).or_default().insert((number, kind.to_owned()));
        }
    }
    for (name, expected) in mistakes {
        let (ended, findings) = corpus::run(&program, &["--", name]);
        let lines = findings
            .iter()
            .filter(|finding| finding.is_error())
            .flat_map(|error| error.locations.iter().map(|at| (at.line, error.kind.to_string())));
        assert_eq!(lines.collect::<BTreeSet<_>>(), expected, "{name}: {}", ended.stderr);
        assert_eq!(ended.code, i32::from(name != "none"), "{name}: {}", ended.stderr);
    }
}
