//! Queues the nodes of a graph.
//!
//! The queue orders work by streams, so each chain of nodes gets a *lane*: a non-blocking stream that the program
//! cannot see. A node goes on in the lane of one of its dependencies if it can, and waits for the others.

use std::rc::Rc;

use super::executable::AUTO_FREE;
use super::memory::Lifetime;
use super::{Action, Graph, Node};
use crate::program::cuda::Context;
use crate::program::cuda::code::Answer;
use crate::program::cuda::host::Call;
use crate::program::cuda::queue::{Stream, Ticket};
use crate::program::cuda::work::Wait;

/// A lane's handle is its executable graph's, and then this many bits of its own. No other stream's is so large.
const LANE_BITS: u32 = 24;

/// The executable graph that a stream is a lane of.
pub fn graph_of_lane(stream: Stream) -> Option<u64> {
    Some(stream.handle >> LANE_BITS).filter(|&graph| graph > u32::MAX.into())
}

struct Lanes {
    executable: u64,
    /// The newest work in each.
    ends: Vec<Ticket>,
}

pub fn launch(context: &mut Context, call: &Call) -> Answer {
    let [handle, stream] = call.args();
    let (stream, executable) = (context.stream(call, stream)?, context.graphs.executable(handle)?);
    let (graph, previous, frees_first) =
        (executable.graph.clone(), executable.finished, executable.flags & AUTO_FREE != 0);
    context.check_allocations(&graph, frees_first)?;
    let start = context.enqueue(call, stream, previous.as_slice(), Rc::new(Wait))?;
    let mut lanes = Lanes { executable: handle, ends: Vec::new() };
    lanes.queue_graph(context, &graph, start)?;
    let finished = context.enqueue(call, stream, &lanes.ends, Rc::new(Wait))?;
    context.graphs.executable(handle).map(|executable| executable.finished = Some(finished))
}

impl Lanes {
    /// Queues a graph after `start`, and gives each node's ticket.
    fn queue_graph(&mut self, context: &mut Context, graph: &Graph, start: Ticket) -> Answer<Vec<Ticket>> {
        let mut tickets = vec![start; graph.0.len()];
        for position in graph.order()? {
            let node = &graph.0[position];
            let before = node.after.iter().map(|&before| graph.position(before).map(|it| tickets[it]));
            let after = if node.after.is_empty() { vec![start] } else { before.collect::<Answer<_>>()? };
            tickets[position] = self.queue_node(context, node, after)?;
        }
        Ok(tickets)
    }

    fn queue_node(&mut self, context: &mut Context, node: &Node, mut after: Vec<Ticket>) -> Answer<Ticket> {
        match node.action {
            Action::AwaitEvent(event) => after.extend(context.event(event)?.recording),
            Action::Child(child) => {
                let child = context.graphs.graph(child)?.clone();
                let start = self.queue_node(context, &Node { action: Action::Empty, ..node.clone() }, after)?;
                after = [self.queue_graph(context, &child, start)?, vec![start]].concat();
            }
            _ => {}
        }
        let lane = self.ends.iter().position(|end| after.contains(end)).unwrap_or(self.ends.len());
        let stream = Stream { handle: self.executable << LANE_BITS | lane as u64, blocking: false };
        let ticket = match &node.action {
            Action::RecordEvent(event) => context.record_event(&node.call, *event, stream, &after)?,
            Action::Work(work, _) if node.enabled => context.enqueue(&node.call, stream, &after, Rc::clone(work))?,
            Action::Allocate(bytes) => {
                context.change_lifetime(&node.call, stream, &after, Lifetime::Begin(bytes.clone()))?
            }
            Action::Free(bytes) => context.change_lifetime(&node.call, stream, &after, Lifetime::End(bytes.clone()))?,
            _ => context.enqueue(&node.call, stream, &after, Rc::new(Wait))?,
        };
        self.ends.resize(self.ends.len().max(lane + 1), ticket);
        self.ends[lane] = ticket;
        Ok(ticket)
    }
}
