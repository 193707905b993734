//! Observes the simulator and says what is wrong and what it cost.
#![allow(unused_variables)]

mod profile;
mod trace;

pub use profile::{Counters, LineProfile, Profile, Work};
pub use trace::{Action, Event, Touch, Trace, TraceFilter};

use crate::finding::Finding;
use crate::sim::{Address, Gpu, Observer};

/// What to record beside the checks, which are always on.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// Count costs per source line.
    pub profile: bool,
    /// Keep a trace.
    pub trace: Option<TraceFilter>,
}

/// Watches the launches of one run: pass it to [`Gpu::launch`].
pub struct Analysis {}

impl Observer for Analysis {}

impl Analysis {
    /// An analysis that has seen nothing yet.
    pub fn new(recording: Recording) -> Self {
        unimplemented!()
    }
    /// What was found so far, errors first, each once per pair of lines and with its seed.
    pub fn findings(&self) -> Vec<Finding> {
        unimplemented!()
    }
    /// The costs so far, if they were asked for.
    pub fn profile(&self) -> Option<Profile> {
        unimplemented!()
    }
    /// The events so far, if they were asked for.
    pub fn trace(&self) -> Option<&Trace> {
        unimplemented!()
    }
}

/// An `uninitialized` error if a range of global memory holds a value that nobody wrote. It points at the read
/// that the value was copied from, and has no location where the range was simply never written.
pub fn undefined_in(gpu: &Gpu, start: Address, bytes: u64) -> Option<Finding> {
    unimplemented!()
}
