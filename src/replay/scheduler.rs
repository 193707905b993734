//! Cuts one recorded run down to the steps around its fault, with what the cells hold after each.

use std::ops::Range;

use super::cell::{self, cell_key};
use super::marks::{self, Marked, Target};
use super::outcome::{self, Answer, Outcome};
use super::run::{Run, covers, is_at, on_lines_of, writes};
use super::window::window;
use super::{Cell, Fault, Focus, Mark, Move, Schedule, Step, Subject, Value};
use crate::analysis::{Action, Event, Remark};
use crate::finding::{Finding, Kind};
use crate::lesson::Arrays;

/// What all the schedules of one focus have in common.
pub(super) struct Scheduler<'a> {
    focus: &'a Focus,
    target: Option<Target<'a>>,
    errors: Vec<&'a Finding>,
    expected: Option<&'a Arrays>,
    right_run: Option<&'a Run>,
    /// What to call a schedule whose output matches the CPU.
    if_right: Outcome,
    cells: Vec<Cell>,
}

impl<'a> Scheduler<'a> {
    pub fn new(subject: &'a Subject<'_>, focus: &'a Focus, target: Option<Target<'a>>, runs: &'a [Run]) -> Self {
        Self {
            focus,
            target,
            errors: subject.findings.iter().filter(|finding| finding.is_error()).collect(),
            expected: subject.problem.map(|problem| &problem.expected),
            right_run: runs.iter().find(|run| run.right == Some(true)),
            if_right: match subject.outcomes {
                _ if subject.findings.iter().any(Finding::is_error) => Outcome::RightByLuck,
                [_, _, ..] => Outcome::Varies,
                _ => Outcome::Right,
            },
            cells: cell::in_focus(focus, runs),
        }
    }

    pub fn into_cells(self) -> Vec<Cell> {
        self.cells
    }

    pub fn schedule(&self, run: &Run) -> Schedule {
        let answers = self.expected.map_or(Vec::new(), |expected| outcome::answers(&self.cells, run, expected));
        let marks = self.marks(run, &answers);
        let key = marks.iter().rev().filter(|mark| self.is_on_target(mark, run)).max_by_key(|it| self.rank(it, run));

        let all = steps(run.events());
        let step_of = |event: usize| all.partition_point(|step| step.end <= event);
        let others = key.iter().flat_map(|key| self.others(key, run)).map(step_of);
        let shown = window(all.len(), key.map(|key| step_of(key.at)), others.collect());

        let (mut steps, mut next) = (Vec::new(), 0);
        let start = self.values_at(run, shown.first().map_or(0, |&first| all[first].start));
        let mut values = start.clone();
        for &index in &shown {
            let events = all[index].clone();
            if index > next {
                values = self.values_at(run, events.start);
            }
            let here = marks.iter().rev().filter(|mark| events.contains(&mark.at));
            let mark = key.filter(|key| events.contains(&key.at)).or(here.clone().max_by_key(|it| self.rank(it, run)));
            let undoing =
                here.filter(|it| matches!(it.fault, Fault::LostUpdate { seen: true, .. } | Fault::Overwrites));
            let first = &run.events()[events.start];
            let moves: Vec<_> = events.clone().map(|at| self.make_move(run, at)).collect();
            for (cell, it) in moves.iter().filter_map(|it| Some((it.cell?, it))) {
                values[cell] = self.left_by(it, values[cell]);
            }
            steps.push(Step {
                skipped: index - next,
                launch: first.launch,
                file: first.file.clone(),
                line: first.line,
                moves,
                values: values.clone(),
                mark: mark.map(|mark| self.mark(mark, run)),
                undone: undoing.map(|it| it.others[0]).collect(),
            });
            next = index + 1;
        }

        let key = key.and_then(|key| shown.iter().position(|&index| index == step_of(key.at)));
        let key_mark = key.and_then(|key| steps[key].mark.as_ref());
        let outcome = Outcome::of(run, self.right_run, key_mark, &answers, self.if_right);
        let goes_on = next < all.len() || run.history.trace.truncated;
        Schedule { seed: run.seed, start, steps, key, goes_on, answers, right: run.right, outcome }
    }

    fn marks(&self, run: &Run, answers: &[Answer]) -> Vec<Marked> {
        let mut marks = marks::of_errors(run, &self.errors, self.right_run.filter(|_| run.right == Some(false)));
        if let (Some(Target::WrongOutput), Some(output)) = (self.target, self.focus.cells.first()) {
            let wrong = answers.iter().any(|it| self.cells[it.cell].address == output.address && it.given != it.wanted);
            let sets =
                |event: &Event| writes(event) && event.touch.as_ref().is_some_and(|it| covers(it, output.address));
            let last = run.events().iter().rposition(sets).filter(|_| wrong && run.right == Some(false));
            marks.extend(last.map(|at| Marked { at, fault: Fault::WrongOutput, others: Vec::new() }));
        }
        marks.sort_by_key(|mark| mark.at);
        marks
    }

