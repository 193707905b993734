//! The square of each of `samples[n]`, as `energies[n]`.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let samples = problem.input::<i32>("samples", problem.count("n")?)?;
    let energies: Vec<_> = samples.iter().map(|sample| sample.wrapping_mul(*sample)).collect();
    Ok(vec![("energies", Array::of(&energies))])
}
