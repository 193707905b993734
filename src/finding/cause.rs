//! The things that can go wrong, each with the facts that explain it.

use super::{CopyRace, Element, Finding, HostFault, Kind, Location, Misuse, Race, Severity, StreamRace, Thread};

/// Why a kernel or a program is at fault.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cause {
    Race(Box<Race>),
    StreamRace(Box<StreamRace>),
    Host(Box<HostFault>),
    CopyRace(Box<CopyRace>),
    Stray(Box<Stray>),
    Undefined(Box<Undefined>),
    /// The two threads wait at different barriers.
    BarrierDivergence(Site, Site),
    /// This many threads had left the kernel when the others came to a barrier.
    BarrierSkipped(Site, u32),
    /// A lane makes a warp-level call with this mask, which leaves it out.
    OutsideMask(Site, u32),
    /// The first lane waits for the second, which this mask names and which waits somewhere else.
    NeverArrives(Site, Site, u32),
    /// The thread breaks a rule of one instruction.
    Misuse(Site, Misuse),
    /// The launch ended here.
    Halted(Site, Halted),
    /// The simulator lacks this, which is used at that place.
    Unsupported(String, Option<Location>),
    /// It came to us in words, as a compiler's message does, or has no facts that a later step needs.
    Worded(Box<Finding>),
}

/// A thread at a line.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Site {
    pub thread: Thread,
    /// In the launch's own dimensions: `thread 3 of block (1, 2)`.
    pub name: String,
    /// `None` in library code that was not inlined into the user's.
    pub place: Option<Location>,
}

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Read,
    Write,
    /// An atomic read-modify-write.
    Update,
}

impl Operation {
    pub fn writes(self) -> bool {
        self != Self::Read
    }
}

/// An access that goes where it may not.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stray {
    pub site: Site,
    pub operation: Operation,
    /// `None` if the address is near no array.
    pub element: Option<Element>,
    pub kind: StrayKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StrayKind {
    /// It ran off an array.
    Overrun {
        array: String,
        /// Negative before the start.
        index: i64,
        elements: u64,
        bytes: u64,
        storage: Storage,
    },
    /// The subscript at `position` is outside its dimension, which has `length` elements.
    OutsideRow {
        array: String,
        indices: Vec<i64>,
        position: usize,
        length: i64,
    },
    /// It is near no array of its space.
    Outside(Storage),
    Invalid(Pointer),
    /// The address of an access of so many bytes is `excess` past a multiple of that.
    Misaligned {
        bytes: u32,
        excess: u64,
    },
}

/// Where an array lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Global,
    Shared,
    /// The `extern __shared__` array, whose size the launch sets.
    DynamicShared,
    Local,
}

/// Why a pointer may not be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pointer {
    Null,
    Host,
    Freed,
    ReadOnly,
    /// It points to another thread's local memory, or to that of a call which has returned.
    Local,
    Wild,
}

/// A value that nobody wrote has come to matter.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Undefined {
    pub source: Unset,
    /// Where it entered a thread.
    pub read_at: Option<Location>,
    pub fate: Fate,
}

/// Where an undefined value came from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Unset {
    Memory(Storage, Option<Element>),
    Variable,
    /// A shuffle took it from this lane, which took no part.
    AbsentLane {
        lane: u8,
        /// Whether the kernel takes a mask from `__activemask()`.
        active_mask: bool,
    },
}

/// What became of an undefined value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fate {
    Used(Site, Usage),
    /// It was copied to this element of an output.
    Output(Element),
    /// It is an element of an output, and nothing ever read or wrote it.
    NeverWritten(Element),
}

/// The ways in which a value can matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    Branch,
    Address,
    Atomic,
    Mask,
    Printed,
    Stored,
}

