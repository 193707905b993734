//! The largest of `values[n]`, as `result[1]`.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let values = problem.input::<i32>("values", problem.count("n")?)?;
    Ok(vec![("result", Array::of(&[values.iter().copied().fold(i32::MIN, i32::max)]))])
}
