//! Draws the player: a replay's threads and memory cells, step by step, under several schedules.
//!
//! `words` tells each step, and `labels` names everything else. The result is a `script`, which `player.js` only draws.

mod labels;
mod script;
mod words;

pub use crate::compat::player::{Judged, Wishes, of_kernels};
pub use crate::replay::Error;

use crate::replay::{Replay, Schedule, Step};
use script::{Note, Script, Version};
use words::Words;

/// The HTML of a player that offers these replays. `None` if there are none.
#[doc(hidden)]
pub fn html(replays: &[Replay]) -> Option<String> {
    let first = replays.first()?;
    let of_one_subject = replays.iter().all(|replay| replay.name == first.name);
    let version = |(number, replay): (usize, &Replay)| {
        let name = match &replay.error {
            Some(error) if of_one_subject && replays.len() > 1 => labels::error(number, error),
            _ => replay.name.clone(),
        };
        let verdict = replay.verdict.filter(|_| !of_one_subject).map(labels::verdict);
        version(replay, name, verdict)
    };
    let versions = (1..).zip(replays).map(version).collect();
    let script = Script { choice: if of_one_subject { "Error" } else { "Kernel" }, versions };
    Some(script.html(replays.iter().map(|replay| &replay.sources)))
}

fn version(replay: &Replay, name: String, verdict: Option<script::Badge>) -> Version {
    let words = Words { replay };
    Version {
        name,
        verdict,
        case: replay.case.clone(),
        rows: replay.threads.iter().map(labels::row).collect(),
        cells: replay.cells.iter().map(labels::cell).collect(),
        schedules: replay.schedules.iter().map(|it| schedule(&words, it)).collect(),
    }
}

fn schedule(words: &Words<'_>, schedule: &Schedule) -> script::Schedule {
    let befores = [None].into_iter().chain(schedule.steps.iter().map(Some));
    script::Schedule {
        seed: schedule.seed,
        outcome: labels::outcome(schedule),
        start: words.values(&schedule.start),
        opening: words.opening(schedule),
        steps: schedule.steps.iter().zip(befores).map(|(it, before)| step(words, schedule, it, before)).collect(),
        key: schedule.key,
        ending: words.ending(schedule),
    }
}

fn step(words: &Words<'_>, schedule: &Schedule, step: &Step, before: Option<&Step>) -> script::Step {
    let place = |id: usize| {
        let within = |(index, step): (usize, &Step)| Some((index, step.moves.iter().position(|it| it.id == id)?));
        schedule.steps.iter().enumerate().find_map(within)
    };
    let row = |thread| words.replay.threads.iter().position(|&it| it == thread);
    let mut moves: Vec<_> = (step.moves.iter())
        .filter_map(|it| Some(script::Move::of(row(it.thread)?, it.action, it.cell, words.brief(it))))
        .collect();
    let absent = step.mark.iter().flat_map(|mark| &mark.absent);
    moves.extend(absent.filter_map(|&thread| row(thread)).map(script::Move::absent));
    let note = step.mark.as_ref().map(|mark| {
        let own = place(mark.at.id);
        let absent = own.into_iter().flat_map(|(index, _)| (step.moves.len()..moves.len()).map(move |at| (index, at)));
        Note {
            tone: labels::tone(mark),
            title: labels::title(&mark.fault),
            text: words.mark(mark, schedule),
            moves: own.into_iter().chain(mark.others.iter().filter_map(|it| place(it.id))).chain(absent).collect(),
            undone: step.undone.iter().filter_map(|&id| place(id)).collect(),
        }
    });
    script::Step {
        file: step.file.clone(),
        line: step.line,
        edge: before.and_then(|before| labels::edge(before, step)),
        moves,
        text: words.step(step, before, &schedule.start),
        note,
        values: words.values(&step.values),
    }
}
