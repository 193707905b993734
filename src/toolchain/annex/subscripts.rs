//! Rewrites a preprocessed source so that its PTX shows each array's subscripts apart.
//!
//! nvcc folds `tile[y][x]` into one address, so an `x` that runs into the next row leaves no trace. In the rewritten source,
//! each such access first passes its subscripts to an instruction of our own, which only the simulator knows:
//!
//! ```text
//! subscripts.read.tile {y, x}, {8}, {1}, 4;
//! ```
//!
//! The operands are the subscripts, the length of each dimension after the first, whether to check each of those, and the
//! bytes of an element. The instruction adds no branch, so nvcc fuses the same multiplications and additions as before.

use std::cmp::Reverse;

use super::sites::{self, Site};
use crate::cpp::Code;
use crate::toolchain::names::LIBRARY;

const TEMPLATES: &str = include_str!("subscripts.cuh");

/// `own` is the user's part of `source`, at the same offsets. `None` if there is nothing to check.
pub(super) fn rewrite(source: &str, own: &Code<'_>) -> Option<String> {
    let sites = Some(sites::find(own)).filter(|sites| !sites.is_empty())?;
    let mut text = format!("# 1 \"{LIBRARY}subscripts\"\n{TEMPLATES}");
    let mut insertions = Vec::new();
    for (number, site) in sites.iter().enumerate() {
        text += &definition(number, site);
        // Of two sites that start together, as in `a[i][j].b[k][l]`, the later one holds the earlier.
        insertions.push((
            site.array.start,
            Reverse(number),
            format!("__warplings::open<__warplings::Site{number}>(0, "),
        ));
        insertions.push((site.array.end, Reverse(number), ")".into()));
    }
    insertions.sort();
    let mut copied = 0;
    for (at, _, insertion) in insertions {
        text.extend([&source[copied..at], &insertion]);
        copied = at;
    }
    Some(text + &source[copied..])
}

/// The type through which a site's subscripts reach its instruction.
fn definition(number: usize, Site { name, operation, checked, .. }: &Site<'_>) -> String {
    let count = checked.len() + 1;
    let list = |items: std::ops::Range<usize>, spell: &dyn Fn(usize) -> String| {
        items.map(spell).collect::<Vec<_>>().join(", ")
    };
    let instruction = format!(
        "subscripts.{operation}.{name} {{{}}}, {{{}}}, {{{}}}, %{count};",
        list(0..count, &|at| format!("%{at}")),
        list(1..count, &|at| format!("%{}", count + at)),
        list(1..count, &|at| u8::from(checked[at - 1]).to_string()),
    );
    // The first size is an element's, and the others are the dimensions' lengths.
    let sizes = list(0..count, &|at| format!("unsigned long size{at}"));
    let inputs =
        [list(0..count, &|at| format!("\"r\"(index[{at}])")), list(0..count, &|at| format!("\"n\"(size{at})"))];
    format!(
        "namespace __warplings {{ struct Site{number} {{ enum {{ subscripts = {count} }}; template <{sizes}> \
         static __attribute__((host, device, always_inline)) void check(const int* index) \
         {{ asm volatile(\"{instruction}\" :: {}); }} }}; }}\n",
        inputs.join(", ")
    )
}
