//! `rod[n]` after `steps` steps, in each of which a cell keeps half its heat and takes a quarter of each neighbour's.
//!
//! A cell at an end stands in for its missing neighbour, so no heat is lost.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let n = problem.count("n")?;
    let mut rod = problem.input::<f32>("rod", n)?.to_vec();
    for _ in 0..problem.count("steps")? {
        rod = (0..n).map(|i| 0.25 * rod[i.saturating_sub(1)] + 0.5 * rod[i] + 0.25 * rod[(i + 1).min(n - 1)]).collect();
    }
    Ok(vec![("rod", Array::of(&rod))])
}
