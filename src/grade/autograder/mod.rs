//! Writes what a platform needs to run `grade` on each submission as it comes in.

pub(crate) mod github;
pub(crate) mod gradescope;

use crate::lesson::Lesson;

/// The flags of `grade` that both scripts pass. Lessons' names hold nothing that a shell would read.
fn flags(lessons: &[Lesson], input_seed: Option<u64>) -> String {
    let names: Vec<_> = lessons.iter().map(Lesson::name).collect();
    let seed = input_seed.map(|seed| format!(" --input-seed {seed}")).unwrap_or_default();
    format!("--lesson {}{seed}", names.join(" "))
}
