//! How many of each `threads` of `readings[n]` are above `limit`, as `counts`.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let readings = problem.input::<i32>("readings", problem.count("n")?)?;
    let limit = *problem.params.get("limit").ok_or_else(|| "it needs a parameter `limit`".to_owned())?;
    let count = |block: &[i32]| block.iter().filter(|&&reading| i64::from(reading) > limit).count() as i32;
    let counts: Vec<_> = readings.chunks(problem.count("threads")?).map(count).collect();
    Ok(vec![("counts", Array::of(&counts))])
}
