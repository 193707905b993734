//! `kernels/NAME/harmless.toml`: the mutants that are still right, each with its author's reason.

use serde::Deserialize;

use super::Mutant;
use crate::lesson::{Course, Error};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    mutant: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    line: usize,
    from: String,
    to: String,
    why: String,
}

/// Where a lesson's list is within its course.
pub fn harmless_path(lesson: &str) -> String {
    format!("kernels/{lesson}/harmless.toml")
}

/// For each mutant, why it is harmless, if the lesson says that it is. An entry that fits no mutant is an error.
pub(super) fn reasons(course: &Course, lesson: &str, mutants: &[Mutant]) -> Result<Vec<Option<String>>, Error> {
    let path = harmless_path(lesson);
    let entries = course.toml::<File>(&path)?.map_or(Vec::new(), |file| file.mutant);
    let fits = |entry: &Entry, it: &Mutant| (entry.line, &entry.from, &entry.to) == (it.line, &it.from, &it.to);
    for entry @ Entry { line, from, to, why } in &entries {
        let message = if !mutants.iter().any(|mutant| fits(entry, mutant)) {
            format!("no mutant of line {line} turns `{from}` into `{to}`; correct that entry, or take it out")
        } else if why.trim().is_empty() {
            format!("the `why` of line {line} is empty; say why `{to}` is as right as `{from}`")
        } else {
            continue;
        };
        return Err(course.invalid(&path, message));
    }
    let reason = |mutant| entries.iter().find(|entry| fits(entry, mutant)).map(|entry| entry.why.clone());
    Ok(mutants.iter().map(reason).collect())
}
