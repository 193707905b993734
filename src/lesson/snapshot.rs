//! The reference's answers for the public inputs, kept in `snapshots/NAME.snap`: an insta snapshot whose body is TOML.
//!
//! A long output of a built-in reference is kept as a digest of its bits. The reference is then run, proved against the
//! digest, and compared element by element, so the snapshot stays small and the comparison loses nothing. A serial
//! kernel's outputs are kept whole, since a course handed to students does not have that kernel.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;

use super::course::{FORMAT_VERSION, parse};
use super::files::{Files, quoted};
use super::manifest::Reference;
use super::problem::manifest_path;
use super::{Array, Case, Digest, Error, Lesson, Number, PUBLIC_SEED, Problem, Venue};

/// The longest output of a built-in reference that is kept whole.
const MAX_WHOLE: usize = 64;

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Snapshot {
    #[serde(default)]
    case: BTreeMap<String, Recorded>,
}

#[derive(Clone, Debug, Deserialize)]
struct Recorded {
    /// A digest of the parameters and the inputs, which shows when the manifest has moved on.
    given: String,
    #[serde(default)]
    draw: u64,
    #[serde(default)]
    values: BTreeMap<String, Vec<Number>>,
    #[serde(default)]
    digest: BTreeMap<String, String>,
}

impl Lesson {
    /// The body that the lesson's snapshot should have, computed afresh from the reference.
    pub fn snapshot_text(&self) -> Result<String, Error> {
        let mut text = format!("version = {FORMAT_VERSION}\n");
        let keep_all = matches!(self.manifest.reference, Reference::Plan(_));
        for case in self.manifest.cases.iter().filter(|case| case.on == Venue::All) {
            let (problem, draw) = self.solve(case, PUBLIC_SEED)?;
            let _ = writeln!(text, "\n[case.{}]\ngiven = \"{}\"", case.name, given(&problem));
            if draw > 0 {
                let _ = writeln!(text, "draw = {draw}");
            }
            for (name, array) in &problem.expected {
                let _ = if keep_all || array.len() <= MAX_WHOLE {
                    writeln!(text, "values.{name} = {}", spell(array))
                } else {
                    writeln!(text, "digest.{name} = \"{}\"", digest(array))
                };
            }
        }
        Ok(text)
    }

    /// Writes the snapshot unless it is already right, and gives its path if it did.
    #[cfg(unix)]
    pub fn refresh_snapshot(&self) -> Result<Option<String>, Error> {
        let Some(text) = self.new_snapshot_text()? else { return Ok(None) };
        let path = self.snapshot_path();
        self.files.write(&path, &format!("---\nsource: {}\n---\n{text}", manifest_path(&self.name)))?;
        Ok(Some(path))
    }

    /// The snapshot's path, unless it holds what the reference gives now.
    pub(crate) fn stale_snapshot(&self) -> Result<Option<String>, Error> {
        Ok(self.new_snapshot_text()?.map(|_| self.snapshot_path()))
    }

    fn new_snapshot_text(&self) -> Result<Option<String>, Error> {
        let (old, text) = (self.files.read(&self.snapshot_path())?, self.snapshot_text()?);
        Ok(old.is_none_or(|old| body(&old).split_whitespace().ne(text.split_whitespace())).then_some(text))
    }

    /// The stored snapshot without the answers of hidden cases.
    pub(crate) fn snapshot_in_the_open(&self) -> Result<String, Error> {
        const CASE: &str = "\n[case.";
        let is_hidden =
            |part: &&str| part.split(']').next().is_some_and(|name| self.case(name).is_ok_and(|case| case.hidden));
        let text = self.files.require(&self.snapshot_path())?;
        Ok(text.split(CASE).filter(|part| !is_hidden(part)).collect::<Vec<_>>().join(CASE))
    }

    /// A case's public inputs, with the snapshot's answers.
    pub(super) fn recall(&self, case: &Case) -> Result<Problem, Error> {
        let stale = || self.snapshot_error(format!("does not match case `{}` of the lesson", case.name));
        let recorded = self.snapshot()?.case.get(&case.name).ok_or_else(stale)?;
        let mut problem = self.pose(case, PUBLIC_SEED, recorded.draw)?;
        if recorded.given != given(&problem) {
            return Err(stale());
        }
        if !recorded.digest.is_empty() {
            problem.expected = self.answer(&problem).map_err(|_| stale())?;
        }
        for buffer in self.manifest.buffers.iter().filter(|buffer| buffer.output) {
            let name = &buffer.name;
            match (recorded.values.get(name), recorded.digest.get(name)) {
                (Some(values), _) if buffer.len.length(&problem.params) == Ok(values.len()) => {
                    problem
                        .expected
                        .insert(name.clone(), Array::from_fn(buffer.element, values.len(), &|at| values[at]));
                }
                (None, Some(kept)) if problem.expected.get(name).is_some_and(|array| digest(array) == *kept) => {}
                _ => return Err(stale()),
            }
        }
        Ok(problem)
    }

    fn snapshot(&self) -> Result<&Snapshot, Error> {
        if let Some(snapshot) = self.snapshot.get() {
            return Ok(snapshot);
        }
        let text = self.files.read(&self.snapshot_path())?.ok_or_else(|| self.snapshot_error("is missing".into()))?;
        let snapshot = parse(body(&text)).map_err(|_| self.snapshot_error("cannot be read".into()))?;
        Ok(self.snapshot.get_or_init(|| snapshot))
    }

    pub(crate) fn snapshot_path(&self) -> String {
        format!("snapshots/{}.snap", self.name)
    }

    fn snapshot_error(&self, problem: String) -> Error {
        let course = match &self.files {
            Files::Folder(root) => format!(" --course {}", quoted(&root.to_string_lossy())),
            Files::Embedded(_) | Files::Memory(_) => String::new(),
        };
        let command = format!("warplings refresh {}{course}", self.name);
        Error::Snapshot { file: self.files.display(&self.snapshot_path()), problem, command }
    }
}

/// What follows insta's header.
fn body(file: &str) -> &str {
    file.split_once("\n---").map_or(file, |(_, body)| body)
}

fn digest(array: &Array) -> String {
    Digest::default().bytes(array.bytes()).to_string()
}

fn given(problem: &Problem) -> String {
    let params = problem.params.iter();
    let digest = params.fold(Digest::default(), |sum, (name, value)| sum.bytes(name.as_bytes()).number(*value as u64));
    problem.inputs.values().fold(digest, |sum, array| sum.bytes(array.bytes())).to_string()
}

fn spell(array: &Array) -> String {
    let numbers: Vec<_> = array.numbers().map(|number| number.to_string()).collect();
    let per_line = if numbers.iter().all(|number| number.len() <= 3) { 20 } else { 8 };
    match &numbers.chunks(per_line).map(|line| line.join(", ")).collect::<Vec<_>>()[..] {
        [line] => format!("[{line}]"),
        lines => format!("[\n  {},\n]", lines.join(",\n  ")),
    }
}
