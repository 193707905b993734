//! What the ordinary calls do during a capture, and which of them are errors that spoil it.

use super::Action;
use super::capture::{Frontier, Mode};
use crate::program::cuda::Context;
use crate::program::cuda::calls::Handler;
use crate::program::cuda::code::{Answer, Code, Failure};
use crate::program::cuda::host::Call;
use crate::program::cuda::queue::Stream;

pub const UNSUPPORTED: Code = Code(900);
pub const INVALIDATED: Code = Code(901);
const MERGE: Code = Code(902);
const ISOLATION: Code = Code(905);
pub const IMPLICIT: Code = Code(906);
const CAPTURED_EVENT: Code = Code(907);

/// The flag that makes a record or a wait a node of its own.
const EXTERNAL: u32 = 1;
/// The calls that only a relaxed capture allows.
const UNSAFE: [&str; 14] = [
    "cudaMalloc",
    "cudaMallocPitch",
    "cudaMalloc3D",
    "cudaMallocManaged",
    "cudaMallocHost",
    "cudaHostAlloc",
    "cudaFree",
    "cudaFreeHost",
    "cudaHostRegister",
    "cudaHostUnregister",
    "cudaStreamSynchronize",
    "cudaStreamQuery",
    "cudaEventSynchronize",
    "cudaEventQuery",
];
const AFTERWARDS: &str = "a capture only records work: make this call before the capture, or after the graph's launch";

/// Serves a call with its usual handler, unless a capture or a graph's memory gives it another meaning.
pub fn guard(context: &mut Context, call: &Call, usual: Handler) -> Answer {
    let [first, second, third, fourth, _, sixth] = call.args();
    let captured = |context: &Context, handle| context.stream(call, handle).ok().filter(|&it| context.is_captured(it));
    context.check_allowed(call)?;
    match call.name.as_str() {
        "cudaEventRecord" | "cudaEventRecordWithFlags" => match captured(context, second) {
            Some(stream) => record(context, call, stream),
            None => usual(context, call).map(|()| drop(context.graphs.captures.events.remove(&first))),
        },
        "cudaStreamWaitEvent"
            if captured(context, first).is_some() || context.graphs.captures.events.contains_key(&second) =>
        {
            let stream = context.stream(call, first)?;
            wait(context, call, stream).map_err(|failure| context.spoil(stream, failure))
        }
        "cudaMallocAsync" | "cudaMallocFromPoolAsync" => {
            match captured(context, if call.name.contains("Pool") { fourth } else { third }) {
                Some(stream) => {
                    context.allocation_node(call, first, second).and_then(|node| context.capture(call, stream, node))
                }
                None => usual(context, call),
            }
        }
        "cudaFree" | "cudaFreeAsync" => {
            match captured(context, second).filter(|_| call.name.ends_with("Async") && first != 0) {
                Some(stream) => context.capture(call, stream, Action::Free(context.graph_memory(first)?)),
                None if context.graphs.memory.contains_key(&first) => context.free_graph_memory(call),
                None => usual(context, call),
            }
        }
        name if name.ends_with("Kernel") && name.contains("Launch") => match captured(context, sixth) {
            Some(stream) => usual(context, call).map_err(|failure| context.spoil(stream, failure)),
            None => usual(context, call),
        },
        _ => usual(context, call),
    }
}

fn record(context: &mut Context, call: &Call, stream: Stream) -> Answer {
    let [event, _, flags] = call.args();
    context.event(event)?;
    if call.name.ends_with("Flags") && flags as u32 & EXTERNAL != 0 {
        context.graphs.captures.events.remove(&event);
        return context.capture(call, stream, Action::RecordEvent(event));
    }
    let frontier = context.frontier(stream)?.clone();
    context.graphs.captures.events.insert(event, frontier);
    Ok(())
}

fn wait(context: &mut Context, call: &Call, stream: Stream) -> Answer {
    let [_, event, flags] = call.args();
    let is_recorded = context.event(event)?.recording.is_some();
    if flags as u32 & EXTERNAL != 0 {
        return context.capture(call, stream, Action::AwaitEvent(event));
    }
    let Some(Frontier { graph, nodes }) = context.captured_event(event)? else {
        let failure = ISOLATION.because("makes a captured stream wait for an event from outside the capture");
        return if is_recorded {
            Err(failure.help("record the event in a captured stream, or pass `cudaEventWaitExternal`"))
        } else {
            Ok(())
        };
    };
    context.check_default_stream(stream)?;
    if stream == Stream::DEFAULT {
        context.invalidate(&|other| other == graph);
        return Err(UNSUPPORTED.because("cannot bring the default stream into a capture"));
    }
    let frontier = context.graphs.captures.streams.entry(stream).or_insert(Frontier { graph, nodes: Vec::new() });
    if frontier.graph != graph {
        context.invalidate(&|other| other == graph);
        return Err(MERGE.because("would join two separate captures"));
    }
    frontier.add(&nodes);
    Ok(())
}

