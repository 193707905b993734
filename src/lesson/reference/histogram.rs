//! Counts `values[n]` into `bins` bins: `partial` has a row for each `threads` values, and `counts` the totals.

use super::{Answer, Array, Problem, zeros};

pub(super) fn answer(problem: &Problem) -> Answer {
    let (n, bins, threads) = (problem.count("n")?, problem.count("bins")?, problem.count("threads")?);
    let values = problem.indices("values", n, bins)?;
    let mut partial = zeros::<i32>(n.div_ceil(threads).saturating_mul(bins))?;
    let mut counts = zeros::<i32>(bins)?;
    for (block, row) in values.chunks(threads).zip(partial.chunks_mut(bins)) {
        for &value in block {
            row[value as usize] += 1;
            counts[value as usize] += 1;
        }
    }
    Ok(vec![("partial", Array::of(&partial)), ("counts", Array::of(&counts))])
}
