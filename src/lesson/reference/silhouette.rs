//! The silhouette `scores[n]` of `points[n * dims]`, whose `labels[n]` put them in `k` clusters.
//!
//! A point's score is (b - a) / max(a, b), where a is its mean distance to the others of its cluster and b the least
//! of its mean distances to another cluster. It is 0 where that is undefined: for a point alone in its cluster, with
//! no other cluster, or with a = b = 0.

use rayon::prelude::*;

use super::{Answer, Array, Problem, squared_distance, zeros};

pub(super) fn answer(problem: &Problem) -> Answer {
    let (n, dims, k) = (problem.count("n")?, problem.count("dims")?, problem.count("k")?);
    let (points, labels) = (problem.input::<f32>("points", n.saturating_mul(dims))?, problem.indices("labels", n, k)?);
    let mut sizes = zeros::<f64>(k)?;
    labels.iter().for_each(|&label| sizes[label as usize] += 1.0);
    let score = |(index, point): (usize, &[f32])| {
        let mut sums = vec![0.0; k];
        for (other, &label) in points.chunks(dims).zip(labels) {
            sums[label as usize] += f64::from(squared_distance(point, other).sqrt());
        }
        let own = labels[index] as usize;
        let a = sums[own] / (sizes[own] - 1.0);
        let others = (0..k).filter(|&cluster| cluster != own && sizes[cluster] > 0.0);
        let b = others.map(|cluster| sums[cluster] / sizes[cluster]).fold(f64::INFINITY, f64::min);
        let score = (b - a) / a.max(b);
        if score.is_nan() { 0.0 } else { score as f32 }
    };
    let scores: Vec<f32> = points.par_chunks(dims).enumerate().map(score).collect();
    Ok(vec![("scores", Array::of(&scores))])
}
