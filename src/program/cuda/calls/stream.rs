//! Streams and events.

use std::rc::Rc;

use super::graph::graph_of_lane;
use super::{Handler, flags, int};
use crate::finding::StreamName;
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code, Failure};
use crate::program::cuda::host::{Call, Stack};
use crate::program::cuda::queue::{Stream, Ticket};
use crate::program::cuda::work::{Sort, Wait, Work};

const LEGACY: u64 = 1;
const PER_THREAD: u64 = 2;
/// Handles start here, above every thread's number, which is the handle of that thread's own stream.
const FIRST_HANDLE: u64 = 1 << 32;
const NON_BLOCKING: u32 = 1;
const DISABLE_TIMING: u32 = 2;
const GREATEST_PRIORITY: i32 = -5;

#[derive(Clone, Default)]
pub struct StreamSettings {
    /// The variable that holds it, and its place in the order of creation.
    pub variable: Option<String>,
    number: u32,
    flags: u32,
    priority: i32,
}

#[derive(Clone, Copy)]
pub struct Event {
    timed: bool,
    /// Its latest recording.
    pub recording: Option<Ticket>,
    /// When the device reached that, in nanoseconds.
    time: u64,
}

pub fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaStreamCreate" | "cudaStreamCreateWithFlags" | "cudaStreamCreateWithPriority" => create,
        "cudaStreamDestroy" => destroy,
        "cudaStreamSynchronize" => synchronize,
        "cudaStreamQuery" => query,
        "cudaStreamWaitEvent" => wait_event,
        "cudaStreamGetFlags" | "cudaStreamGetPriority" | "cudaStreamGetDevice" | "cudaStreamGetId" => property,
        "cudaDeviceGetStreamPriorityRange" => priority_range,
        "cudaEventCreate" | "cudaEventCreateWithFlags" => create_event,
        "cudaEventDestroy" => destroy_event,
        "cudaEventRecord" | "cudaEventRecordWithFlags" => record,
        "cudaEventSynchronize" => synchronize_event,
        "cudaEventQuery" => query_event,
        "cudaEventElapsedTime" => elapsed,
        _ => return None,
    })
}

fn create(context: &mut Context, call: &Call) -> Answer {
    let [out, options, priority] = call.args();
    let flags = if call.name == "cudaStreamCreate" { 0 } else { flags(options, NON_BLOCKING)? };
    let priority = if call.name.ends_with("Priority") { int(priority).clamp(GREATEST_PRIORITY, 0) } else { 0 };
    let handle = new_handle(context, out)?;
    (context.streams_made, context.has_several_streams) = (context.streams_made + 1, true);
    context.streams.insert(handle, StreamSettings { variable: None, number: context.streams_made, flags, priority });
    context.seek_name(call, handle);
    Ok(())
}

pub fn new_handle(context: &mut Context, out: u64) -> Answer<u64> {
    let handle = context.next_handle();
    context.write_word(out, handle).map(|()| handle)
}

fn unknown(what: &str) -> Failure {
    Code::INVALID_HANDLE.because(format!("is given {what} that was never created, or has been destroyed"))
}

fn destroy(context: &mut Context, call: &Call) -> Answer {
    context.streams.remove(&call.words[0]).map(drop).ok_or_else(|| unknown("a stream"))
}

fn synchronize(context: &mut Context, call: &Call) -> Answer {
    context.wait_for(&context.queue.ahead(context.stream(call, call.words[0])?))
}

fn query(context: &mut Context, call: &Call) -> Answer {
    context.poll(&context.queue.ahead(context.stream(call, call.words[0])?))
}

fn wait_event(context: &mut Context, call: &Call) -> Answer {
    let (stream, event) = (context.stream(call, call.words[0])?, context.event(call.words[1])?);
    context.enqueue(call, stream, event.recording.as_slice(), Rc::new(Wait)).map(drop)
}

fn property(context: &mut Context, call: &Call) -> Answer {
    let [handle, out] = call.args();
    let stream = context.stream(call, handle)?;
    let settings = context.streams.get(&handle).cloned().unwrap_or_default();
    match call.name.as_str() {
        "cudaStreamGetFlags" => context.write_int(out, settings.flags.cast_signed()),
        "cudaStreamGetPriority" => context.write_int(out, settings.priority),
        "cudaStreamGetId" => context.write_word(out, stream.handle),
        // It is on device 0.
        _ => context.write_int(out, 0),
    }
}

