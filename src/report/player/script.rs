//! What `player.js` draws, as plain data, and the HTML that carries it. The script's `@typedef`s mirror these types.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};

use crate::report::html::{self, Language, Line, Tone};

/// How many lines are shown on each side of one that the player visits.
const CONTEXT: usize = 3;

#[derive(Serialize)]
pub(super) struct Script {
    /// What the reader chooses between, if there are several versions.
    pub choice: &'static str,
    pub versions: Vec<Version>,
}

/// One kernel, or one error.
#[derive(Serialize)]
pub(super) struct Version {
    pub name: String,
    pub verdict: Option<Badge>,
    pub case: Option<String>,
    #[serde(flatten)]
    pub grid: Grid,
}

#[derive(Serialize)]
pub(super) struct Grid {
    pub rows: Vec<Label>,
    /// The boxes.
    pub cells: Vec<Label>,
    pub schedules: Vec<Schedule>,
}

#[derive(Serialize)]
pub(super) struct Label {
    pub name: String,
    pub detail: String,
}

/// A few words in a colour.
#[derive(Serialize)]
pub(super) struct Badge {
    pub text: String,
    pub tone: Tone,
}

#[derive(Serialize)]
pub(super) struct Schedule {
    #[serde(serialize_with = "as_text")]
    pub seed: u64,
    pub outcome: Badge,
    /// What the boxes hold before the first step.
    pub start: Vec<String>,
    pub opening: String,
    pub steps: Vec<Step>,
    /// The step that shows the fault best.
    pub key: Option<usize>,
    pub ending: String,
}

/// One column.
#[derive(Serialize)]
pub(super) struct Step {
    pub file: String,
    pub line: u32,
    /// What parts it from the step before: a new launch, or steps that are left out.
    pub edge: Option<String>,
    pub moves: Vec<Move>,
    pub text: String,
    pub note: Option<Note>,
    /// What the boxes hold afterwards.
    pub values: Vec<String>,
}

/// One row's part in a step.
#[derive(Serialize)]
pub(super) struct Move {
    pub row: usize,
    /// Its style, and without any hyphen, its name.
    pub action: &'static str,
    pub cell: Option<usize>,
    pub value: String,
    /// What stands below that, in small print.
    pub detail: String,
}

/// What goes wrong in a step.
#[derive(Serialize)]
pub(super) struct Note {
    pub tone: Tone,
    pub title: &'static str,
    pub text: String,
    /// The move at fault, and then those that it collides with: each as its step and its place there.
    pub moves: Vec<(usize, usize)>,
    /// The writes that this step wipes out, likewise.
    pub undone: Vec<(usize, usize)>,
}

/// JavaScript's numbers cannot hold every seed.
fn as_text<S: Serializer>(seed: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(seed)
}

impl Move {
    pub fn new(row: usize, action: &'static str) -> Self {
        Self { row, action, cell: None, value: String::new(), detail: String::new() }
    }
}

impl Script {
    /// The element that `player.js` brings to life. `sources` has the text of each version's files.
    pub fn html<'a>(&self, sources: impl Iterator<Item = &'a BTreeMap<String, String>>) -> String {
        // Inside a script element only `<` can end the text early.
        let json = serde_json::to_string(self).unwrap_or_default().replace('<', "\\u003c");
        let listing = |(version, sources)| format!(r#"<div class="sources">{}</div>"#, listings(version, sources));
        let listings: String = self.versions.iter().zip(sources).map(listing).collect();
        let script = format!(r#"<script type="application/json">{json}</script>"#);
        format!(r#"<div class="player">{script}<noscript>The player needs JavaScript.</noscript>{listings}</div>"#)
    }
}

/// The lines that a version's steps visit, with a few around each.
fn listings(version: &Version, sources: &BTreeMap<String, String>) -> String {
    let mut visited = BTreeMap::<&str, BTreeSet<usize>>::new();
    for step in version.grid.schedules.iter().flat_map(|schedule| &schedule.steps) {
        visited.entry(&step.file).or_default().insert(step.line as usize);
    }
    let listing = |(file, visited): (&str, BTreeSet<usize>)| {
        let near = |number: usize| visited.range(number.saturating_sub(CONTEXT)..=number + CONTEXT).next().is_some();
        let mut lines = Vec::new();
        for (number, html) in (1..).zip(html::highlight(sources.get(file)?, Language::Cuda)).filter(|it| near(it.0)) {
            lines.extend((!lines.is_empty() && !near(number - 1)).then(Line::gap));
            lines.push(Line { margin: number.to_string(), html, class: "" });
        }
        Some(html::listing(file, lines))
    };
    visited.into_iter().filter_map(listing).collect()
}
