//! The kinds of things that a stream can do. Each is a type that implements [`Work`], beside the call that queues it.

use std::ops::Range;

use super::Context;
use super::calls::Parameters;
use super::code::Answer;
use super::host::{Call, Stack};
use super::queue::Ticket;
use crate::finding::Actor;

/// Something that a stream does in its turn. It may be queued many times, as the nodes of a graph are.
pub(crate) trait Work {
    /// Does it. `stack` is that of the call that queued it.
    fn run(&self, context: &mut Context, ticket: Ticket, stack: &Stack) -> Answer;

    /// The bytes that it reads and writes, where they are known before it runs.
    fn uses(&self) -> Vec<Use> {
        Vec::new()
    }

    fn sort(&self) -> Sort {
        Sort::Operation
    }

    /// Whether it is a copy that a GPU makes by itself, while its kernels run. One of ordinary host memory is not.
    fn uses_copy_engine(&self) -> bool {
        false
    }

    /// What a finding calls it, when `call` has queued it.
    fn actor(&self, call: &Call) -> Actor {
        Actor::Call(call.name.clone())
    }

    fn parameters(&self) -> Parameters<'_> {
        Parameters::Hidden
    }
}

/// Bytes of device or pinned memory, and what a piece of work does with them.
#[derive(Clone)]
pub(crate) enum Use {
    Read(Range<u64>),
    Write(Range<u64>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    /// What it uses shows only as it runs.
    Kernel,
    /// A copy, a set or the like.
    Operation,
    /// A function of the program's.
    HostFunction,
    /// It only orders other work, and takes no time.
    Marker,
}

/// Work that only waits.
pub(crate) struct Wait;

impl Work for Wait {
    fn run(&self, _: &mut Context, _: Ticket, _: &Stack) -> Answer {
        Ok(())
    }

    fn sort(&self) -> Sort {
        Sort::Marker
    }
}
