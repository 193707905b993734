//! Words a race between streams, or with the host: who does what in which stream, and which wait is missing.

use std::fmt;

use super::Words;
use crate::finding::{Accessor, Actor, Operation, StreamName, StreamRace};

pub(super) fn words(race: &StreamRace) -> Words {
    let StreamRace { element, earlier, later, early_event } = race;
    let name = &element.name;
    let message = match later.actor {
        Actor::Host => format!("the host {} `{name}` without waiting for {}", later.verb(), earlier.actor),
        _ if in_one_graph(race) => format!("{} and {} race on `{name}`, in one graph", earlier.actor, later.actor),
        _ => format!("{} and {} race on `{name}`, in different streams", earlier.actor, later.actor),
    };
    let words = [later, earlier].into_iter().fold(Words::new(message), point_at);
    let words = words.at(early_event, "the event that is waited for is recorded here, too early");
    match (&earlier.stream, &later.stream) {
        _ if in_one_graph(race) => words
            .note("no path of edges leads from one node to the other, so they may run in either order, or at once")
            .help("make one node depend on the other; in a capture, record an event after one and wait for it before the other"),
        (Some(first), Some(second)) => between_streams(words, race, first, second),
        (first, _) => with_the_host(words, &earlier.actor, first.as_ref()),
    }
    .about(Some(element))
}

fn in_one_graph(race: &StreamRace) -> bool {
    matches!(race.earlier.stream, Some(StreamName::Graph(_))) && race.earlier.stream == race.later.stream
}

fn point_at(words: Words, accessor: &Accessor) -> Words {
    let act = format!("{} {} it", accessor.actor, accessor.verb());
    match (&accessor.stream, &accessor.kernel_place) {
        (None, _) => words.at(&accessor.host_place, act),
        (Some(stream), None) => words.at(&accessor.host_place, format!("{act}, in {stream}")),
        (Some(stream), Some(place)) if accessor.host_place.as_ref().is_some_and(|launch| launch.same_line(place)) => {
            words.at([place], format!("{act}, in {stream}"))
        }
        (Some(stream), place) => words.at(place, act).at(&accessor.host_place, format!("launched in {stream}")),
    }
}

impl Accessor {
    /// What it does to the element: `reads`.
    pub fn verb(&self) -> &'static str {
        match (&self.actor, self.operation) {
            (Actor::Allocation, _) => "allocates",
            (Actor::Free, _) => "frees",
            (_, Operation::Read) => "reads",
            (_, Operation::Write) => "writes",
            (_, Operation::Update) => "atomically updates",
        }
    }
}

fn with_the_host(words: Words, work: &Actor, stream: Option<&StreamName>) -> Words {
    let wait = match stream {
        Some(StreamName::Created { variable: Some(stream), .. }) => format!("`cudaStreamSynchronize({stream})`"),
        Some(StreamName::Created { .. } | StreamName::PerThread) => "`cudaStreamSynchronize` on that stream".into(),
        Some(StreamName::Graph(_)) => "`cudaStreamSynchronize` on the stream of the graph's launch".into(),
        Some(StreamName::Default) | None => "`cudaDeviceSynchronize()`".into(),
    };
    words
        .note(format!("the host goes on once {work} is queued, and nothing has waited for it"))
        .help(format!("call {wait} before the host's access"))
}

fn between_streams(words: Words, race: &StreamRace, first: &StreamName, second: &StreamName) -> Words {
    let (earlier, later) = (&race.earlier.actor, &race.later.actor);
    if [first, second].iter().any(|stream| matches!(stream, StreamName::Graph(_))) {
        return words
            .note("a graph waits only for the stream that it is launched in, and only that stream waits for the graph")
            .help("use one stream for both, or order the two streams with an event");
    }
    let words = words.note(match (first, second) {
        (StreamName::Default, apart) | (apart, StreamName::Default) => {
            format!("{apart} is non-blocking, so it does not take turns with the default stream")
        }
        (StreamName::PerThread, StreamName::PerThread) => "each host thread has a default stream of its own".into(),
        _ => format!("nothing makes {second} wait until {earlier} has finished in {first}"),
    });
    if race.early_event.is_some() {
        return words.help(format!("record the event after {earlier}: it stands only for the work queued before it"));
    }
    words.help(format!(
        "queue both in one stream; or call `cudaEventRecord` in {first} after {earlier}, and `cudaStreamWaitEvent` in \
         {second} before {later}"
    ))
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Host => f.write_str("the host"),
            Self::Kernel(name) | Self::Call(name) => write!(f, "`{name}`"),
            Self::Allocation => f.write_str("`cudaMallocAsync`"),
            Self::Free => f.write_str("`cudaFreeAsync`"),
        }
    }
}

impl fmt::Display for StreamName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => f.write_str("the default stream"),
            Self::Graph(_) => f.write_str("a graph"),
            Self::PerThread => f.write_str("its thread's default stream"),
            Self::Created { variable: Some(name), .. } => write!(f, "stream `{name}`"),
            Self::Created { number, .. } => write!(f, "stream number {number}"),
        }
    }
}