    fn is_on_target(&self, mark: &Marked, run: &Run) -> bool {
        match self.target {
            Some(Target::Error(error)) => {
                let on_line = error.locations.iter().any(|place| is_at(&run.events()[mark.at], place));
                // On the race's further lines, a mark must be known to spoil the answer.
                let spoils = matches!(mark.fault, Fault::Early(_) | Fault::Late(_)) || self.destroys_answer(mark, run);
                mark.shows(error, run.events()) || error.kind == Kind::DataRace && on_line && spoils
            }
            Some(Target::WrongOutput) => mark.fault == Fault::WrongOutput,
            None => false,
        }
    }

    fn rank(&self, mark: &Marked, run: &Run) -> (u8, bool) {
        (mark.fault.rank(), self.destroys_answer(mark, run))
    }

    /// Whether a write finds in its cell what a right run leaves there, and changes it.
    fn destroys_answer(&self, mark: &Marked, run: &Run) -> bool {
        let event = &run.events()[mark.at];
        let last = self.right_run.and_then(|right| right.events().iter().rfind(|it| cell_key(it) == cell_key(event)));
        let touches = event.touch.as_ref().zip(last.and_then(|last| last.touch.as_ref()));
        touches.is_some_and(|(touch, last)| touch.before != touch.after && touch.before == last.after)
    }

    /// Of the events that a mark collides with: the one that it speaks of, and the one that the followed race names.
    fn others(&self, mark: &Marked, run: &Run) -> Vec<usize> {
        let events = run.events();
        let named = self.target.and_then(Target::error).and_then(|error| {
            let on_lines = mark.others.iter().filter(|&&other| on_lines_of(error, &events[mark.at], &events[other]));
            on_lines.min_by_key(|&&other| !error.threads.contains(&events[other].thread))
        });
        let mut others: Vec<_> = mark.others.first().into_iter().chain(named).copied().collect();
        others.dedup();
        others
    }

    fn mark(&self, marked: &Marked, run: &Run) -> Mark {
        let (events, event) = (run.events(), &run.events()[marked.at]);
        let together = |at: &usize| (events[*at].launch, events[*at].step) == (event.launch, event.step);
        let (mut others, mut absent) = (self.others(marked, run), Vec::new());
        if let Some(Remark::Divergent(exited)) = run.history.remarks.get(&marked.at) {
            others.extend((0..events.len()).filter(together).filter(|&at| events[at].line != event.line));
            absent.clone_from(exited);
        }
        Mark {
            fault: marked.fault.clone(),
            at: self.make_move(run, marked.at),
            others: others.into_iter().map(|other| self.make_move(run, other)).collect(),
            absent,
            harms: match marked.fault {
                Fault::Unordered => false,
                Fault::Overwrites => run.right != Some(true),
                _ => true,
            },
        }
    }

    fn make_move(&self, run: &Run, id: usize) -> Move {
        let event = &run.events()[id];
        let cell = cell_key(event).and_then(|key| self.cells.iter().position(|cell| cell.key() == key));
        let (before, after) = match &event.touch {
            Some(touch) => {
                let inside = cell.is_some_and(|cell| !self.cells[cell].outside);
                let value = |bits, known| if known { Value::Bits(bits) } else { Value::Undefined };
                let known = match event.action {
                    Action::Write => true,
                    Action::Atomic => inside,
                    _ => inside && touch.defined,
                };
                let held = match run.history.remarks.get(&id) {
                    Some(&Remark::Stale { newest }) => newest,
                    _ => touch.before,
                };
                (value(held, inside && touch.defined), value(touch.after, known))
            }
            None => (Value::Undefined, Value::Undefined),
        };
        Move { id, thread: event.thread, action: event.action, line: event.line, cell, before, after }
    }

    /// What a cell that held `value` holds after a move. Outside an array, it is the last value that was written there.
    fn left_by(&self, it: &Move, value: Value) -> Value {
        match it.action {
            Action::Read if it.cell.is_some_and(|cell| self.cells[cell].outside) => value,
            Action::Read => it.before,
            _ => it.after,
        }
    }

    /// What each cell holds just before an event, going by the next access to it or else the last.
    fn values_at(&self, run: &Run, at: usize) -> Vec<Value> {
        let value = |cell: &Cell| {
            let on_it = |&id: &usize| cell_key(&run.events()[id]) == Some(cell.key());
            let next = (at..run.events().len()).find(on_it).map(|id| self.make_move(run, id).before);
            let last = || (0..at).rfind(on_it).map(|id| self.left_by(&self.make_move(run, id), Value::Undefined));
            next.or_else(last).unwrap_or(Value::Undefined)
        };
        self.cells.iter().map(value).collect()
    }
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