impl Context {
    fn check_allowed(&mut self, call: &Call) -> Answer {
        match call.name.as_str() {
            "cudaStreamSynchronize" | "cudaStreamQuery" => self.may_wait_for(self.stream(call, call.words[0])?)?,
            "cudaEventSynchronize" | "cudaEventQuery" => self.check_real_event(call.words[0])?,
            "cudaEventElapsedTime" => {
                self.check_real_event(call.words[1]).and_then(|()| self.check_real_event(call.words[2]))?
            }
            "cudaDeviceSynchronize" if self.invalidate(&|_| true) => return Err(during_capture()),
            _ => {}
        }
        let captures = &self.graphs.captures;
        if captures.active.is_empty() || !UNSAFE.contains(&call.name.as_str()) {
            return Ok(());
        }
        let own = captures.thread_modes.get(&call.thread).copied().unwrap_or(Mode::Global);
        let forbids = |thread, mode| match own {
            Mode::Relaxed => false,
            _ if thread == call.thread => mode != Mode::Relaxed,
            _ => own == Mode::Global && mode == Mode::Global,
        };
        let spoiled: Vec<_> =
            captures.active.iter().filter(|(_, it)| forbids(it.thread, it.mode)).map(|(graph, _)| *graph).collect();
        if self.invalidate(&|graph| spoiled.contains(&graph)) { Err(during_capture()) } else { Ok(()) }
    }

    /// The host cannot wait for work that is only being recorded.
    pub fn may_wait_for(&mut self, stream: Stream) -> Answer {
        self.check_default_stream(stream)?;
        if self.is_captured(stream) { Err(self.spoil(stream, during_capture())) } else { Ok(()) }
    }

    /// The default stream would have to take turns with any blocking stream that is being captured.
    pub(super) fn check_default_stream(&mut self, stream: Stream) -> Answer {
        let streams =
            self.graphs.captures.streams.iter().filter(|(other, _)| stream == Stream::DEFAULT && other.blocking);
        let spoiled: Vec<_> = streams.map(|(_, frontier)| frontier.graph).collect();
        if !self.invalidate(&|graph| spoiled.contains(&graph)) {
            return Ok(());
        }
        let failure = IMPLICIT.because("uses the default stream while another stream is being captured");
        Err(failure
            .help("name the captured stream in every launch, use the `Async` calls, and give it to `cublasSetStream`"))
    }

    fn captured_event(&self, event: u64) -> Answer<Option<Frontier>> {
        match self.graphs.captures.events.get(&event) {
            Some(frontier) if !self.graphs.captures.active.contains_key(&frontier.graph) => {
                let failure = Code::INVALID_VALUE.because("is given an event that was last recorded during a capture");
                Err(failure.help(
                    "such an event only makes an edge: record it around the launch, or with `cudaEventRecordExternal`",
                ))
            }
            found => Ok(found.cloned()),
        }
    }

    fn check_real_event(&mut self, event: u64) -> Answer {
        let Some(Frontier { graph, .. }) = self.captured_event(event)? else { return Ok(()) };
        self.invalidate(&|other| other == graph);
        Err(CAPTURED_EVENT.because("is given an event of a stream that is being captured").help(AFTERWARDS))
    }

    /// Invalidates the capture that a stream is in, because of this failure.
    pub(super) fn spoil(&mut self, stream: Stream, failure: Failure) -> Failure {
        let own = self.graphs.captures.streams.get(&stream).map(|frontier| frontier.graph);
        self.invalidate(&|graph| Some(graph) == own);
        failure
    }

    /// Invalidates the captures of the chosen graphs, and says whether there were any.
    fn invalidate(&mut self, chosen: &dyn Fn(u64) -> bool) -> bool {
        let captures = self.graphs.captures.active.iter_mut().filter(|(graph, _)| chosen(**graph));
        captures.map(|(_, capture)| capture.invalidated = true).count() > 0
    }
}

fn during_capture() -> Failure {
    UNSUPPORTED.because("is not allowed while a stream is being captured").help(AFTERWARDS)
}
