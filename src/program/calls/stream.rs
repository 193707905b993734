//! Streams, events and host functions.

use super::{flags, int};
use crate::program::code::{Answer, Code, Failure};
use crate::program::host::Call;
use crate::program::queue::{Stream, Ticket};
use crate::program::server::Server;
use crate::program::work::Work;

const LEGACY: u64 = 1;
const PER_THREAD: u64 = 2;
/// Handles start here, above every thread's number, which is the handle of that thread's own stream.
const FIRST_HANDLE: u64 = 1 << 32;
const NON_BLOCKING: u32 = 1;
const DISABLE_TIMING: u32 = 2;
const GREATEST_PRIORITY: i32 = -5;

#[derive(Clone, Copy, Default)]
pub struct StreamSettings {
    flags: u32,
    priority: i32,
}

#[derive(Clone, Copy)]
pub struct Event {
    timed: bool,
    /// Its latest recording.
    recording: Option<Ticket>,
    /// When the device reached that, in nanoseconds.
    time: u64,
}

pub fn create(server: &mut Server<'_>, call: &Call) -> Answer {
    let [out, options, priority] = call.args();
    let flags = if call.name == "cudaStreamCreate" { 0 } else { flags(options, NON_BLOCKING)? };
    let priority = if call.name.ends_with("Priority") { int(priority).clamp(GREATEST_PRIORITY, 0) } else { 0 };
    let handle = new_handle(server, out)?;
    server.streams.insert(handle, StreamSettings { flags, priority });
    Ok(())
}

fn new_handle(server: &mut Server<'_>, out: u64) -> Answer<u64> {
    server.handles_made += 1;
    let handle = FIRST_HANDLE + 16 * server.handles_made;
    server.write_word(out, handle).map(|()| handle)
}

fn unknown(what: &str) -> Failure {
    Code::INVALID_HANDLE.because(format!("is given {what} that was never created, or has been destroyed"))
}

pub fn destroy(server: &mut Server<'_>, call: &Call) -> Answer {
    server.streams.remove(&call.words[0]).map(drop).ok_or_else(|| unknown("a stream"))
}

pub fn synchronize(server: &mut Server<'_>, call: &Call) -> Answer {
    server.wait_for(&server.queue.ahead(server.stream(call, call.words[0])?))
}

pub fn query(server: &mut Server<'_>, call: &Call) -> Answer {
    server.poll(&server.queue.ahead(server.stream(call, call.words[0])?))
}

pub fn wait_event(server: &mut Server<'_>, call: &Call) -> Answer {
    let (stream, event) = (server.stream(call, call.words[0])?, event(server, call.words[1])?);
    server.enqueue(call, stream, event.recording, Work::Wait).map(drop)
}

pub fn property(server: &mut Server<'_>, call: &Call) -> Answer {
    let [handle, out] = call.args();
    let stream = server.stream(call, handle)?;
    let settings = server.streams.get(&handle).copied().unwrap_or_default();
    match call.name.as_str() {
        "cudaStreamGetFlags" => server.write_int(out, settings.flags.cast_signed()),
        "cudaStreamGetPriority" => server.write_int(out, settings.priority),
        "cudaStreamGetId" => server.write_word(out, stream.handle),
        // It is on device 0, and is not being captured.
        _ => server.write_int(out, 0),
    }
}

pub fn priority_range(server: &mut Server<'_>, call: &Call) -> Answer {
    let mut wanted = call.args::<2>().into_iter().zip([0, GREATEST_PRIORITY]).filter(|(out, _)| *out != 0);
    wanted.try_for_each(|(out, priority)| server.write_int(out, priority))
}

pub fn host_function(server: &mut Server<'_>, call: &Call) -> Answer {
    let [handle, function, data] = call.args();
    let words = if call.name == "cudaLaunchHostFunc" { [function, data, 0, 0] } else { [function, handle, 0, data] };
    server.enqueue(call, server.stream(call, handle)?, None, Work::CallBack(words)).map(drop)
}

pub fn create_event(server: &mut Server<'_>, call: &Call) -> Answer {
    let flags = if call.name == "cudaEventCreate" { 0 } else { flags(call.words[1], 0b111)? };
    let handle = new_handle(server, call.words[0])?;
    server.events.insert(handle, Event { timed: flags & DISABLE_TIMING == 0, recording: None, time: 0 });
    Ok(())
}

fn event(server: &Server<'_>, handle: u64) -> Answer<Event> {
    server.events.get(&handle).copied().ok_or_else(|| unknown("an event"))
}

pub fn destroy_event(server: &mut Server<'_>, call: &Call) -> Answer {
    server.events.remove(&call.words[0]).map(drop).ok_or_else(|| unknown("an event"))
}

pub fn record(server: &mut Server<'_>, call: &Call) -> Answer {
    let [handle, stream] = call.args();
    let (event, stream) = (event(server, handle)?, server.stream(call, stream)?);
    let recording = Some(server.enqueue(call, stream, None, Work::Record(handle))?);
    server.events.insert(handle, Event { recording, ..event });
    Ok(())
}

pub fn synchronize_event(server: &mut Server<'_>, call: &Call) -> Answer {
    server.wait_for(event(server, call.words[0])?.recording.as_slice())
}

pub fn query_event(server: &mut Server<'_>, call: &Call) -> Answer {
    server.poll(event(server, call.words[0])?.recording.as_slice())
}

pub fn elapsed(server: &mut Server<'_>, call: &Call) -> Answer {
    let [out, start, stop] = call.args();
    let mut recordings = Vec::new();
    for handle in [start, stop] {
        let event = event(server, handle)?;
        let why = if event.timed { "was never recorded" } else { "has timing disabled" };
        let recording = event.recording.filter(|_| event.timed);
        recordings
            .push(recording.ok_or_else(|| Code::INVALID_HANDLE.because(format!("is given an event that {why}")))?);
    }
    if server.poll(&recordings).is_err_and(|failure| matches!(failure, Failure::Quiet(Code::NOT_READY))) {
        let failure = Code::NOT_READY.because("is given an event that the device has not reached yet");
        return Err(failure.help("call `cudaEventSynchronize` on the later event first"));
    }
    let nanoseconds = event(server, stop)?.time as f64 - event(server, start)?.time as f64;
    server.write(out, &((nanoseconds / 1e6) as f32).to_ne_bytes())
}

impl Server<'_> {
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

    /// Whether `goals` are done. Work is unfinished the first time that it is asked about and finished the second,
    /// so that a program which ignores the answer goes wrong, and one which polls goes on.
    fn poll(&mut self, goals: &[Ticket]) -> Answer {
        let mut needed = self.queue.needed_for(goals);
        needed
            .retain(|&ticket| self.queue.get(ticket).is_some_and(|q| !matches!(q.work, Work::Record(_) | Work::Wait)));
        if needed.first().is_some_and(|&oldest| self.queried.insert(oldest)) {
            return Err(Failure::Quiet(Code::NOT_READY));
        }
        self.wait_for(goals)
    }

    pub fn stamp(&mut self, handle: u64, ticket: Ticket) {
        if let Some(event) = self.events.get_mut(&handle).filter(|event| event.recording == Some(ticket)) {
            event.time = self.clock;
        }
    }
}
