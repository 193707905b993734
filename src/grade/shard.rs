//! Splits a class among machines, and puts their grades together again.

use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::grades::{Mark, SCHEMA, Student};
use super::{Error, Grades, Overrides};

/// Part `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    const WHOLE: Self = Self { index: 1, count: 1 };

    /// Whether the student at this place in the sorted class is in it.
    pub(super) fn holds(self, place: usize) -> bool {
        place % self.count + 1 == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.trim().parse(), count.trim().parse()) {
            (Ok(index), Ok(count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err("write I/N with I from 1 to N, such as 2/8"),
        }
    }
}

/// The grades that one run would have given, from the JSON of each of its shards. A whole run's JSON is its one part.
pub(crate) fn merge(files: &[PathBuf]) -> Result<Grades, Error> {
    let mut parts = files.iter().map(|file| Ok((file.display(), read(file)?))).collect::<Result<Vec<_>, Error>>()?;
    let shard = |part: &Grades| part.shard.unwrap_or(Shard::WHOLE);
    parts.sort_by_key(|(_, part)| shard(part).index);
    let Some((first_file, first)) = parts.first() else { return Err(Error::Parts("name at least one".into())) };
    for (file, part) in &parts {
        let (ours, theirs) = (&first.basis, &part.basis);
        let differences = [
            ("versions of warplings", ours.warplings != theirs.warplings),
            ("compilers", ours.compiler != theirs.compiler),
            ("input seeds", (ours.input_seed, ours.per_student) != (theirs.input_seed, theirs.per_student)),
            ("lessons", ours.lessons != theirs.lessons),
            ("submissions", ours.submissions != theirs.submissions),
            ("numbers of shards", shard(first).count != shard(part).count),
        ];
        if let Some((what, _)) = differences.iter().find(|(_, differs)| *differs) {
            return Err(Error::Parts(format!("{first_file} and {file} come from different {what}; grade one again")));
        }
    }
    if let Some(pair) = parts.windows(2).find(|pair| shard(&pair[0].1) == shard(&pair[1].1)) {
        return Err(Error::Parts(format!("{} and {} are the same shard; leave one out", pair[0].0, pair[1].0)));
    }
    let count = shard(first).count;
    if let Some(index) = (1..=count).find(|&index| parts.iter().all(|(_, part)| shard(part).index != index)) {
        return Err(Error::Parts(format!("one is missing; add the JSON of --shard {index}/{count}")));
    }
    let mut whole = Grades { shard: None, students: Vec::new(), ..first.clone() };
    whole.students = parts.into_iter().flat_map(|(_, part)| part.students).collect();
    whole.students.sort_by_cached_key(|student| student.who.order());
    Ok(whole)
}

fn read(file: &Path) -> Result<Grades, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        schema: u32,
    }
    let bytes = fs::read(file).map_err(Error::unreadable(file))?;
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    let foreign = |why: String| Error::refused(file, format!("is not what `grade --format json` writes ({why})"));
    let Versioned { schema } = serde_json::from_str(text).map_err(|error| foreign(error.to_string()))?;
    if schema != SCHEMA {
        return Err(Error::refused(
            file,
            format!("has schema {schema}, and this warplings reads {SCHEMA}; upgrade it"),
        ));
    }
    let grades: Grades = serde_json::from_str(text).map_err(|error| foreign(error.to_string()))?;
    if grades.students.iter().any(|student| student.marks.len() != grades.basis.lessons.len()) {
        return Err(foreign("a student has not one mark for each lesson".into()));
    }
    let adds_up = |student: &&Student| {
        student.marks.iter().all(Mark::adds_up) && student.score == student.marks.iter().map(|mark| mark.score).sum()
    };
    if let Some(student) = grades.students.iter().find(|student| !adds_up(student)) {
        let (who, overrides) = (student.who.label(), Overrides::USUAL);
        let why = format!(
            "was edited: the score of {who} is not the sum of its parts; undo that, and change marks in {overrides}"
        );
        return Err(Error::refused(file, why));
    }
    Ok(grades)
}
