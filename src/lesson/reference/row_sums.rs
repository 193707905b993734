//! The sum of each of the `rows` rows of `cols` elements in `table`, as `sums`. They wrap, as a GPU's do.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let cols = problem.count("cols")?;
    let table = problem.input::<i32>("table", problem.count("rows")?.saturating_mul(cols))?;
    let sums: Vec<_> = table.chunks(cols).map(|row| row.iter().copied().fold(0, i32::wrapping_add)).collect();
    Ok(vec![("sums", Array::of(&sums))])
}
