//! Each of the `rows` rows of `cols` values in `x`, normalised, as `y`: (x - mean) / sqrt(variance + 0.00001), times the
//! column's `gain`, plus its `bias`.

use rayon::prelude::*;

use super::{Answer, Array, Problem};

const EPSILON: f64 = 1e-5;

pub(super) fn answer(problem: &Problem) -> Answer {
    let cols = problem.count("cols")?;
    let (gain, bias) = (problem.floats("gain", cols)?, problem.floats("bias", cols)?);
    let mut y = problem.floats("x", problem.count("rows")?.saturating_mul(cols))?.into_owned();
    y.par_chunks_mut(cols).for_each(|row| {
        let mean = row.iter().map(|&x| f64::from(x)).sum::<f64>() / cols as f64;
        let apart = |x: f32| f64::from(x) - mean;
        let variance = row.iter().map(|&x| apart(x) * apart(x)).sum::<f64>() / cols as f64;
        let deviation = (variance + EPSILON).sqrt();
        for (col, value) in row.iter_mut().enumerate() {
            *value = (apart(*value) / deviation) as f32 * gain[col] + bias[col];
        }
    });
    Ok(vec![("y", Array::of(&y))])
}
