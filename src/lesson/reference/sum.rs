//! The sum of `values[n]`, as `result[1]`. It wraps, as a GPU's 32-bit addition does.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let values = problem.input::<i32>("values", problem.count("n")?)?;
    Ok(vec![("result", Array::of(&[values.iter().copied().fold(0, i32::wrapping_add)]))])
}
