//! What a program's host code can do wrong by itself.

use super::{Kind, Location, Operation, Severity};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HostFault {
    pub mistake: Mistake,
    /// The line, and then the line that called its function.
    pub places: Vec<Location>,
}

/// Memory is given by its name in the source.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mistake {
    /// The host reads or writes device memory.
    DevicePointer(String),
    /// The host reads or writes managed or pinned memory that was freed at that place.
    UseAfterFree(String, Option<Location>),
    /// The host runs off managed or pinned memory of so many bytes.
    PastTheEnd(String, u64),
    /// A copy of `bytes` runs off a host buffer, which has `room` from where the copy starts.
    BufferOverrun { call: String, operation: Operation, bytes: u64, buffer: Option<String>, room: u64 },
    /// Memory is freed that was freed at that place already.
    SecondFree { call: String, memory: String, first: Option<Location> },
    /// A `cudaMemset` is given a value that is no byte.
    WideValue { call: String, value: i32 },
    /// One call made so many allocations that were never freed.
    Leak { memory: String, allocations: usize, bytes: u64 },
    /// The program ended with this launch still queued.
    NeverWaited,
    /// Races with the work that was queued here may have been missed.
    Unchecked(Unchecked),
}

/// Why part of the order between streams and the host was not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unchecked {
    /// The kernel signals to the host or to another kernel while it runs, or waits for their signal.
    Signals,
    /// The host made too many accesses beside the bytes that the work uses.
    BusyPage,
    /// The work uses registered memory on a page that could not be watched.
    UnwatchedPage,
    /// It is a host function, and other work uses managed or pinned memory meanwhile.
    HostFunction,
    /// So much was queued after the work, with no wait, that what it used was forgotten.
    Forgotten,
}

impl HostFault {
    pub fn kind(&self) -> Kind {
        match self.mistake {
            Mistake::DevicePointer(_) | Mistake::UseAfterFree(..) => Kind::InvalidAddress,
            Mistake::PastTheEnd(..) | Mistake::BufferOverrun { .. } => Kind::OutOfBounds,
            Mistake::SecondFree { .. } | Mistake::WideValue { .. } | Mistake::Leak { .. } | Mistake::NeverWaited => {
                Kind::ApiError
            }
            Mistake::Unchecked(_) => Kind::DataRace,
        }
    }

    pub fn severity(&self) -> Severity {
        match self.mistake {
            Mistake::WideValue { .. } | Mistake::Leak { .. } | Mistake::NeverWaited | Mistake::Unchecked(_) => {
                Severity::Warning
            }
            _ => Severity::Error,
        }
    }
}
