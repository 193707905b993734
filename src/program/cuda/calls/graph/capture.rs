//! Stream capture: the work of some streams becomes nodes, and their events become edges.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::rules::{IMPLICIT, INVALIDATED, UNSUPPORTED};
use super::{Action, Graph, ILLEGAL_STATE};
use crate::program::cuda::Context;
use crate::program::cuda::calls::{Handler, flags, int};
use crate::program::cuda::code::{Answer, Code, Failure};
use crate::program::cuda::host::Call;
use crate::program::cuda::queue::Stream;
use crate::program::cuda::work::Work;

const UNMATCHED: Code = Code(903);
const UNJOINED: Code = Code(904);
const WRONG_THREAD: Code = Code(908);

/// A `cudaStreamCaptureMode`: which threads may not make the calls that are unsafe during a capture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Global,
    ThreadLocal,
    Relaxed,
}

#[derive(Default)]
pub struct Captures {
    /// By the graph that each is making.
    pub active: FxHashMap<u64, Capture>,
    /// The streams that are being captured, and the events that were last recorded in one.
    pub streams: FxHashMap<Stream, Frontier>,
    pub events: FxHashMap<u64, Frontier>,
    pub thread_modes: FxHashMap<u64, Mode>,
}

pub struct Capture {
    origin: Stream,
    pub thread: u64,
    pub mode: Mode,
    pub invalidated: bool,
    /// How many nodes the graph had before, if it is the program's own.
    given: Option<usize>,
}

/// The nodes that whatever comes next depends on.
#[derive(Clone)]
pub struct Frontier {
    pub graph: u64,
    pub nodes: Vec<u64>,
}

impl Frontier {
    pub fn add(&mut self, nodes: &[u64]) {
        self.nodes.retain(|node| !nodes.contains(node));
        self.nodes.extend(nodes);
    }
}

pub fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaStreamBeginCapture" | "cudaStreamBeginCaptureToGraph" => begin,
        "cudaStreamEndCapture" => end,
        "cudaStreamIsCapturing" | "cudaStreamGetCaptureInfo" => describe,
        "cudaStreamUpdateCaptureDependencies" => set_frontier,
        "cudaThreadExchangeStreamCaptureMode" => |context, call| {
            let new = mode(context.read(call.words[0], 4)?[0].into())?;
            let old = context.graphs.captures.thread_modes.insert(call.thread, new);
            context.write_int(call.words[0], old.unwrap_or(Mode::Global) as i32)
        },
        _ => return None,
    })
}

fn mode(word: u64) -> Answer<Mode> {
    let found = [Mode::Global, Mode::ThreadLocal, Mode::Relaxed].get(word as u32 as usize).copied();
    found.ok_or_else(|| Code::INVALID_VALUE.because(format!("is given {}, which is no capture mode", int(word))))
}

fn begin(context: &mut Context, call: &Call) -> Answer {
    let (origin, has_graph) = (context.stream(call, call.words[0])?, call.name.ends_with("ToGraph"));
    let [_, graph, dependencies, _, count, word] = if has_graph { call.args() } else { [0, 0, 0, 0, 0, call.words[1]] };
    let (mode, nodes) = (mode(word)?, context.read_handles(dependencies, count)?);
    if origin == Stream::DEFAULT {
        return Err(UNSUPPORTED
            .because("cannot capture the default stream")
            .help("create a stream, and queue the work in that"));
    }
    if context.is_captured(origin) {
        return Err(ILLEGAL_STATE.because("is given a stream that is being captured already"));
    }
    let given = has_graph.then(|| context.graphs.graph(graph).map(|graph| graph.0.len())).transpose()?;
    let graph = if has_graph { graph } else { context.new_graph(Graph::default()) };
    let captures = &mut context.graphs.captures;
    captures.active.insert(graph, Capture { origin, thread: call.thread, mode, invalidated: false, given });
    captures.streams.insert(origin, Frontier { graph, nodes });
    Ok(())
}

fn not_captured() -> Failure {
    ILLEGAL_STATE.because("is given a stream that is not being captured")
}

fn end(context: &mut Context, call: &Call) -> Answer {
    let ([_, out], stream) = (call.args(), context.stream(call, call.words[0])?);
    let give = |context: &mut Context, graph| if out == 0 { Ok(()) } else { context.write_word(out, graph) };
    give(context, 0)?;
    let captures = &mut context.graphs.captures;
    let Frontier { graph, nodes } = captures.streams.get(&stream).cloned().ok_or_else(not_captured)?;
    let Some(capture) = captures.active.remove(&graph) else { return Err(not_captured()) };
    if capture.origin != stream {
        captures.active.insert(graph, Capture { invalidated: true, ..capture });
        return Err(UNMATCHED.because("is given another stream than the one in which the capture began"));
    }
    let branches: Vec<_> =
        captures.streams.extract_if(|_, it| it.graph == graph).flat_map(|(_, it)| it.nodes).collect();
    let is_new = |position: &usize| *position >= capture.given.unwrap_or(0);
    let made = context.graphs.graph(graph)?;
    let joined = made.ancestors(nodes)?;
    let failure = if capture.mode != Mode::Relaxed && capture.thread != call.thread {
        WRONG_THREAD.because("is called by another thread than the one that began the capture")
    } else if capture.invalidated {
        Failure::Quiet(INVALIDATED)
    } else if branches.iter().flat_map(|&node| made.position(node)).filter(is_new).any(|position| !joined[position]) {
        let help = "record an event at the end of each other stream, and make the first stream wait for it";
        UNJOINED.because("finds work in another stream that the first has not waited for").help(help)
    } else {
        return give(context, graph);
    };
    if capture.given.is_none()
        && let Some(unfinished) = context.graphs.graphs.remove(&graph)
    {
        context.graphs.discard(unfinished);
    }
    Err(failure)
}

