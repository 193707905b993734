//! The product of `a`, which is `m` by `k`, and `b`, which is `k` by `n`, as `c`. All are stored row by row.
//! The inputs may be halves.

use rayon::prelude::*;

use super::{Answer, Array, Problem, add_weighted, zeros};

/// This many rows of `c` share this many rows of `b` while those are in the cache.
const BAND: usize = 16;

pub(super) fn answer(problem: &Problem) -> Answer {
    let (m, n, k) = (problem.count("m")?, problem.count("n")?, problem.count("k")?);
    let (a, b) = (problem.floats("a", m.saturating_mul(k))?, problem.floats("b", k.saturating_mul(n))?);
    let mut c = zeros::<f32>(m.saturating_mul(n))?;
    c.par_chunks_mut(BAND * n).zip(a.par_chunks(BAND * k)).for_each(|(c, a)| {
        for first in (0..k).step_by(BAND) {
            for (sums, weights) in c.chunks_mut(n).zip(a.chunks(k)) {
                add_weighted(sums, &weights[first..k.min(first + BAND)], &b[first * n..]);
            }
        }
    });
    Ok(vec![("c", Array::of(&c))])
}
