//! For each of the `nq` `queries`, the closest of the `nd` vectors in `database`, all with `dims` dimensions.
//!
//! Gives its index as `nearest`, the lowest on a tie, and its squared distance as `distances`.

use rayon::prelude::*;

use super::{Answer, Array, Problem, squared_distance};

pub(super) fn answer(problem: &Problem) -> Answer {
    let dims = problem.count("dims")?;
    let queries = problem.input::<f32>("queries", problem.count("nq")?.saturating_mul(dims))?;
    let database = problem.input::<f32>("database", problem.count("nd")?.saturating_mul(dims))?;
    let closest = |query: &[f32]| {
        let distances = (0..).zip(database.chunks(dims).map(|vector| squared_distance(query, vector)));
        distances.fold((0, f32::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
    };
    let found: Vec<(i32, f32)> = queries.par_chunks(dims).map(closest).collect();
    let (nearest, distances): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    Ok(vec![("nearest", Array::of(&nearest)), ("distances", Array::of(&distances))])
}
