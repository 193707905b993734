//! Turns one trace into a scene: steps, what the boxes hold after each, and how it all ends.

use std::ops::Range;

use super::cast::{Cast, array_of, touches};
use super::faults::{self, CellKey, Fault, Mark, cell_key};
use super::script::{Label, Move, Note, Scene, Step, Tone};
use super::subject::Replay;
use super::words::{UNWRITTEN, Words};
use crate::analysis::{Event, Touch};
use crate::finding::{Finding, Thread};
use crate::lesson::{Arrays, Number};

/// The most steps that a scene has, and how many of those may follow its fault.
const MOST_STEPS: usize = 40;
const STEPS_AFTER: usize = 12;

/// What all the scenes of one kernel have in common.
pub(super) struct Set<'a> {
    words: Words<'a>,
    expected: Option<&'a Arrays>,
    right_run: Option<&'a Replay>,
    cells: Vec<(CellKey, &'a Touch)>,
}

impl<'a> Set<'a> {
    pub fn new(cast: &'a Cast, findings: &'a [Finding], expected: Option<&'a Arrays>, replays: &'a [Replay]) -> Self {
        let touched = replays.iter().flat_map(|replay| touches(&replay.trace.events));
        let mut cells: Vec<_> = touched.map(|(event, touch)| (cell_key(event, touch), touch)).collect();
        cells.sort_by_key(|(key, _)| *key);
        cells.dedup_by_key(|(key, _)| *key);
        let right_run = replays.iter().find(|replay| replay.right == Some(true));
        Self { words: Words { cast, findings }, expected, right_run, cells }
    }

    pub fn cells(&self) -> Vec<Label> {
        let label = |((.., block), touch): &(CellKey, &Touch)| Label {
            name: touch.element.name.clone(),
            detail: block.map_or("global memory".into(), |block| format!("shared, block {block}")),
        };
        self.cells.iter().map(label).collect()
    }

    pub fn scene(&self, replay: &Replay) -> Scene {
        let events = &replay.trace.events;
        let right_run = self.right_run.filter(|_| replay.right == Some(false)).map(|run| &run.trace.events[..]);
        let marks = faults::marks(events, self.words.findings, right_run);
        let rank = |mark: &&Mark| (mark.fault, self.destroys_answer(&events[mark.at]));
        let key = marks.iter().rev().max_by_key(rank);

        let all = steps(events);
        let step_of = |steps: &[Range<usize>], event: usize| steps.iter().position(|step| step.contains(&event));
        let end = key.and_then(|mark| step_of(&all, mark.at)).map_or(0, |step| step + 1 + STEPS_AFTER);
        let end = end.max(MOST_STEPS).min(all.len());
        let first = end.saturating_sub(MOST_STEPS);
        let shown = &all[first..end];
        let place = |event| step_of(shown, event).map(|step| (step, event - shown[step].start));

        let start = self.values_at(events, shown.first().map_or(0, |step| step.start));
        let mut values = start.clone();
        let mut step = |range: &Range<usize>| {
            let here = marks.iter().rev().filter(|mark| range.contains(&mark.at));
            let note = here.clone().max_by_key(rank).map(|mark| {
                let (title, text) = self.words.fault(mark, events);
                let undoing = here.filter(|it| matches!(it.fault, Fault::LostUpdate(_) | Fault::Overwrites));
                let undone = undoing.filter_map(|it| place(it.other?)).collect();
                let moves = [Some(mark.at), mark.other].into_iter().flatten().filter_map(place).collect();
                Note { tone: tone(mark.fault, replay.right), title, text, moves, undone }
            });
            let launch = events[range.start].launch;
            let launch = (range.start > 0 && events[range.start - 1].launch != launch).then_some(launch + 1);
            Step { note, launch, ..self.step(&events[range.clone()], &mut values) }
        };
        let steps: Vec<_> = shown.iter().map(&mut step).collect();

        let answers = self.answers(replay);
        let key_step = key.and_then(|mark| step_of(shown, mark.at));
        let (outcome, tone) = self.outcome(key_step.and_then(|step| steps[step].note.as_ref()), replay, &answers);
        Scene {
            seed: replay.seed,
            outcome,
            tone,
            start,
            opening: Words::opening(replay.seed, first, steps.is_empty()),
            key: key_step,
            ending: Words::ending(end < all.len() || replay.trace.truncated, &answers, replay.right),
            steps,
        }
    }

