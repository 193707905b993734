//! `voice[n]` plus half of `music[n]`, as `mixed[n]`.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let n = problem.count("n")?;
    let (voice, music) = (problem.input::<f32>("voice", n)?, problem.input::<f32>("music", n)?);
    let mixed: Vec<_> = voice.iter().zip(music).map(|(voice, music)| voice + 0.5 * music).collect();
    Ok(vec![("mixed", Array::of(&mixed))])
}
