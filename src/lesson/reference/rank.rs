//! For each of `scores[n]`, one more than the number of higher scores, as `places`. Ties share a place.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let scores = problem.input::<i32>("scores", problem.count("n")?)?;
    let mut best_first = scores.to_vec();
    best_first.sort_unstable_by(|a, b| b.cmp(a));
    let place = |score: &i32| best_first.partition_point(|other| other > score) as i32 + 1;
    Ok(vec![("places", Array::of(&scores.iter().map(place).collect::<Vec<_>>()))])
}