impl Graph {
    /// For each position, whether its node is one of `nodes` or comes before one.
    fn ancestors(&self, mut nodes: Vec<u64>) -> Answer<Vec<bool>> {
        let mut found = vec![false; self.0.len()];
        while let Some(position) = nodes.pop().map(|node| self.position(node)).transpose()? {
            if !std::mem::replace(&mut found[position], true) {
                nodes.extend(&self.0[position].after);
            }
        }
        Ok(found)
    }
}

fn describe(context: &mut Context, call: &Call) -> Answer {
    let [stream, status, id, graph_out, nodes_out, data_out, count] = context.with_edge_data(call, 5);
    let (stream, captures) = (context.stream(call, stream)?, &context.graphs.captures);
    if stream == Stream::DEFAULT && captures.streams.keys().any(|captured| captured.blocking) {
        return Err(Failure::Quiet(IMPLICIT));
    }
    let Some(Frontier { graph, nodes }) = captures.streams.get(&stream).cloned() else {
        return context.write_int(status, 0);
    };
    context.write_int(status, 1 + i32::from(captures.active[&graph].invalidated))?;
    if call.name.ends_with("Capturing") {
        return Ok(());
    }
    // The list of nodes, and then as many zeros for the edges' data.
    let bytes = 8 * nodes.len() as u64;
    let list = if nodes_out == 0 || bytes == 0 { 0 } else { context.lend(call, 2 * bytes)? };
    if list != 0 {
        context.write(list, bytemuck::cast_slice(&nodes))?;
    }
    let results = [(id, graph), (graph_out, graph), (nodes_out, list), (data_out, list + bytes), (count, bytes / 8)];
    results.into_iter().filter(|(out, _)| *out != 0).try_for_each(|(out, value)| context.write_word(out, value))
}

fn set_frontier(context: &mut Context, call: &Call) -> Answer {
    let [stream, dependencies, _, count, replace] = context.with_edge_data(call, 2);
    let (stream, nodes, replace) =
        (context.stream(call, stream)?, context.read_handles(dependencies, count)?, flags(replace, 1)?);
    let frontier = context.graphs.captures.streams.get_mut(&stream).ok_or_else(not_captured)?;
    frontier.nodes.retain(|_| replace == 0);
    frontier.add(&nodes);
    Ok(())
}

impl Context {
    /// Whether work for this stream is kept as a node, and not queued.
    pub fn is_captured(&self, stream: Stream) -> bool {
        self.graphs.draft.is_some() || self.graphs.captures.streams.contains_key(&stream)
    }

    /// Takes work that is about to be queued if it is to be a node, and says whether it did.
    pub fn divert(&mut self, call: &Call, stream: Stream, work: &Rc<dyn Work>) -> Answer<bool> {
        if let Some(draft) = &mut self.graphs.draft {
            draft.push(Rc::clone(work));
            return Ok(true);
        }
        self.check_default_stream(stream)?;
        if !self.is_captured(stream) {
            return Ok(false);
        }
        let is_copy = ["cudaMem", "cublasSet", "cublasGet"].iter().any(|family| call.name.starts_with(family));
        if (is_copy && !call.name.ends_with("Async"))
            || ["cudaStreamAddCallback", "cudaGraphLaunch"].contains(&call.name.as_str())
        {
            return Err(self.spoil(stream, UNSUPPORTED.because("cannot be captured")));
        }
        self.capture(call, stream, Action::Work(Rc::clone(work), call.words[0])).map(|()| true)
    }

    /// Adds a node at the end of a stream that is being captured.
    pub(super) fn capture(&mut self, call: &Call, stream: Stream, action: Action) -> Answer {
        let Frontier { graph, nodes } = self.frontier(stream)?.clone();
        let node = self.add_node(call, graph, nodes, action)?;
        self.frontier(stream).map(|frontier| frontier.nodes = vec![node])
    }

    pub(super) fn frontier(&mut self, stream: Stream) -> Answer<&mut Frontier> {
        let Captures { active, streams, .. } = &mut self.graphs.captures;
        let frontier = streams.get_mut(&stream).ok_or_else(not_captured)?;
        if active[&frontier.graph].invalidated { Err(Failure::Quiet(INVALIDATED)) } else { Ok(frontier) }
    }
}
