//! The GitHub Actions workflow that grades a student's repository at each push.

use crate::lesson::Lesson;
use crate::toolchain::{PINNED_VERSION, digest};

const TEMPLATE: &str = include_str!("workflow.yml");

/// Where the workflow gets what it runs. None of these may hold `${{`, which GitHub would work out.
pub(crate) struct Origin<'a> {
    /// The git repository of warplings.
    pub git: &'a str,
    /// Its commit, if not the newest.
    pub rev: Option<&'a str>,
    /// The course's folder within the student's repository, unless it is the built-in one.
    pub course: Option<&'a str>,
}

pub(crate) fn workflow(origin: &Origin<'_>, lessons: &[Lesson], input_seed: Option<u64>) -> String {
    // A string of JSON is one of YAML.
    let quoted = |text: Option<&str>| serde_json::Value::from(text.unwrap_or_default()).to_string();
    let program = digest([origin.git, origin.rev.unwrap_or_default()].map(str::as_bytes));
    let values = [
        ("GIT", quoted(Some(origin.git))),
        ("REV", quoted(origin.rev)),
        ("COURSE", quoted(origin.course)),
        ("FLAGS", super::flags(lessons, input_seed)),
        ("KEY", format!("{}-nvcc-{PINNED_VERSION}", &program[..16])),
    ];
    let fill = |line: &str| {
        let holes = values.iter().map(|(name, value)| (format!("@{name}@"), value));
        holes
            .into_iter()
            .find(|(hole, _)| line.contains(hole))
            .map_or(line.into(), |(hole, to)| line.replace(&hole, to))
    };
    TEMPLATE.split_inclusive('\n').map(fill).collect()
}
