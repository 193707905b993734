//! A copy of a course for students, from which no solution can be read.
//!
//! It is built up from what a workbook needs, and not by taking things out of a whole copy, so a teacher's notes,
//! chapters and stray files never reach it. Manifests are written anew, which drops their comments.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use toml::{Table, Value, toml};

use super::{Error, Texts, unwritable, write};
use crate::lesson::{Course, FIXED, Form, INDEX, Lesson, STARTER, manifest_path, write_atomically};

const README: &str = include_str!("template/handout.md");

/// A line of the solution with fewer characters than this, spaces apart, turns up anywhere by chance.
const TELLING: usize = 12;

/// What goes in beside the starters, the tasks and the public answers.
pub(crate) struct Handout {
    /// How many of each lesson's hints.
    pub hints: usize,
    /// Whether a serial reference kernel does.
    pub with_reference: bool,
}

/// A line that only the solution has, found in a file for students.
pub(crate) struct Quotation {
    pub file: String,
    pub line: String,
}

impl Handout {
    /// Writes it to a new folder, or over an earlier handout. Says where the teacher's own words quote a solution.
    pub fn write(&self, course: &Course, lessons: &[Lesson], to: &Path) -> Result<Vec<Quotation>, Error> {
        let is_update = Course::open(to).is_ok_and(|old| old.is_handout());
        // Hidden entries are allowed, so that it can go into a fresh clone.
        let mut entries = fs::read_dir(to).into_iter().flatten().flatten();
        if !is_update && entries.any(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
            return Err(Error::Exists { path: to.into(), advice: "name a new or empty folder, or an earlier handout" });
        }
        let (title, names) = (course.title(), lessons.iter().map(Lesson::name).collect::<Vec<_>>());
        let mut index = toml! { version = 1 title = title handout = true lessons = names };
        index.extend(course.has_second_exercises().then(|| ("second_exercises".to_owned(), Value::from(true))));
        // The index goes first, so that a copy which was cut short is known for a handout and can be finished.
        let (mut texts, mut quotations) = (vec![(INDEX.into(), index.to_string())], Vec::new());
        if !to.join("README.md").exists() {
            texts.push(("README.md".into(), README.into()));
        }
        for lesson in lessons {
            let own = self.texts(course, lesson)?;
            quotations.extend(quoted(lesson, &own[..2])?);
            texts.extend(own);
        }
        write(to, &texts)?;
        for path in lessons.iter().flat_map(|lesson| lesson.supporting_files(false)) {
            let file = to.join(path);
            write_atomically(&file, course.required_bytes(path)?).map_err(|error| unwritable(&file, error))?;
        }
        let withheld = lessons.iter().filter_map(Lesson::reference_path).filter(|_| !self.with_reference);
        for file in withheld.flat_map(with_ptx).map(|path| to.join(path)) {
            match fs::remove_file(&file) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(unwritable(&file, error)),
                _ => {}
            }
        }
        Ok(quotations)
    }

    /// A lesson's files, starting with its manifest and its starter.
    fn texts(&self, course: &Course, lesson: &Lesson) -> Result<Texts, Error> {
        let file = manifest_path(lesson.name());
        let whole = course.toml(&file)?.unwrap_or_default();
        let mut texts = vec![(file, self.manifest(lesson, whole)?.to_string())];
        let reference = lesson.reference_path().filter(|_| self.with_reference);
        for path in
            lesson.stage_paths(lesson.stage(STARTER)?)?.into_iter().chain(reference.into_iter().flat_map(with_ptx))
        {
            texts.push((path.clone(), course.required_file(&path)?));
        }
        texts.push((lesson.snapshot_path(), lesson.snapshot_in_the_open()?));
        Ok(texts)
    }

    fn manifest(&self, lesson: &Lesson, mut manifest: Table) -> Result<Table, Error> {
        manifest.remove("explanation");
        // They are about the teacher's cases, of which some may be hidden.
        manifest.remove("ends");
        self.trim_exercise(lesson, &mut manifest);
        if let Some(Value::Table(second)) = manifest.get_mut("write") {
            self.trim_exercise(lesson, second);
        }
        let plan = |name| lesson.stage(name).map(|stage| lesson.plan(stage).without_comments());
        if lesson.form() != Form::Program {
            manifest.insert("plan".into(), plan(FIXED)?.into());
        }
        let (starters_plan, has_own_plan) = (plan(STARTER)?, lesson.form() == Form::Kernels);
        if let Some(Value::Array(stages)) = manifest.get_mut("stage") {
            stages.retain(|stage| stage.get("name").and_then(Value::as_str) == Some(STARTER));
            if let Some(starter) = stages.first_mut().and_then(Value::as_table_mut).filter(|_| has_own_plan) {
                starter.insert("plan".into(), starters_plan.into());
            }
            let budgets = lesson.stage(FIXED)?.budgets;
            stages.push(toml! { name = FIXED about = "Yours to write." verdict = "correct" budgets = budgets }.into());
        }
        Ok(manifest)
    }

    fn trim_exercise(&self, lesson: &Lesson, exercise: &mut Table) {
        if let Some(Value::Array(hints)) = exercise.get_mut("hints") {
            hints.truncate(self.hints);
        }
        remove_hidden_cases(lesson, exercise);
    }
}

/// Takes out the hidden cases, and the budgets that hold only for those.
fn remove_hidden_cases(lesson: &Lesson, manifest: &mut Table) {
    let is_open = |name: &Value| name.as_str().and_then(|name| lesson.case(name).ok()).is_some_and(|case| !case.hidden);
    if let Some(Value::Array(cases)) = manifest.get_mut("case") {
        cases.retain(|case| case.get("name").is_some_and(is_open));
    }
    if let Some(Value::Array(budgets)) = manifest.get_mut("budget") {
        budgets.retain_mut(|budget| match budget.get_mut("cases") {
            Some(Value::Array(names)) if !names.is_empty() => {
                names.retain(is_open);
                !names.is_empty()
            }
            _ => true,
        });
    }
}

fn with_ptx(source: String) -> [String; 2] {
    let ptx = format!("{}ptx", source.trim_end_matches("cu"));
    [source, ptx]
}

/// The first line that each text has of the solution's own code: that which is not also the starter's.
fn quoted(lesson: &Lesson, texts: &[(String, String)]) -> Result<Vec<Quotation>, Error> {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let code = |line: &str| squeeze(line.split("//").next().unwrap_or(line)).trim_end_matches([';', '{']).to_owned();
    let starter: Vec<_> = lesson.source(lesson.stage(STARTER)?)?.lines().map(code).collect();
    let solution = lesson.source(lesson.stage(FIXED)?)?;
    let is_own = |code: &str| code.len() >= TELLING && !starter.iter().any(|line| line.contains(code));
    let find = |(file, text): &(String, String)| {
        let text = squeeze(text);
        let line = solution.lines().find(|line| is_own(&code(line)) && text.contains(&code(line)))?;
        Some(Quotation { file: file.clone(), line: line.trim().into() })
    };
    Ok(texts.iter().filter_map(find).collect())
}
