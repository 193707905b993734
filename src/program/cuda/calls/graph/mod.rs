//! Graphs: work that is kept with its dependencies, to be queued again and again.
//!
//! A node holds the very [`Work`] that its call would queue in a stream. [`capture`] gets that by diverting the calls of
//! a stream, and [`nodes`] by making the call on the program's behalf. A [`launch`] queues each node after its
//! dependencies and nothing else, so nodes with no path between them race as streams do.

mod capture;
mod executable;
mod launch;
mod memory;
mod nodes;
mod parameters;
mod rules;
mod structure;

use std::ops::Range;
use std::rc::Rc;

pub use launch::graph_of_lane;
pub use parameters::Parameters;
pub(super) use rules::guard;
use rustc_hash::FxHashMap;

use super::Handler;
use super::allocate::{Allocation, Space};
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code, Failure};
use crate::program::cuda::host::Call;
use crate::program::cuda::work::Work;
use crate::sim::Label;

const ILLEGAL_STATE: Code = Code(401);
const NOT_SUPPORTED: Code = Code(801);

/// All that the program has made, by handle.
#[derive(Default)]
pub struct Graphs {
    graphs: FxHashMap<u64, Graph>,
    /// The graph that each node is in.
    owners: FxHashMap<u64, u64>,
    executables: FxHashMap<u64, executable::Executable>,
    captures: capture::Captures,
    /// The memory of allocation nodes by its address, and whether the calls so far leave it allocated.
    memory: FxHashMap<u64, bool>,
    /// While a node is being made: the work that its call has queued.
    draft: Option<Vec<Rc<dyn Work>>>,
}

/// Its nodes in the order of their creation, which is that of their handles.
#[derive(Clone, Default)]
struct Graph(Vec<Node>);

#[derive(Clone)]
struct Node {
    handle: u64,
    /// The node that it is a clone of.
    original: u64,
    after: Vec<u64>,
    action: Action,
    /// The call that made it, to which findings point.
    call: Rc<Call>,
    enabled: bool,
}

#[derive(Clone)]
enum Action {
    /// With the function, if it is a kernel.
    Work(Rc<dyn Work>, u64),
    Child(u64),
    Empty,
    AwaitEvent(u64),
    RecordEvent(u64),
    Allocate(Range<u64>),
    Free(Range<u64>),
}

/// A `cudaGraphNodeType`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Kernel,
    Copy,
    Set,
    Host,
    Child,
    Empty,
    AwaitEvent,
    RecordEvent,
    Allocate = 10,
    Free,
}

impl Action {
    fn node_type(&self) -> Type {
        match self {
            Self::Work(work, _) => match work.parameters() {
                Parameters::Kernel { .. } | Parameters::Hidden => Type::Kernel,
                Parameters::Copy { .. } => Type::Copy,
                Parameters::Set { .. } => Type::Set,
                Parameters::Host { .. } => Type::Host,
            },
            Self::Child(_) => Type::Child,
            Self::Empty => Type::Empty,
            Self::AwaitEvent(_) => Type::AwaitEvent,
            Self::RecordEvent(_) => Type::RecordEvent,
            Self::Allocate(_) => Type::Allocate,
            Self::Free(_) => Type::Free,
        }
    }
}

impl Graph {
    fn position(&self, node: u64) -> Answer<usize> {
        let found = self.0.binary_search_by_key(&node, |node| node.handle);
        found.map_err(|_| Code::INVALID_VALUE.because("is given a node that is not in this graph"))
    }

    fn node(&mut self, node: u64) -> Answer<&mut Node> {
        self.position(node).map(|position| &mut self.0[position])
    }

    fn has_memory_nodes(&self) -> bool {
        self.0.iter().any(|node| matches!(node.action, Action::Allocate(_) | Action::Free(_)))
    }

    /// The positions of its nodes, each after those that it depends on.
    fn order(&self) -> Answer<Vec<usize>> {
        let mut waits: Vec<_> = self.0.iter().map(|node| node.after.len()).collect();
        let mut dependents = vec![Vec::new(); waits.len()];
        for (position, node) in self.0.iter().enumerate() {
            node.after.iter().try_for_each(|&before| self.position(before).map(|it| dependents[it].push(position)))?;
        }
        let (mut order, mut next): (Vec<_>, _) = ((0..waits.len()).filter(|&node| waits[node] == 0).collect(), 0);
        while let Some(&done) = order.get(next) {
            for &dependent in &dependents[done] {
                waits[dependent] -= 1;
                order.extend((waits[dependent] == 0).then_some(dependent));
            }
            next += 1;
        }
        if order.len() < waits.len() {
            return Err(Code::INVALID_VALUE.because("is given a graph whose edges form a cycle"));
        }
        Ok(order)
    }
}

