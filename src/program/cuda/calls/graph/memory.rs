//! Memory that a graph allocates. It has one address for good, and is there only from its allocation to its free.

use std::ops::Range;
use std::rc::Rc;

use super::{Action, Graph};
use crate::finding::Actor;
use crate::program::cuda::Context;
use crate::program::cuda::calls::allocate::{Allocation, Space};
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::{Call, Stack};
use crate::program::cuda::queue::{Stream, Ticket};
use crate::program::cuda::work::{Use, Work};
use crate::sim::{Address, Label};

pub enum Lifetime {
    Begin(Range<u64>),
    End(Range<u64>),
}

impl Work for Lifetime {
    fn run(&self, context: &mut Context, _: Ticket, stack: &Stack) -> Answer {
        let (Self::Begin(bytes) | Self::End(bytes)) = self;
        let _ = context.gpu.memory.free(Address(bytes.start));
        match self {
            Self::Begin(_) => context.gpu.memory.revive(Address(bytes.start)),
            Self::End(_) => drop(context.freed.insert(bytes.start, stack.clone())),
        }
        Ok(())
    }

    fn uses(&self) -> Vec<Use> {
        let (Self::Begin(bytes) | Self::End(bytes)) = self;
        vec![Use::Write(bytes.clone())]
    }

    fn actor(&self, _: &Call) -> Actor {
        if matches!(self, Self::Begin(_)) { Actor::Allocation } else { Actor::Free }
    }
}

impl Context {
    /// Chooses the address of a new allocation node, and stores it at `out`.
    pub(super) fn allocation_node(&mut self, call: &Call, out: u64, bytes: u64) -> Answer<Action> {
        let label = Label { name: self.plain_name(call), element_bytes: None };
        let address = self.reserve(call, bytes.max(1), &label)?;
        self.adopt(call, address, Allocation { bytes: bytes.max(1), space: Space::Device, label, made_at: None })?;
        self.graphs.memory.insert(address, false);
        self.write_word(out, address)?;
        self.seek_name(call, address);
        self.graph_memory(address).map(Action::Allocate)
    }

    pub(super) fn graph_memory(&self, address: u64) -> Answer<Range<u64>> {
        match self.allocations.get(&address).filter(|_| self.graphs.memory.contains_key(&address)) {
            Some(allocation) => Ok(address..address + allocation.bytes),
            None => {
                Err(Code::INVALID_VALUE
                    .because(format!("is given {}, which no graph allocated", self.describe(address))))
            }
        }
    }

    /// Checks that a launch would not allocate what is still allocated, unless it frees that first.
    pub(super) fn check_allocations(&self, graph: &Graph, frees_first: bool) -> Answer {
        for node in graph.0.iter().filter(|_| !frees_first) {
            if let Action::Allocate(bytes) = &node.action
                && self.graphs.memory[&bytes.start]
            {
                let why = format!("would allocate `{}` again, and it has not been freed", self.name_at(bytes.start));
                let help = "free it between launches, or instantiate with `cudaGraphInstantiateFlagAutoFreeOnLaunch`";
                return Err(Code::INVALID_VALUE.because(why).help(help));
            }
        }
        Ok(())
    }

    pub(super) fn change_lifetime(
        &mut self,
        call: &Call,
        stream: Stream,
        after: &[Ticket],
        change: Lifetime,
    ) -> Answer<Ticket> {
        let (Lifetime::Begin(bytes) | Lifetime::End(bytes)) = &change;
        let begins = matches!(change, Lifetime::Begin(_));
        if self.graphs.memory.insert(bytes.start, begins) == Some(false) && !begins {
            return Err(Code::INVALID_VALUE
                .because(format!("frees `{}`, which is not allocated now", self.name_at(bytes.start))));
        }
        self.enqueue(call, stream, after, Rc::new(change))
    }

    /// `cudaFree` or `cudaFreeAsync` of a graph's memory.
    pub(super) fn free_graph_memory(&mut self, call: &Call) -> Answer {
        let (end, waits) = (Lifetime::End(self.graph_memory(call.words[0])?), call.name == "cudaFree");
        if !waits {
            return self.change_lifetime(call, self.stream(call, call.words[1])?, &[], end).map(drop);
        }
        let ticket = self.change_lifetime(call, self.stream(call, 0)?, &self.queue.ends(), end)?;
        self.wait_for(&[ticket])
    }
}
