//! Lays out a replay of streams: a row for the host and for each stream, and a column for each of the host's calls.

use super::script::{Badge, Grid, Label, Move, Note, Schedule, Step};
use super::words::capital;
use crate::analysis::{HostCall, QueuedWork, Role};
use crate::finding::{Accessor, Actor, Finding, Location, Operation, StreamName};
use crate::replay::{HostStep, Streams};
use crate::report::html::Tone;
use crate::report::table::counted;

const HOST: usize = 0;

const OPENING: &str = "Each column is one thing that the host does. A stream runs its work in order, at some time after it \
                       is queued. Work in different rows can run at the same time, unless something waits.";

pub(super) fn grid(view: &Streams, error: Option<&Finding>) -> Grid {
    let mut steps: Vec<_> = view.steps.iter().enumerate().map(|(index, it)| step(view, index, it)).collect();
    let [earlier, later] = view.racing;
    let (text, moves) = (error.map(explanation).unwrap_or_default(), vec![(later, 0), (earlier, 0)]);
    steps[later].note = Some(Note { tone: Tone::Bad, title: "race", text, moves, undone: Vec::new() });
    let joining = match view.steps[0].skipped {
        0 => String::new(),
        count => format!(" We join the host after {}.", counted(count as u64, "call")),
    };
    let schedule = Schedule {
        seed: view.seed,
        outcome: Badge { text: "race".into(), tone: Tone::Bad },
        start: Vec::new(),
        opening: format!("{OPENING}{joining}"),
        steps,
        key: Some(later),
        ending: if view.goes_on { "The host goes on from here.".into() } else { String::new() },
    };
    let host = Label { name: "host".into(), detail: "the CPU".into() };
    let rows = [host].into_iter().chain(view.streams.iter().map(|(_, name)| row(name))).collect();
    Grid { rows, cells: Vec::new(), schedules: vec![schedule] }
}

fn row(stream: &StreamName) -> Label {
    let (name, detail) = match stream {
        StreamName::Default => ("default".into(), "stream"),
        StreamName::Graph(_) => ("graph".into(), "one branch"),
        StreamName::PerThread => ("default".into(), "stream of one host thread"),
        StreamName::Created { variable, number, blocking } => (
            variable.clone().unwrap_or(format!("number {number}")),
            if *blocking { "stream" } else { "non-blocking stream" },
        ),
    };
    Label { name, detail: detail.into() }
}

/// The finding's own words, which name the wait that is missing.
fn explanation(error: &Finding) -> String {
    let fix = error.help.iter().map(|help| format!("to fix it, {help}"));
    let sentences = [&error.message].into_iter().chain(&error.notes).cloned().chain(fix);
    sentences.map(|sentence| capital(&sentence) + ".").collect::<Vec<_>>().join(" ")
}

/// If the step is a side of the race, its first move is that side's.
fn step(view: &Streams, index: usize, step: &HostStep) -> Step {
    let sides = view.racing.into_iter().zip([&view.race.earlier, &view.race.later]);
    let side = sides.filter(|&(at, _)| at == index).map(|(_, accessor)| accessor).next();
    let (mut moves, mut sentences) = (Vec::new(), Vec::new());
    let call = step.call.map(|call| &view.calls[call]);
    if let Some(work) = call.and_then(|call| call.queued.as_ref()) {
        moves.push(queued_move(view, work));
        sentences.push(queued_text(view, work));
    }
    if let Some(accessor) = side {
        let (verb, element) = (accessor.verb(), &view.race.element.name);
        match moves.first_mut() {
            Some(work) => work.detail = format!("{verb} {element}"),
            None => moves.push(Move { detail: element.clone(), ..Move::new(HOST, action(accessor)) }),
        }
        let line = accessor.kernel_place.as_ref().map_or(String::new(), |place| format!(" on line {}", place.line));
        sentences.push(format!("{} {verb} `{element}`{line}.", capital(&accessor.actor.to_string())));
    }
    if let Some(HostCall { name, awaited: Some(awaited), .. }) = call {
        moves.push(Move { detail: name.clone(), ..Move::new(HOST, "wait") });
        let rows = awaited.iter().filter_map(|&call| row_of(view, view.calls[call].queued.as_ref()?));
        let idle: Vec<_> = rows.filter(|&row| moves.iter().all(|it| it.row != row)).collect();
        moves.extend(idle.into_iter().map(|row| Move::new(row, "finished")));
        sentences.push(match until(view, awaited.iter().copied()) {
            Some(until) => format!("In `{name}`, the host waits until {until}."),
            None => format!("`{name}` returns at once, since none of the work that it waits for is left."),
        });
    }
    let Location { file, line, .. } = step.place.clone().unwrap_or_default();
    let edge = (index > 0 && step.skipped > 0).then(|| format!("{} later", counted(step.skipped as u64, "call")));
    Step { file, line, edge, moves, text: sentences.join(" "), note: None, values: Vec::new() }
}

fn action(accessor: &Accessor) -> &'static str {
    if accessor.operation == Operation::Read { "read" } else { "write" }
}

fn row_of(view: &Streams, work: &QueuedWork) -> Option<usize> {
    view.streams.iter().position(|(handle, _)| *handle == work.stream).map(|stream| stream + 1)
}

fn queued_move(view: &Streams, work: &QueuedWork) -> Move {
    let (action, value) = match &work.role {
        Role::Work(Actor::Kernel(name)) => ("kernel", name.clone()),
        Role::Work(actor) => ("call", actor.to_string().replace('`', "")),
        Role::Event => ("event", String::new()),
        Role::Wait => ("wait", String::new()),
    };
    let lines = elsewhere(view, work).filter_map(|call| view.calls[call].place.as_ref());
    let detail = lines.map(|place| format!("after line {}", place.line)).collect::<Vec<_>>().join(", ");
    Move { value, detail, ..Move::new(row_of(view, work).unwrap_or(HOST), action) }
}

fn queued_text(view: &Streams, work: &QueuedWork) -> String {
    let (stream, until) = (&work.stream_name, until(view, elsewhere(view, work)));
    match (&work.role, until) {
        (Role::Work(actor), None) => format!("The host queues {actor} in {stream}."),
        (Role::Work(actor), Some(until)) => format!("The host queues {actor} in {stream}. It waits until {until}."),
        (Role::Event, _) => format!("The host records an event in {stream}. It stands for the work queued so far."),
        (Role::Wait, Some(until)) => format!("Later work in {stream} waits until {until}."),
        (Role::Wait, None) => {
            format!("Later work in {stream} has nothing to wait for in other streams.")
        }
    }
}

/// The calls whose work a piece of work waits for in other streams.
fn elsewhere<'a>(view: &'a Streams, work: &'a QueuedWork) -> impl Iterator<Item = usize> + 'a {
    let is_elsewhere = |call: &usize| view.calls[*call].queued.as_ref().is_some_and(|it| it.stream != work.stream);
    work.after.iter().copied().filter(is_elsewhere)
}

/// What has happened once the work of these calls is done.
fn until(view: &Streams, calls: impl Iterator<Item = usize>) -> Option<String> {
    let clause = |call: usize| {
        let HostCall { queued, place, .. } = &view.calls[call];
        let line = place.as_ref().map_or(String::new(), |place| format!(" up to line {}", place.line));
        Some(format!("{} has finished its work{line}", queued.as_ref()?.stream_name))
    };
    Some(calls.filter_map(clause).collect::<Vec<_>>().join(", and ")).filter(|clauses| !clauses.is_empty())
}