/// Why a launch could not go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Halted {
    /// A loop has come back to the same state, and no other thread can change what it reads.
    EndlessLoop,
    /// The threads that a numbered barrier waits for will never come.
    Barrier,
    OutOfSteps(u64),
    /// With the text of the condition.
    Assertion(String),
    Trap,
    /// A trap in `grid.sync()`, in a launch that is not cooperative.
    NoGridBarrier,
    /// A call through a pointer that is no function, or a `free` of one that `malloc` did not give.
    BadPointer {
        address: u64,
        call: &'static str,
    },
    OutputLimit {
        bytes: usize,
    },
    ThreadMemoryLimit {
        bytes: u64,
    },
    CallDepthLimit {
        depth: u32,
    },
}

impl Cause {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Race(_) | Self::CopyRace(_) | Self::StreamRace(_) => Kind::DataRace,
            Self::Host(fault) => fault.kind(),
            Self::Stray(stray) => match stray.kind {
                StrayKind::Overrun { .. } | StrayKind::OutsideRow { .. } | StrayKind::Outside(_) => Kind::OutOfBounds,
                StrayKind::Invalid(_) => Kind::InvalidAddress,
                StrayKind::Misaligned { .. } => Kind::Misaligned,
            },
            Self::Undefined(undefined) => match undefined.source {
                Unset::Memory(..) | Unset::Variable => Kind::Uninitialized,
                Unset::AbsentLane { .. } => Kind::WarpSync,
            },
            Self::BarrierDivergence(..) | Self::BarrierSkipped(..) => Kind::BarrierDivergence,
            Self::OutsideMask(..) | Self::NeverArrives(..) => Kind::WarpSync,
            Self::Misuse(_, how) => how.kind(),
            Self::Halted(_, why) => match why {
                Halted::EndlessLoop | Halted::Barrier | Halted::OutOfSteps(_) => Kind::Hang,
                Halted::Assertion(_) | Halted::Trap | Halted::NoGridBarrier => Kind::Assert,
                Halted::BadPointer { .. } => Kind::InvalidAddress,
                Halted::OutputLimit { .. } | Halted::ThreadMemoryLimit { .. } | Halted::CallDepthLimit { .. } => {
                    Kind::OverBudget
                }
            },
            Self::Unsupported(..) => Kind::Unsupported,
            Self::Worded(finding) => finding.kind,
        }
    }

    /// Whether it fails a kernel, unless a lesson says otherwise.
    pub fn severity(&self) -> Severity {
        match self {
            Self::Race(race) => race.hazard.severity(),
            Self::Host(fault) => fault.severity(),
            Self::BarrierSkipped(..) => Severity::Warning,
            Self::Worded(finding) => finding.severity,
            _ => Severity::Error,
        }
    }

    /// The threads that it is about, the main one first.
    pub fn sites(&self) -> Vec<&Site> {
        match self {
            Self::Race(race) => vec![&race.later.site, &race.earlier.site],
            Self::CopyRace(race) => vec![&race.site, &race.copy],
            Self::Stray(stray) => vec![&stray.site],
            Self::Undefined(undefined) => match &undefined.fate {
                Fate::Used(site, _) => vec![site],
                Fate::Output(_) | Fate::NeverWritten(_) => Vec::new(),
            },
            Self::BarrierDivergence(site, other) | Self::NeverArrives(site, other, _) => vec![site, other],
            Self::BarrierSkipped(site, _) | Self::OutsideMask(site, _) | Self::Halted(site, _) => vec![site],
            Self::Misuse(site, _) => vec![site],
            Self::StreamRace(_) | Self::Host(_) | Self::Unsupported(..) | Self::Worded(_) => Vec::new(),
        }
    }

    /// The places in the user's source that it is about.
    pub fn places(&self) -> Vec<&Location> {
        let mut places: Vec<_> = self.sites().into_iter().flat_map(|site| &site.place).collect();
        match self {
            Self::Race(race) => places.extend(&race.also),
            Self::StreamRace(race) => places.extend(race.places()),
            Self::Host(fault) => places.extend(&fault.places),
            Self::Undefined(undefined) => places.extend(&undefined.read_at),
            Self::Unsupported(_, place) => places.extend(place),
            Self::Worded(finding) => places.extend(&finding.locations),
            _ => {}
        }
        places
    }
}
