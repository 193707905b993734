//! Turns the `rows` rows of `cols` elements in `matrix` into the columns of `transposed`.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let cols = problem.count("cols")?;
    let matrix = problem.input::<f32>("matrix", problem.count("rows")?.saturating_mul(cols))?;
    let transposed: Vec<_> = (0..cols).flat_map(|col| matrix[col..].iter().step_by(cols).copied()).collect();
    Ok(vec![("transposed", Array::of(&transposed))])
}
