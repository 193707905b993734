//! Lays out a replay of threads: a row for each thread, and a column for each instruction of a warp.

use super::labels;
use super::script::{self, Grid, Note};
use super::words::Words;
use crate::replay::{Schedule, Step, Threads};

pub(super) fn grid(replay: &Threads) -> Grid {
    let words = Words { replay };
    Grid {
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
        .filter_map(|it| {
            Some(script::Move {
                cell: it.cell,
                value: words.brief(it),
                detail: it.cell.map(|cell| words.replay.cells[cell].name.clone()).unwrap_or_default(),
                ..script::Move::new(row(it.thread)?, labels::action(it.action))
            })
        })
        .collect();
    let absent = step.mark.iter().flat_map(|mark| &mark.absent);
    moves.extend(absent.filter_map(|&thread| row(thread)).map(|row| script::Move::new(row, "exited")));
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
