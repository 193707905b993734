//! The product of `a`, which is `m` by `k`, and `b`, which is `k` by `n`, as `c`. All are stored row by row.

use rayon::prelude::*;

use super::{Answer, Array, Problem, zeros};

pub(super) fn answer(problem: &Problem) -> Answer {
    let (m, n, k) = (problem.count("m")?, problem.count("n")?, problem.count("k")?);
    let (a, b) = (problem.input::<f32>("a", m.saturating_mul(k))?, problem.input::<f32>("b", k.saturating_mul(n))?);
    let mut c = zeros::<f32>(m.saturating_mul(n))?;
    c.par_chunks_mut(n).zip(a.par_chunks(k)).for_each(|(sums, weights)| {
        for (weight, row) in weights.iter().zip(b.chunks(n)) {
            sums.iter_mut().zip(row).for_each(|(sum, element)| *sum += weight * element);
        }
    });
    Ok(vec![("c", Array::of(&c))])
}
