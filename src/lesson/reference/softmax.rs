//! The softmax of each of the `rows` rows of `cols` `scores`, as `shares`: exp(score) over the row's sum of those.

use rayon::prelude::*;

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let cols = problem.count("cols")?;
    let mut shares = problem.floats("scores", problem.count("rows")?.saturating_mul(cols))?.into_owned();
    shares.par_chunks_mut(cols).for_each(to_shares);
    Ok(vec![("shares", Array::of(&shares))])
}

pub(super) fn to_shares(row: &mut [f32]) {
    let top = row.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let mut sum = 0.0;
    for value in &mut *row {
        *value = libm::expf(*value - top);
        sum += f64::from(*value);
    }
    for value in row {
        *value /= sum as f32;
    }
}
