//! `video[frames][pixels]`, with frame `f` at `(f + 1) / frames` of its brightness, rounded down, as `faded`.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let (frames, pixels) = (problem.count("frames")?, problem.count("pixels")?);
    let video = problem.input::<u8>("video", frames * pixels)?;
    let dim = |(at, &level): (usize, &u8)| (usize::from(level) * (at / pixels + 1) / frames) as u8;
    let faded: Vec<_> = video.iter().enumerate().map(dim).collect();
    Ok(vec![("faded", Array::of(&faded))])
}
