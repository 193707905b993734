//! What can be wrong with a kernel or a program, as plain data.
//!
//! Inside the crate a fault is a `Diagnosis`: a typed cause that code can match on. A [`Finding`] is a diagnosis put
//! into words, for the terminal, a page or JSON. Nothing reads those words again.

mod cause;
mod diagnosis;
mod host;
mod misuse;
mod race;
mod stream;
mod words;

use std::fmt;

pub(crate) use cause::{
    Cause, Fate, Halted, Operation, Pointer, Site, Storage, Stray, StrayKind, Undefined, Unset, Usage,
};
pub(crate) use diagnosis::{Diagnoses, Diagnosis};
pub(crate) use host::{HostFault, Mistake, Unchecked};
pub(crate) use misuse::{CopyRace, Misuse};
pub(crate) use race::{Access, Distance, Hazard, Race, Strength};
use serde::{Deserialize, Serialize};
pub(crate) use stream::{Accessor, Actor, StreamName, StreamRace};

/// The kinds of fault. Their kebab-case names are part of the JSON contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Two threads touch the same bytes, one writes, and nothing orders them.
    DataRace,
    /// An access runs off the end of an allocation, a shared array or a local frame.
    OutOfBounds,
    /// The pointer is null, a host pointer, or freed.
    InvalidAddress,
    /// An access is not aligned to its size.
    Misaligned,
    /// A value that nobody wrote matters.
    Uninitialized,
    /// The threads of a block do not all reach the same barrier.
    BarrierDivergence,
    /// A warp-level call whose mask does not match the lanes that make it.
    WarpSync,
    /// Nothing can make progress, or the budget of steps ran out.
    Hang,
    /// A launch or a runtime call is invalid.
    ApiError,
    /// A device assertion or trap fired.
    Assert,
    /// A lesson's kernel changed a buffer that it was only meant to read.
    DamagedInput,
    /// The source does not compile.
    CompileError,
    /// A counter is over its budget.
    OverBudget,
    /// The simulator cannot run this, so there is no verdict.
    Unsupported,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Whether a finding fails the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// Worth knowing, and no reason to fail.
    Warning,
    /// The kernel is at fault.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A place in the user's source, and what happened there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The file, as the PTX names it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1; 0 where unknown.
    pub column: u32,
    /// The words that stand beside the carets.
    pub label: String,
}

impl Location {
    pub(crate) fn same_line(&self, other: &Self) -> bool {
        self.line == other.line && self.file == other.file
    }
}

/// A thread of a launch, by linear indices (x varies fastest).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Thread {
    /// The block within the grid.
    pub block: u32,
    /// The thread within the block.
    pub thread: u32,
}

/// The memory at which a finding was first seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Element {
    /// As the source would spell it: `bins[3]`.
    pub name: String,
    /// Its generic address in the simulator, which is the same under every seed.
    pub address: u64,
}

impl Element {
    /// `tile[1][17]`.
    pub(crate) fn subscripted(array: &str, indices: &[i64]) -> String {
        indices.iter().fold(array.to_owned(), |name, index| format!("{name}[{index}]"))
    }
}

/// One fault, however many times it happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// What sort of fault this is.
    pub kind: Kind,
    /// Whether it fails the kernel.
    pub severity: Severity,
    /// The headline.
    pub message: String,
    /// The lines involved, the main one first.
    pub locations: Vec<Location>,
    /// Facts that explain it.
    #[serde(default)]
    pub notes: Vec<String>,
    /// What to try.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// How often it happened in the run that first showed it.
    pub count: u64,
    /// The seed that replays it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// Which launch of that run first showed it, counted from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch: Option<u32>,
    /// The threads of its first occurrence.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub threads: Vec<Thread>,
    /// The memory of its first occurrence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub element: Option<Element>,
}

impl Finding {
    /// An error that happened once, with no place yet.
    pub fn error(kind: Kind, message: impl Into<String>) -> Self {
        Self {
            kind,
            severity: Severity::Error,
            message: message.into(),
            locations: Vec::new(),
            notes: Vec::new(),
            help: None,
            count: 1,
            seed: None,
            launch: None,
            threads: Vec::new(),
            element: None,
        }
    }

    /// A warning that happened once, with no place yet.
    pub fn warning(kind: Kind, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(kind, message) }
    }

    /// Adds a place.
    #[must_use]
    pub fn at(mut self, location: Location) -> Self {
        self.locations.push(location);
        self
    }

    /// Adds a fact.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Says what to try.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Whether this fails the kernel.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether both are the same kind of fault on the same lines, in either order.
    pub fn same_fault(&self, other: &Self) -> bool {
        let within =
            |some: &Self, all: &Self| some.locations.iter().all(|a| all.locations.iter().any(|b| a.same_line(b)));
        self.kind == other.kind
            && within(self, other)
            && within(other, self)
            && (!self.locations.is_empty() || self.message == other.message)
    }
}

/// Adds `new` to `findings` unless that fault is there already. An error replaces a warning.
pub fn merge(findings: &mut Vec<Finding>, new: Finding) {
    match findings.iter_mut().find(|known| known.same_fault(&new)) {
        Some(known) if new.severity > known.severity => *known = new,
        Some(_) => {}
        None => findings.push(new),
    }
}
