//! Executable graphs: making them, and updating them from another graph.

use super::{Action, Graph, Graphs, NOT_SUPPORTED, launch, unknown};
use crate::program::cuda::Context;
use crate::program::cuda::calls::{Handler, flags};
use crate::program::cuda::code::{Answer, Code, Failure};
use crate::program::cuda::host::Call;
use crate::program::cuda::queue::Ticket;

const UPDATE_FAILURE: Code = Code(910);
pub const AUTO_FREE: u32 = 1;

pub struct Executable {
    /// Its nodes keep the handles that they had in `source`.
    pub graph: Graph,
    source: u64,
    pub flags: u32,
    /// The end of its latest launch, which the next one waits for.
    pub finished: Option<Ticket>,
}

/// A `cudaGraphExecUpdateResult`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Update {
    Done = 0,
    OtherTopology = 2,
    OtherType = 3,
}

pub fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaGraphInstantiate" | "cudaGraphInstantiateWithFlags" => {
            |context, call| instantiate(context, call, call.words[2])
        }
        "cudaGraphInstantiateWithParams" => |context, call| {
            let [options] = context.read_words(call.words[2])?;
            let made = instantiate(context, call, options);
            context
                .write_word(call.words[2] + 16, 0)
                .and(context.write_int(call.words[2] + 24, made.is_err().into()))
                .and(made)
        },
        "cudaGraphExecDestroy" => |context, call| {
            let gone =
                context.graphs.executables.remove(&call.words[0]).ok_or_else(|| unknown("an executable graph"))?;
            context.graphs.discard_children(&gone.graph);
            Ok(())
        },
        "cudaGraphExecGetFlags" => |context, call| {
            let options = context.graphs.executable(call.words[0])?.flags;
            context.write_word(call.words[1], options.into())
        },
        "cudaGraphUpload" => |context, call| context.graphs.executable(call.words[0]).map(drop),
        "cudaGraphNodeSetEnabled" | "cudaGraphNodeGetEnabled" => enable,
        "cudaGraphExecUpdate" => update,
        "cudaGraphLaunch" => launch::launch,
        "cudaDeviceGraphMemTrim" => |_, _| Ok(()),
        _ => return None,
    })
}

impl Graphs {
    pub(super) fn executable(&mut self, handle: u64) -> Answer<&mut Executable> {
        self.executables.get_mut(&handle).ok_or_else(|| unknown("an executable graph"))
    }

    fn discard_children(&mut self, graph: &Graph) {
        graph.0.iter().for_each(|node| self.discard_child(&node.action));
    }

    /// How `new` differs from `old` in what an update cannot change, and at which of its nodes.
    fn difference(&self, old: &Graph, new: &Graph) -> Option<(Update, u64)> {
        if old.0.len() != new.0.len() {
            return Some((Update::OtherTopology, 0));
        }
        let edges = |graph: &Graph, after: &[u64]| Vec::from_iter(after.iter().map(|&node| graph.position(node).ok()));
        old.0.iter().zip(&new.0).find_map(|(was, now)| match (&was.action, &now.action) {
            _ if edges(old, &was.after) != edges(new, &now.after) => Some((Update::OtherTopology, now.handle)),
            (Action::Child(was), Action::Child(now)) => self.difference(self.graphs.get(was)?, self.graphs.get(now)?),
            (was, action) => (was.node_type() != action.node_type()).then_some((Update::OtherType, now.handle)),
        })
    }
}

fn instantiate(context: &mut Context, call: &Call, options: u64) -> Answer {
    let ([out, source], flags) = (call.args(), flags(options, 0b1111)?);
    let has_twin =
        context.graphs.executables.values().any(|other| other.source == source && other.graph.has_memory_nodes());
    let graph = context.graphs.graph(source)?;
    if has_twin {
        return Err(NOT_SUPPORTED.because("cannot make a second executable of a graph that allocates or frees memory"));
    }
    graph.order()?;
    let (graph, handle) = (context.snapshot(source)?, context.next_handle());
    context.graphs.executables.insert(handle, Executable { graph, source, flags, finished: None });
    context.write_word(out, handle)
}

fn enable(context: &mut Context, call: &Call) -> Answer {
    let [executable, node, value] = call.args();
    let node = context.graphs.executable(executable)?.graph.node(node)?;
    if !node.can_be_disabled() {
        return Err(Code::INVALID_VALUE.because("takes only a node that is a kernel, a copy or a set"));
    }
    if call.name.contains("Set") {
        node.enabled = value as u32 != 0;
        return Ok(());
    }
    let enabled = node.enabled;
    context.write_int(value, enabled.into())
}

/// Programs try an update to learn whether they must instantiate again, so one that fails is no finding.
fn update(context: &mut Context, call: &Call) -> Answer {
    let [executable, source, out] = call.args();
    let (mut old, new) = (context.graphs.executable(executable)?.graph.clone(), context.snapshot(source)?);
    let (result, node) = context.graphs.difference(&old, &new).unwrap_or((Update::Done, 0));
    context.write(out, bytemuck::cast_slice(&[result as u64, node, 0]))?;
    context.graphs.discard_children(if result == Update::Done { &old } else { &new });
    if result != Update::Done {
        return Err(Failure::Quiet(UPDATE_FAILURE));
    }
    for (node, newer) in old.0.iter_mut().zip(new.0) {
        (node.action, node.call) = (newer.action, newer.call);
    }
    context.graphs.executable(executable).map(|executable| executable.graph = old)
}