    /// A step, without its note. It brings `values` up to date.
    fn step(&self, events: &[Event], values: &mut [String]) -> Step {
        let (mut moves, mut text) = (Vec::new(), String::new());
        for event in events {
            let cell = event.touch.as_ref().and_then(|touch| self.cell(event, touch));
            if let Some((cell, touch)) = cell.zip(event.touch.as_ref()) {
                if values[cell] != self.words.before(touch) {
                    text += &self.words.changed_unseen(touch);
                }
                values[cell] = self.words.after(event, touch);
            }
            let row = self.words.cast.threads.iter().position(|&thread| thread == event.thread).unwrap_or(0);
            moves.push(Move { row, action: event.action, cell, value: self.words.brief(event) });
        }
        text += &self.words.step(events);
        let (file, line) = (events[0].file.clone(), events[0].line);
        Step { file, line, launch: None, moves, text, note: None, values: values.to_vec() }
    }

    fn cell(&self, event: &Event, touch: &Touch) -> Option<usize> {
        self.cells.iter().position(|(key, _)| *key == cell_key(event, touch))
    }

    /// What each box holds just before an event, going by the next access to it or else the last.
    fn values_at(&self, events: &[Event], at: usize) -> Vec<String> {
        let value = |(key, _): &(CellKey, _)| {
            let on_it = |(event, touch): &(&Event, &Touch)| cell_key(event, touch) == *key;
            let next = touches(&events[at..]).find(on_it).map(|(_, touch)| self.words.before(touch));
            let last = || touches(&events[..at]).rfind(on_it).map(|(event, touch)| self.words.after(event, touch));
            next.or_else(last).unwrap_or(UNWRITTEN.into())
        };
        self.cells.iter().map(value).collect()
    }

    /// The boxes that are outputs: each one's name, what the run gave, and what the CPU gives.
    fn answers(&self, replay: &Replay) -> Vec<(&str, Number, Number)> {
        let answer = |touch: &'a Touch| {
            Some((&touch.element.name[..], element(&replay.outputs, touch)?, element(self.expected?, touch)?))
        };
        self.cells.iter().filter_map(|(_, touch)| answer(touch)).collect()
    }

    /// Whether an event finds in its cell what a right run leaves there, and changes it.
    fn destroys_answer(&self, event: &Event) -> bool {
        let (Some(touch), Some(right_run)) = (&event.touch, self.right_run) else { return false };
        let last = touches(&right_run.trace.events).rfind(|(other, it)| cell_key(other, it) == cell_key(event, touch));
        touch.before != touch.after && last.is_some_and(|(_, last)| last.after == touch.before)
    }

    /// A schedule's story in two or three words.
    fn outcome(&self, key: Option<&Note>, replay: &Replay, answers: &[(&str, Number, Number)]) -> (&'static str, Tone) {
        let right_here = match answers {
            [] => self.right_run.is_some_and(|right_run| seen(right_run) == seen(replay)),
            _ => answers.iter().all(|(_, given, wanted)| given == wanted),
        };
        match (key, replay.right) {
            (Some(note), _) if note.tone == Tone::Bad => (note.title, Tone::Bad),
            (Some(note), None) => (note.title, note.tone),
            (None, None) => ("not seen here", Tone::Doubtful),
            (_, Some(true)) if self.words.findings.iter().any(Finding::is_error) => ("right by luck", Tone::Doubtful),
            (_, Some(true)) => ("right", Tone::Good),
            (Some(_), Some(false)) if right_here => ("lucky here", Tone::Doubtful),
            (None, Some(false)) if right_here => ("wrong elsewhere", Tone::Doubtful),
            (_, Some(false)) => ("wrong", Tone::Bad),
        }
    }
}

/// The values that each thread reads and writes, whatever the order among threads.
fn seen(replay: &Replay) -> Vec<(Thread, u64)> {
    let mut values: Vec<_> = touches(&replay.trace.events).map(|(event, touch)| (event.thread, touch.after)).collect();
    values.sort_by_key(|(thread, _)| *thread);
    values
}

fn element(arrays: &Arrays, touch: &Touch) -> Option<Number> {
    let array =
        arrays.get(array_of(touch)).filter(|array| !touch.shared && array.ty().bytes() == touch.bytes as usize)?;
    let index = usize::try_from(touch.offset / u64::from(touch.bytes)).ok()?;
    (index < array.len()).then(|| array.get(index))
}

/// The events of each step. Only a barrier that threads pass on different lines is split, into a step for each line.
fn steps(events: &[Event]) -> Vec<Range<usize>> {
    let mut end = 0;
    let chunks = events.chunk_by(|a, b| (a.launch, a.step, a.action, a.line) == (b.launch, b.step, b.action, b.line));
    let range = |chunk: &[Event]| {
        end += chunk.len();
        end - chunk.len()..end
    };
    chunks.map(range).collect()
}

fn tone(fault: Fault, right: Option<bool>) -> Tone {
    match fault {
        Fault::Unordered => Tone::Doubtful,
        Fault::Overwrites if right == Some(true) => Tone::Doubtful,
        _ => Tone::Bad,
    }
}
