//! Flips `image`, whose `height` rows of `width` bytes start `pitch` apart, from left to right. `mirrored` has no padding.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let (width, pitch) = (problem.count("width")?, problem.count("pitch")?);
    if pitch < width {
        return Err(format!("a `pitch` of {pitch} leaves no room for a `width` of {width}").into());
    }
    let image = problem.input::<u8>("image", problem.count("height")?.saturating_mul(pitch))?;
    let mirrored: Vec<_> = image.chunks(pitch).flat_map(|row| row[..width].iter().rev().copied()).collect();
    Ok(vec![("mirrored", Array::of(&mirrored))])
}
