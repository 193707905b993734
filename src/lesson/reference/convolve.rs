//! `image[height][width]` under the 5 by 5 `weights`, centred on each pixel, as `filtered`. Beyond its edges it is 0.

use super::{Answer, Array, Problem};

const RADIUS: usize = 2;
const SIDE: usize = 2 * RADIUS + 1;

pub(super) fn answer(problem: &Problem) -> Answer {
    let (width, height) = (problem.count("width")?, problem.count("height")?);
    let image = problem.input::<f32>("image", width.saturating_mul(height))?;
    let weights = problem.input::<f32>("weights", SIDE * SIDE)?;
    let filter = |at: usize| {
        let mut sum = 0.0;
        for (index, weight) in weights.iter().enumerate() {
            let row = (at / width + index / SIDE).wrapping_sub(RADIUS);
            let col = (at % width + index % SIDE).wrapping_sub(RADIUS);
            if row < height && col < width {
                sum += weight * image[row * width + col];
            }
        }
        sum
    };
    let filtered: Vec<f32> = (0..image.len()).map(filter).collect();
    Ok(vec![("filtered", Array::of(&filtered))])
}
