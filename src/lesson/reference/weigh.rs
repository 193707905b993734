//! The dot product of each of the `n` `records` of `width` values with the `weights`, as `scores`.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let width = problem.count("width")?;
    let records = problem.floats("records", problem.count("n")?.saturating_mul(width))?;
    let weights = problem.floats("weights", width)?;
    let score = |record: &[f32]| record.iter().zip(&*weights).fold(0.0, |sum, (value, weight)| sum + value * weight);
    let scores: Vec<f32> = records.chunks(width).map(score).collect();
    Ok(vec![("scores", Array::of(&scores))])
}
