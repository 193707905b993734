//! Lessons as data: the manifest, the inputs that it describes, the right answers, and the stages' kernels.

mod array;
mod course;
mod digest;
mod ends;
mod error;
mod exercise;
mod expr;
mod files;
mod form;
mod format;
mod generator;
mod kernel;
mod manifest;
mod plan;
mod points;
mod problem;
mod reference;
#[cfg(unix)]
mod results;
#[cfg(unix)]
mod save;
mod snapshot;
mod submission;
mod tokens;
mod unroll;
mod validate;
mod verdict;

use std::collections::BTreeSet;
use std::sync::OnceLock;

pub(crate) use array::Element;
pub use array::{Array, Number, Scalar, Type};
pub use course::Course;
pub(crate) use course::{INDEX, parse as parse_versioned};
pub(crate) use digest::Digest;
pub use error::Error;
pub(crate) use exercise::{Hint, SECOND, Symptom};
pub use expr::{Expr, Params};
pub(crate) use files::quoted;
pub(crate) use form::{BufferFile, Form};
pub(crate) use format::Format;
pub(crate) use kernel::Caller;
pub use kernel::KernelFile;
/// Its released name.
pub use kernel::KernelFile as Kernel;
pub use manifest::{Budget, Buffer, Case, Counter, Manifest, Picture, PromisedFinding, Stage, Tolerance, Venue};
pub(crate) use manifest::{Limit, Memory, Reading};
pub use plan::Plan;
pub(crate) use points::Points;
pub(crate) use problem::manifest_path;
pub use problem::{Arrays, PUBLIC_SEED, Problem};
#[cfg(unix)]
pub(crate) use save::{draft, write_atomically};
pub(crate) use submission::{Submission, normalised};
pub(crate) use unroll::Unrolled;
pub(crate) use validate::lesson_names;
pub use verdict::Verdict;

use files::Files;
use generator::Generator;

/// The stage that learners start from.
pub const STARTER: &str = "buggy";

/// The stage that is the solution. Exercises run under its plan.
pub const FIXED: &str = "fixed";

/// The source of a reference that is a serial kernel.
const REFERENCE: &str = "reference";

/// The most memory that a case's buffers may take on the simulator.
pub(crate) const MAX_SIMULATED_BYTES: u64 = 64 << 20;

/// A lesson whose manifest has been read and checked. Its other files are read when they are needed.
#[derive(Clone, Debug)]
pub struct Lesson {
    name: String,
    manifest: Manifest,
    files: Files,
    snapshot: OnceLock<snapshot::Snapshot>,
    /// Whether the course is a copy for students, from which the solutions have been taken out.
    handout: bool,
}

impl Lesson {
    fn load(name: &str, files: Files, handout: bool) -> Result<Self, Error> {
        let path = manifest_path(name);
        let text = files.require(&path)?;
        let manifest =
            Manifest::parse(&text).map_err(|message| Error::Invalid { file: files.display(&path), message })?;
        Ok(Self { name: name.into(), manifest, files, snapshot: OnceLock::new(), handout })
    }

    /// The name of its folders.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What its author wrote.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// A case, by its name in any letter case.
    pub fn case(&self, name: &str) -> Result<&Case, Error> {
        find("case", name, &self.manifest.cases, |case| &case.name)
    }

    /// The case to time: the last of those that are sized for the most work.
    pub fn largest_case(&self) -> &Case {
        let cases = &self.manifest.cases;
        cases.iter().max_by_key(|case| case.on).unwrap_or(&cases[0])
    }

    /// A stage, by its name in any letter case. [`STARTER`] and [`FIXED`] are always there.
    pub fn stage(&self, name: &str) -> Result<&Stage, Error> {
        find("stage", name, &self.manifest.stages, |stage| &stage.name)
    }

    /// The stages that can be run: all of them, except in a handout those whose source was taken out.
    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.manifest.stages.iter().filter(|stage| !self.handout || self.source(stage).is_ok())
    }

    /// The launches of a stage.
    pub fn plan<'a>(&'a self, stage: &'a Stage) -> &'a Plan {
        stage.plan.as_ref().unwrap_or(&self.manifest.plan)
    }

    /// The paths of the course's headers and sources for this lesson, and of the data that its cases read.
    pub(crate) fn supporting_files(&self, with_hidden: bool) -> BTreeSet<&str> {
        let cases = self.manifest.cases.iter().filter(|case| with_hidden || !case.hidden);
        let generators = cases.flat_map(|case| {
            self.manifest.buffers.iter().flat_map(|buffer| {
                let own = case.inputs.get(&buffer.name);
                let replaces = own.is_some_and(|own| !matches!(own, Generator::Story { .. }));
                own.into_iter().chain(buffer.input.as_ref().filter(|_| !replaces))
            })
        });
        let data = generators.filter_map(|it| if let Generator::File { path, .. } = it { Some(path) } else { None });
        data.chain(&self.manifest.provided).map(String::as_str).collect()
    }

    /// Names and types the bytes that a device gave back.
    pub(crate) fn outputs(&self, unrolled: &Unrolled, results: &[Vec<u8>]) -> Arrays {
        let typed = |(name, bytes): (&String, &Vec<u8>)| {
            let buffer = self.manifest.buffers.iter().find(|buffer| buffer.name == *name)?;
            Some((name.clone(), Array::from_bytes(buffer.element, bytes)))
        };
        unrolled.outputs.iter().zip(results).filter_map(typed).collect()
    }
}

impl Manifest {
    /// Reads and checks the text of a `lesson.toml`, or says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut manifest: Self = course::parse(text)?;
        manifest.settle_form()?;
        manifest.validate().map(|()| manifest.with_released_fields())
    }
}

/// The item with this name, or an error that offers the nearest name.
fn find<'a, T>(what: &'static str, name: &str, items: &'a [T], name_of: fn(&T) -> &str) -> Result<&'a T, Error> {
    let wanted = name.to_lowercase();
    items.iter().find(|item| name_of(item) == wanted).ok_or_else(|| {
        let names: Vec<_> = items.iter().map(name_of).collect();
        let likeness = names.iter().map(|known| (strsim::jaro_winkler(&wanted, known), known));
        let advice = match likeness.filter(|near| near.0 > 0.7).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, nearest)) => format!("did you mean `{nearest}`?"),
            None => format!("choose from {}", names.join(", ")),
        };
        Error::Unknown { what, name: name.into(), advice }
    })
}
