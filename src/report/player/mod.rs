//! The player: a finding's threads and memory cells, step by step, under several schedules.
//!
//! `cast` picks the threads and cells, each `subject` is run again to trace them, `faults` finds the steps that go wrong,
//! and `scene` puts a trace into words. The result is a `script`, which `player.js` only draws.

mod cast;
mod faults;
mod harm;
mod pairs;
mod scene;
mod script;
mod subject;
mod words;

use std::collections::BTreeSet;

pub use subject::Judged;

use crate::finding::{Finding, Kind, Thread};
use crate::lesson::{self, Problem};
#[cfg(unix)]
use crate::program::{self, Series};
use crate::runner::Runner;
use cast::Cast;
use scene::Set;
use script::{Scene, Tone, Version};
use subject::{OfStage, Replay, Subject};

/// The most schedules that a reader is offered, and how many are offered even if they tell the same story.
const MOST_SCHEDULES: usize = 4;
const USUAL_SCHEDULES: usize = 3;

/// What to show. The default follows the first error that names its threads.
#[derive(Clone, Debug, Default)]
pub struct Wishes {
    /// How many such errors to pass over.
    pub skip: usize,
    /// These rows, and not the finding's.
    pub threads: Vec<Thread>,
    /// These boxes, named as findings name them.
    pub cells: Vec<String>,
    /// These schedules.
    pub seeds: Vec<u64>,
    /// If the finding's own threads come to no harm, look for others that do. That takes many more runs.
    pub harm: bool,
}

/// Why there is no player.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The lesson cannot be used.
    #[error(transparent)]
    Lesson(#[from] lesson::Error),
    /// The program cannot be run again.
    #[cfg(unix)]
    #[error(transparent)]
    Program(#[from] program::Error),
    /// A wish names a cell that the threads never touch.
    #[error("the threads do not touch `{cell}`; choose from {known}")]
    NoSuchCell {
        /// As it was given.
        cell: String,
        /// Some that they do touch.
        known: String,
    },
}

/// The HTML of a player for kernels on one case, cut down to the first one's finding. `None` if it has none to follow.
pub fn of_kernels(
    runner: &Runner<'_>,
    problem: &Problem,
    kernels: &[Judged<'_>],
    wishes: &Wishes,
) -> Result<Option<String>, Error> {
    let plan = |judged: &Judged<'_>| runner.lesson().plan(judged.stage).text().to_owned();
    let same_plan = |judged| kernels.first().map(plan) == Some(plan(judged));
    let mut subjects: Vec<_> =
        kernels.iter().map(|judged| OfStage { runner, problem, judged, same_plan: same_plan(judged) }).collect();
    direct(&mut subjects, wishes)
}

/// The same for a whole program, which runs again for each trace.
#[cfg(unix)]
pub(crate) fn of_program(
    series: &mut Series<'_>,
    findings: &[Finding],
    source: &dyn Fn(&str) -> Option<String>,
) -> Result<Option<String>, Error> {
    direct(&mut [subject::OfProgram { series, findings, source }], &Wishes::default())
}

/// Whether the player can follow a finding. A hang has no step at which it happens.
pub(crate) fn can_follow(finding: &Finding) -> bool {
    finding.is_error() && finding.kind != Kind::Hang && !finding.threads.is_empty()
}

fn direct<S: Subject>(subjects: &mut [S], wishes: &Wishes) -> Result<Option<String>, Error> {
    let Some(first) = subjects.first_mut() else { return Ok(None) };
    let Some(finding) = first.findings().iter().filter(|finding| can_follow(finding)).nth(wishes.skip).cloned() else {
        return Ok(None);
    };
    let mut cast = Cast::of_finding(first, &finding, wishes)?;
    let mut versions = vec![film(first, &cast, wishes)?];
    if wishes.harm && versions[0].scenes.iter().all(|scene| scene.fault().is_none_or(|note| note.tone != Tone::Bad)) {
        let harmful = harm::harmful(first, &finding)?;
        cast = Cast::of_finding(first, &harmful, wishes)?;
        versions[0] = film(first, &cast, wishes)?;
    }
    // Some faults lie in what a trace does not hold, such as a shuffle or a pointer that leads nowhere.
    if versions[0].scenes.iter().all(|scene| scene.key.is_none()) {
        return Ok(None);
    }
    for subject in &mut subjects[1..] {
        let cast = cast.again_in(subject)?;
        versions.push(film(subject, &cast, wishes)?);
    }
    let listing = |(version, subject): (&Version, &S)| script::sources(version, &|file| subject.source(file));
    Ok(Some(script::html(&versions, versions.iter().zip(&*subjects).map(listing))))
}

/// Traces the cast under many seeds, and keeps the schedules that are worth watching.
fn film<S: Subject>(subject: &mut S, cast: &Cast, wishes: &Wishes) -> Result<Version, Error> {
    // A run that hangs costs its whole budget of steps.
    let tries = if subject.findings().iter().any(|finding| finding.kind == Kind::Hang) { 0 } else { S::SEEDS };
    let seeds: Vec<_> = match wishes.seeds[..] {
        [] => [0, cast.seed].into_iter().chain(1..tries).collect(),
        _ => wishes.seeds.clone(),
    };
    let mut replays: Vec<Replay> = Vec::new();
    for seed in seeds {
        if replays.iter().all(|replay| replay.seed != seed) {
            replays.push(subject.replay(seed, cast.filter())?.with_written_values());
        }
    }
    let set = Set::new(cast, subject.findings(), subject.expected(), &replays);
    let scenes: Vec<_> = replays.iter().map(|replay| set.scene(replay)).collect();
    let scenes = if wishes.seeds.is_empty() { most_varied(scenes, cast.seed) } else { scenes };
    Ok(Version { name: subject.name(), threads: words::rows(&cast.threads), cells: set.cells(), scenes })
}

/// Seed 0 and the finding's seed, then schedules that end in another way, then ones that only differ in their order.
fn most_varied(scenes: Vec<Scene>, finding_seed: u64) -> Vec<Scene> {
    type Differ<'a> = &'a dyn Fn(&Scene, &Scene) -> bool;
    let reordered = |a: &Scene, b: &Scene| !a.order().eq(b.order());
    let story = |scene: &Scene| scene.fault().map(|note| (note.title, note.tone));
    let rounds: [(usize, Differ<'_>); 4] = [
        (MOST_SCHEDULES, &|new, kept| new.seed == finding_seed && reordered(new, kept)),
        (MOST_SCHEDULES, &|new, kept| story(new) != story(kept) && new.key.is_some()),
        (MOST_SCHEDULES, &|new, kept| new.key.is_some() && new.last_values() != kept.last_values()),
        (USUAL_SCHEDULES, &|new, kept| !new.steps.is_empty() && reordered(new, kept)),
    ];
    let mut kept = BTreeSet::from([0]);
    for (most, differ) in rounds {
        for (index, scene) in scenes.iter().enumerate() {
            if kept.len() < most && kept.iter().all(|&known| differ(scene, &scenes[known])) {
                kept.insert(index);
            }
        }
    }
    let mut scenes: Vec<_> = (0..).zip(scenes).filter(|(index, _)| kept.contains(index)).map(|it| it.1).collect();
    scenes.sort_by_key(|scene| scene.seed);
    scenes
}
