//! `samples[n]` less their mean, which is rounded towards zero, as `centred[n]`.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let n = problem.count("n")?;
    let samples = problem.input::<i32>("samples", n)?;
    let mean = samples.iter().map(|&sample| i64::from(sample)).sum::<i64>() / n as i64;
    let centred: Vec<_> = samples.iter().map(|sample| sample.wrapping_sub(mean as i32)).collect();
    Ok(vec![("centred", Array::of(&centred))])
}
