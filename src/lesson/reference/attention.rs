//! Attention in each of `heads` heads, which have `nq` `queries`, `nk` `keys` and `nk` `values`, all of `dims` numbers.
//!
//! A query's row of `out` is the sum of the values, weighted by the softmax of query · key / sqrt(dims).

use rayon::prelude::*;

use super::softmax::to_shares;
use super::{Answer, Array, Problem, add_weighted, zeros};

pub(super) fn answer(problem: &Problem) -> Answer {
    let (heads, dims) = (problem.count("heads")?, problem.count("dims")?);
    let (nq, nk) = (problem.count("nq")?, problem.count("nk")?);
    let vectors = |name: &str, count: usize| problem.floats(name, heads.saturating_mul(count).saturating_mul(dims));
    let (queries, keys, values) = (vectors("queries", nq)?, vectors("keys", nk)?, vectors("values", nk)?);
    let mut out = zeros::<f32>(queries.len())?;
    out.par_chunks_mut(nq * dims).enumerate().for_each(|(head, out)| {
        let (keys, values) = (&keys[head * nk * dims..], &values[head * nk * dims..]);
        let scaled = |at: usize| keys[at % nk * dims + at / nk] / (dims as f32).sqrt();
        let by_dimension: Vec<f32> = (0..dims * nk).map(scaled).collect();
        for (sums, query) in out.chunks_mut(dims).zip(queries[head * nq * dims..].chunks(dims)) {
            let mut scores = vec![0.0; nk];
            add_weighted(&mut scores, query, &by_dimension);
            to_shares(&mut scores);
            add_weighted(sums, &scores, values);
        }
    });
    Ok(vec![("out", Array::of(&out))])
}
