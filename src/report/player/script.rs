//! What `player.js` draws, as plain data, and the HTML that carries it. The script's `@typedef`s mirror these types.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};

use crate::analysis::Action;
use crate::report::html::{self, Language, Line};

/// How many lines are shown on each side of one that the player visits.
const CONTEXT: usize = 3;

#[derive(Serialize)]
pub(super) struct Label {
    pub name: String,
    pub detail: String,
}

/// One kernel.
#[derive(Serialize)]
pub(super) struct Version {
    pub name: String,
    /// The rows.
    pub threads: Vec<Label>,
    /// The boxes.
    pub cells: Vec<Label>,
    pub scenes: Vec<Scene>,
}

/// One schedule.
#[derive(Serialize)]
pub(super) struct Scene {
    #[serde(serialize_with = "as_text")]
    pub seed: u64,
    pub outcome: &'static str,
    pub tone: Tone,
    /// What the boxes hold before the first step.
    pub start: Vec<String>,
    pub opening: String,
    pub steps: Vec<Step>,
    /// The step that shows the fault best.
    pub key: Option<usize>,
    pub ending: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Tone {
    Good,
    Doubtful,
    Bad,
}

/// One instruction of one warp, or one barrier.
#[derive(Serialize)]
pub(super) struct Step {
    pub file: String,
    pub line: u32,
    /// Its launch, counted from 1, if that is not the launch of the step before.
    pub launch: Option<u32>,
    pub moves: Vec<Move>,
    pub text: String,
    pub note: Option<Note>,
    /// What the boxes hold afterwards.
    pub values: Vec<String>,
}

/// One thread's part in a step.
#[derive(Serialize)]
pub(super) struct Move {
    pub row: usize,
    pub action: Action,
    pub cell: Option<usize>,
    pub value: String,
}

/// What goes wrong in a step.
#[derive(Serialize)]
pub(super) struct Note {
    pub tone: Tone,
    pub title: &'static str,
    pub text: String,
    /// The move at fault, and the one that it collides with if that is in view: each as its step and its place there.
    pub moves: Vec<(usize, usize)>,
    /// The writes that this step wipes out, likewise.
    pub undone: Vec<(usize, usize)>,
}

/// JavaScript's numbers cannot hold every seed.
fn as_text<S: Serializer>(seed: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(seed)
}

impl Scene {
    /// Who does what when, without the values.
    pub fn order(&self) -> impl Iterator<Item = (usize, usize, Action, Option<usize>)> {
        let steps = self.steps.iter().enumerate();
        steps.flat_map(|(index, step)| step.moves.iter().map(move |it| (index, it.row, it.action, it.cell)))
    }

    /// What goes wrong at the key step.
    pub fn fault(&self) -> Option<&Note> {
        self.steps[self.key?].note.as_ref()
    }

    pub fn last_values(&self) -> &[String] {
        self.steps.last().map_or(&self.start, |step| &step.values)
    }
}

/// The element that `player.js` brings to life. `listings` has each version's source.
pub(super) fn html(versions: &[Version], listings: impl Iterator<Item = String>) -> String {
    // Inside a script element only `<` can end the text early.
    let json = serde_json::to_string(versions).unwrap_or_default().replace('<', "\\u003c");
    let listings: String = listings.map(|it| format!(r#"<div class="sources">{it}</div>"#)).collect();
    let script = format!(r#"<script type="application/json">{json}</script>"#);
    format!(r#"<div class="player">{script}<noscript>The player needs JavaScript.</noscript>{listings}</div>"#)
}

/// The lines that a version's steps visit, with a few around each.
pub(super) fn sources(version: &Version, source: &dyn Fn(&str) -> Option<String>) -> String {
    let mut visited = BTreeMap::<&str, BTreeSet<usize>>::new();
    for step in version.scenes.iter().flat_map(|scene| &scene.steps) {
        visited.entry(&step.file).or_default().insert(step.line as usize);
    }
    let listing = |(file, visited): (&str, BTreeSet<usize>)| {
        let near = |number: usize| visited.range(number.saturating_sub(CONTEXT)..=number + CONTEXT).next().is_some();
        let mut lines = Vec::new();
        for (number, html) in (1..).zip(html::highlight(&source(file)?, Language::Cuda)).filter(|line| near(line.0)) {
            lines.extend((!lines.is_empty() && !near(number - 1)).then(Line::gap));
            lines.push(Line { margin: number.to_string(), html, class: "" });
        }
        Some(html::listing(file, lines))
    };
    visited.into_iter().filter_map(listing).collect()
}