fn priority_range(context: &mut Context, call: &Call) -> Answer {
    let mut wanted = call.args::<2>().into_iter().zip([0, GREATEST_PRIORITY]).filter(|(out, _)| *out != 0);
    wanted.try_for_each(|(out, priority)| context.write_int(out, priority))
}

fn create_event(context: &mut Context, call: &Call) -> Answer {
    let flags = if call.name == "cudaEventCreate" { 0 } else { flags(call.words[1], 0b111)? };
    let handle = new_handle(context, call.words[0])?;
    context.events.insert(handle, Event { timed: flags & DISABLE_TIMING == 0, recording: None, time: 0 });
    Ok(())
}

fn destroy_event(context: &mut Context, call: &Call) -> Answer {
    context.events.remove(&call.words[0]).map(drop).ok_or_else(|| unknown("an event"))
}

fn record(context: &mut Context, call: &Call) -> Answer {
    let [handle, stream] = call.args();
    context.record_event(call, handle, context.stream(call, stream)?, &[]).map(drop)
}

fn synchronize_event(context: &mut Context, call: &Call) -> Answer {
    context.wait_for(context.event(call.words[0])?.recording.as_slice())
}

fn query_event(context: &mut Context, call: &Call) -> Answer {
    context.poll(context.event(call.words[0])?.recording.as_slice())
}

fn elapsed(context: &mut Context, call: &Call) -> Answer {
    let [out, start, stop] = call.args();
    let mut recordings = Vec::new();
    for handle in [start, stop] {
        let event = context.event(handle)?;
        let why = if event.timed { "was never recorded" } else { "has timing disabled" };
        let recording = event.recording.filter(|_| event.timed);
        recordings
            .push(recording.ok_or_else(|| Code::INVALID_HANDLE.because(format!("is given an event that {why}")))?);
    }
    if context.poll(&recordings).is_err_and(|failure| matches!(failure, Failure::Quiet(Code::NOT_READY))) {
        let failure = Code::NOT_READY.because("is given an event that the device has not reached yet");
        return Err(failure.help("call `cudaEventSynchronize` on the later event first"));
    }
    let nanoseconds = context.event(stop)?.time as f64 - context.event(start)?.time as f64;
    context.write(out, &((nanoseconds / 1e6) as f32).to_ne_bytes())
}

impl Context {
    pub fn next_handle(&mut self) -> u64 {
        self.handles_made += 1;
        FIRST_HANDLE + 16 * self.handles_made
    }

    pub fn event(&self, handle: u64) -> Answer<Event> {
        self.events.get(&handle).copied().ok_or_else(|| unknown("an event"))
    }

    pub fn record_event(&mut self, call: &Call, handle: u64, stream: Stream, after: &[Ticket]) -> Answer<Ticket> {
        let event = self.event(handle)?;
        let ticket = self.enqueue(call, stream, after, Rc::new(Record(handle)))?;
        self.events.insert(handle, Event { recording: Some(ticket), ..event });
        Ok(ticket)
    }

    /// The stream that a call means by a handle.
    pub fn stream(&self, call: &Call, handle: u64) -> Answer<Stream> {
        match handle {
            0 if !call.per_thread => Ok(Stream::DEFAULT),
            LEGACY => Ok(Stream::DEFAULT),
            0 | PER_THREAD => Ok(Stream { handle: call.thread, blocking: true }),
            _ => match self.streams.get(&handle) {
                Some(settings) => Ok(Stream { handle, blocking: settings.flags & NON_BLOCKING == 0 }),
                None => Err(unknown("a stream")),
            },
        }
    }

    /// What a finding calls a stream in which work is being queued.
    pub fn stream_name(&mut self, stream: Stream) -> StreamName {
        self.has_several_streams |= stream != Stream::DEFAULT;
        match self.streams.get(&stream.handle).cloned() {
            Some(StreamSettings { variable, number, .. }) => {
                StreamName::Created { variable, number, blocking: stream.blocking }
            }
            None if stream == Stream::DEFAULT => StreamName::Default,
            None => graph_of_lane(stream).map_or(StreamName::PerThread, StreamName::Graph),
        }
    }
}

/// Stamps the event that has this handle.
struct Record(u64);

impl Work for Record {
    fn run(&self, context: &mut Context, ticket: Ticket, _: &Stack) -> Answer {
        if let Some(event) = context.events.get_mut(&self.0).filter(|event| event.recording == Some(ticket)) {
            event.time = context.clock;
        }
        Ok(())
    }

    fn sort(&self) -> Sort {
        Sort::Marker
    }
}
