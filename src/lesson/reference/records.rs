//! `records[k]`, each raised to the largest of the `readings[n]` that `stations[n]` gives to it.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let (n, k) = (problem.count("n")?, problem.count("k")?);
    let mut records: Vec<f32> = problem.input("records", k)?.to_vec();
    for (&station, &reading) in problem.indices("stations", n, k)?.iter().zip(problem.input::<f32>("readings", n)?) {
        records[station as usize] = records[station as usize].max(reading);
    }
    Ok(vec![("records", Array::of(&records))])
}
