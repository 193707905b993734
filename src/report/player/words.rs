//! Everything that the player says. Backticks mark code.

use super::cast::{Cast, array_of, writes};
use super::faults::{Fault, Mark};
use super::pairs::WARP;
use super::script::Label;
use crate::analysis::{Action, Event, Touch};
use crate::finding::{Finding, Kind, Thread};
use crate::lesson::Number;
use crate::report::table::counted;

/// What a box shows until somebody writes it.
pub(super) const UNWRITTEN: &str = "?";

pub(super) struct Words<'a> {
    pub cast: &'a Cast,
    pub findings: &'a [Finding],
}

pub(super) fn rows(threads: &[Thread]) -> Vec<Label> {
    let label = |it: &Thread| Label {
        name: format!("thread {}", it.thread),
        detail: format!("block {}, warp {}", it.block, it.thread / WARP),
    };
    threads.iter().map(label).collect()
}

impl Words<'_> {
    pub fn before(&self, touch: &Touch) -> String {
        if touch.defined { self.value(touch, touch.before) } else { UNWRITTEN.into() }
    }

    pub fn after(&self, event: &Event, touch: &Touch) -> String {
        if writes(event) { self.value(touch, touch.after) } else { self.before(touch) }
    }

    /// The values of an event, for its place in the grid.
    pub fn brief(&self, event: &Event) -> String {
        match &event.touch {
            Some(touch) if event.action == Action::Atomic => {
                format!("{} → {}", self.before(touch), self.after(event, touch))
            }
            Some(touch) => self.after(event, touch),
            None => String::new(),
        }
    }

    pub fn changed_unseen(&self, touch: &Touch) -> String {
        format!("Meanwhile, out of view, `{}` has become {}. ", touch.element.name, self.before(touch))
    }

    pub fn step(&self, events: &[Event]) -> String {
        let alike = events.chunk_by(|a, b| a.thread != b.thread && self.deed(a, "") == self.deed(b, ""));
        let clause = |group: &[Event]| {
            let mut threads: Vec<_> = group.iter().map(|event| event.thread).collect();
            threads.sort();
            format!("{} {}", self.who(&threads), self.deed(&group[0], if group.len() == 1 { "s" } else { "" }))
        };
        let clauses = alike.map(clause).collect::<Vec<_>>().join("; ");
        let together = events[0].touch.is_some() && events.iter().any(|event| event.thread != events[0].thread);
        if together { format!("In one instruction of their warp, {clauses}.") } else { capital(&clauses) + "." }
    }

    /// A mark's title and explanation.
    pub fn fault(&self, mark: &Mark, events: &[Event]) -> (&'static str, String) {
        let (event, other) = (&events[mark.at], mark.other.map(|other| &events[other]));
        if let Fault::Reported(index) = mark.fault {
            let finding = &self.findings[index];
            return (title(finding.kind), capital(&finding.message) + ".");
        }
        let Some(touch) = &event.touch else { return (title(Kind::DataRace), String::new()) };
        let (me, them) =
            (self.who(&[event.thread]), other.map_or("another thread".into(), |it| self.who(&[it.thread])));
        let (cell, found, left) = (&touch.element.name, self.before(touch), self.after(event, touch));
        let theirs = other.map_or(String::new(), |it| format!("the {} by {them} on line {}", noun(it), it.line));
        let (title, text) = match mark.fault {
            Fault::LostUpdate(read) => (
                "update lost",
                format!(
                    "{me} read `{cell}` when it held {}. Since then {them} has made it {found}, and {me} writes its \
                     {left} as if that had never happened.",
                    self.value(touch, read)
                ),
            ),
            Fault::Early(right) => (
                "read too early",
                format!(
                    "a run that goes right reads {} here, but {theirs} is still to come.",
                    self.value(touch, right)
                ),
            ),
            Fault::Late(right) => (
                "read too late",
                format!("a run that goes right reads {} here, but {theirs} has replaced it.", self.value(touch, right)),
            ),
            Fault::Overwrites => (
                "overwritten",
                format!(
                    "{me} replaces the {found} that {them} wrote. Nothing orders their writes, and the last one stays."
                ),
            ),
            Fault::Unordered | Fault::Reported(_) => (
                title(Kind::DataRace),
                format!(
                    "nothing orders this {} by {me} after {theirs}. On a GPU it may take effect first.",
                    noun(event)
                ),
            ),
        };
        (title, capital(&text))
    }

    pub fn opening(seed: u64, steps_before: usize, empty: bool) -> String {
        let schedule = match seed {
            0 => "Seed 0 runs the lanes of a warp in step, as hardware usually does.".into(),
            _ => format!("Seed {seed} is another order of the same threads that CUDA allows."),
        };
        match steps_before {
            _ if empty => format!("{schedule} These threads touch none of these cells in it."),
            0 => schedule,
            count => format!("{schedule} We join it after {}.", counted(count as u64, "step")),
        }
    }

    pub fn ending(cut_short: bool, answers: &[(&str, Number, Number)], right: Option<bool>) -> String {
        let answer = |(name, given, wanted): &(&str, Number, Number)| match given == wanted {
            true => format!("`{name}` ends as {given}, as on the CPU."),
            false => format!("`{name}` ends as {given}, and the CPU has {wanted}."),
        };
        let run = right.map(|right| match right {
            true => "The run's output is right.",
            false if !answers.is_empty() && answers.iter().all(|it| it.1 == it.2) => "Other elements are wrong.",
            false => "The run's output is wrong.",
        });
        let cut = cut_short.then(|| "The threads go on from here.".to_owned());
        cut.into_iter().chain(answers.iter().map(answer)).chain(run.map(Into::into)).collect::<Vec<_>>().join(" ")
    }

    /// What a thread does. `s` is the ending of the verb.
    fn deed(&self, event: &Event, s: &str) -> String {
        let Some(touch) = &event.touch else {
            return match event.action {
                Action::Fence => format!("execute{s} a memory fence"),
                Action::SyncWarp => format!("leave{s} a `__syncwarp`"),
                _ => format!("leave{s} the block's barrier"),
            };
        };
        let (cell, before, after) = (&touch.element.name, self.before(touch), self.after(event, touch));
        match event.action {
            Action::Read if !touch.defined => format!("read{s} `{cell}`, which holds nothing defined"),
            Action::Read => format!("read{s} {before} from `{cell}`"),
            Action::Atomic if before == after => format!("leave{s} `{cell}` at {after}, atomically"),
            Action::Atomic => format!("change{s} `{cell}` from {before} to {after}, atomically"),
            _ => format!("write{s} {after} to `{cell}`"),
        }
    }

    /// Threads of one block. The block is named only if the cast has several.
    fn who(&self, threads: &[Thread]) -> String {
        let numbers: Vec<_> = threads.iter().map(|it| it.thread.to_string()).collect();
        let listed = match &numbers[..] {
            [most @ .., last] if !most.is_empty() => format!("threads {} and {last}", most.join(", ")),
            _ => format!("thread {}", numbers.concat()),
        };
        let block = threads[0].block;
        if self.cast.threads.iter().all(|it| it.block == block) { listed } else { format!("{listed} of block {block}") }
    }

    fn value(&self, touch: &Touch, bits: u64) -> String {
        let float = touch.float || self.cast.float_arrays.contains(array_of(touch));
        let number = match (touch.bytes, float) {
            (4, true) => Number::Single(f32::from_bits(bits as u32)),
            (8, true) => Number::Double(f64::from_bits(bits)),
            (2, true) => return format!("{bits:#06x}"),
            (4, false) => Number::Int((bits as i32).into()),
            _ => Number::Int(bits as i64),
        };
        number.to_string()
    }
}

fn title(kind: Kind) -> &'static str {
    match kind {
        Kind::DataRace => "race",
        Kind::OutOfBounds => "out of bounds",
        Kind::Uninitialized => "never written",
        Kind::BarrierDivergence => "barriers differ",
        _ => "fault",
    }
}

fn noun(event: &Event) -> &'static str {
    match event.action {
        Action::Read => "read",
        Action::Atomic => "atomic",
        _ => "write",
    }
}

fn capital(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
