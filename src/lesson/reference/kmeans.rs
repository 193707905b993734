//! `iterations` rounds of k-means over the RGB `pixels[3n]`, starting from `centres[3k]`.
//!
//! Gives the final `centres`, and the `labels` and `counts` of the last round. A tie goes to the lower cluster, and an
//! empty cluster keeps its centre.

use super::{Answer, Array, Problem, Refusal};

/// Squared distances closer than this could change places under a kernel's rounding.
const MARGIN: f64 = 1e-5;

/// With more assignments than this some pixel is always within the margin, so the case needs a tolerance instead.
const MAX_CLEAR_ASSIGNMENTS: usize = 2_000;

pub(super) fn answer(problem: &Problem) -> Answer {
    let (n, k, iterations) = (problem.count("n")?, problem.count("k")?, problem.count("iterations")?);
    let pixels = problem.input::<f32>("pixels", 3 * n)?.as_chunks::<3>().0;
    let mut centres = problem.input::<f32>("centres", 3 * k)?.as_chunks::<3>().0.to_vec();
    let (mut labels, mut counts) = (vec![0_i32; n], vec![0_i32; k]);
    for _ in 0..iterations {
        let mut sums = vec![[0.0_f64; 3]; k];
        counts.fill(0);
        for (pixel, label) in pixels.iter().zip(&mut labels) {
            let (cluster, least) = nearest(pixel, &centres);
            let rivals = |other: &[f32; 3]| *other != centres[cluster] && distance(pixel, other) < least + MARGIN;
            if n.saturating_mul(iterations) <= MAX_CLEAR_ASSIGNMENTS && centres.iter().any(rivals) {
                return Err(Refusal::TooClose);
            }
            *label = cluster as i32;
            counts[cluster] += 1;
            sums[cluster].iter_mut().zip(pixel).for_each(|(sum, &channel)| *sum += f64::from(channel));
        }
        for ((centre, sum), &count) in centres.iter_mut().zip(sums).zip(&counts) {
            if count > 0 {
                *centre = sum.map(|sum| (sum / f64::from(count)) as f32);
            }
        }
    }
    let centres = Array::of(centres.as_flattened());
    Ok(vec![("centres", centres), ("counts", Array::of(&counts)), ("labels", Array::of(&labels))])
}

fn nearest(pixel: &[f32; 3], centres: &[[f32; 3]]) -> (usize, f64) {
    let distances = centres.iter().map(|centre| distance(pixel, centre)).enumerate();
    distances.fold((0, f64::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}

fn distance(a: &[f32; 3], b: &[f32; 3]) -> f64 {
    let apart = |channel: usize| f64::from(a[channel]) - f64::from(b[channel]);
    apart(0) * apart(0) + apart(1) * apart(1) + apart(2) * apart(2)
}