pub fn family(name: &str) -> Option<Handler> {
    [capture::family, structure::family, executable::family, parameters::family, nodes::family]
        .iter()
        .find_map(|family| family(name))
}

fn unknown(what: &str) -> Failure {
    Code::INVALID_VALUE.because(format!("is given {what} that was never created, or has been destroyed"))
}

impl Graphs {
    fn graph(&mut self, handle: u64) -> Answer<&mut Graph> {
        self.graphs.get_mut(&handle).ok_or_else(|| unknown("a graph"))
    }

    fn owner(&self, node: u64) -> Answer<u64> {
        self.owners.get(&node).copied().ok_or_else(|| unknown("a node"))
    }

    fn node(&mut self, handle: u64) -> Answer<&mut Node> {
        self.graph(self.owner(handle)?)?.node(handle)
    }

    /// Forgets the nodes of a graph that has been taken out, and its children.
    fn discard(&mut self, graph: Graph) {
        for node in graph.0 {
            self.owners.remove(&node.handle);
            self.discard_child(&node.action);
        }
    }

    fn discard_child(&mut self, action: &Action) {
        if let Action::Child(child) = action
            && let Some(child) = self.graphs.remove(child)
        {
            self.discard(child);
        }
    }
}

impl Context {
    fn new_graph(&mut self, graph: Graph) -> u64 {
        let handle = self.next_handle();
        self.graphs.owners.extend(graph.0.iter().map(|node| (node.handle, handle)));
        self.graphs.graphs.insert(handle, graph);
        handle
    }

    fn add_node(&mut self, call: &Call, graph: u64, after: Vec<u64>, action: Action) -> Answer<u64> {
        let (handle, nodes) = (self.next_handle(), self.graphs.graph(graph)?);
        for (index, before) in after.iter().enumerate() {
            nodes.position(*before)?;
            if after[..index].contains(before) {
                return Err(Code::INVALID_VALUE.because("is given the same dependency twice"));
            }
        }
        nodes.0.push(Node { handle, original: 0, after, action, call: Rc::new(call.clone()), enabled: true });
        self.graphs.owners.insert(handle, graph);
        Ok(handle)
    }

    /// A graph's nodes under their own handles, with children that belong to the copy.
    fn snapshot(&mut self, graph: u64) -> Answer<Graph> {
        let mut copy = self.graphs.graph(graph)?.clone();
        for node in &mut copy.0 {
            if let Action::Child(child) = &mut node.action {
                *child = self.clone_graph(*child)?;
            }
        }
        Ok(copy)
    }

    fn clone_graph(&mut self, graph: u64) -> Answer<u64> {
        if self.graphs.graph(graph)?.has_memory_nodes() {
            return Err(NOT_SUPPORTED.because("cannot copy a graph that allocates or frees memory"));
        }
        let mut copy = self.snapshot(graph)?;
        let handles: FxHashMap<_, _> = copy.0.iter().map(|node| (node.handle, self.next_handle())).collect();
        for node in &mut copy.0 {
            (node.original, node.handle) = (node.handle, handles[&node.handle]);
            node.after.iter_mut().for_each(|before| *before = handles[before]);
        }
        Ok(self.new_graph(copy))
    }

    fn read_handles(&self, address: u64, count: u64) -> Answer<Vec<u64>> {
        (0..count).map(|index| self.read_words(address.saturating_add(8 * index)).map(|[handle]| handle)).collect()
    }

    /// A call's arguments as they are since CUDA 13, which put the edges' data at `position`.
    fn with_edge_data<const N: usize>(&self, call: &Call, position: usize) -> [u64; N] {
        std::array::from_fn(|index| match index {
            _ if self.version >= 13_000 || index < position => call.words[index],
            _ if index == position => 0,
            _ => call.words[index - 1],
        })
    }

    /// Memory of the host's that holds a result for as long as the program runs.
    fn lend(&mut self, call: &Call, bytes: u64) -> Answer<u64> {
        let label = Label { name: "graph_parameters".into(), element_bytes: None };
        let address = self.reserve(call, bytes, &label)?;
        let space = Space::Pinned(0);
        self.adopt(call, address, Allocation { bytes, space, label, made_at: None }).map(|()| address)
    }
}
