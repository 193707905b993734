//! Those of `values[n]` that are greater than `limit`, in their order and then zeros, as `kept[n]`, and their `total[1]`.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let values = problem.input::<i32>("values", problem.count("n")?)?;
    let limit = *problem.params.get("limit").ok_or_else(|| "it needs a parameter `limit`".to_owned())?;
    let mut kept: Vec<i32> = values.iter().copied().filter(|&value| i64::from(value) > limit).collect();
    let total = kept.len() as i32;
    kept.resize(values.len(), 0);
    Ok(vec![("kept", Array::of(&kept)), ("total", Array::of(&[total]))])
}
