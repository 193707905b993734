//! Draws the player: a replay's threads or streams, step by step.
//!
//! `threads` and `streams` each lay out one kind of replay. The result is a `script`, which `player.js` only draws.

mod labels;
mod script;
mod streams;
mod threads;
mod words;

pub use crate::compat::player::{Judged, Wishes, of_kernels};
pub use crate::replay::Error;

use crate::replay::{Replay, View};
use script::{Script, Version};

/// The HTML of a player that offers these replays. `None` if there are none.
#[doc(hidden)]
pub fn html(replays: &[Replay]) -> Option<String> {
    let first = replays.first()?;
    let of_one_subject = replays.iter().all(|replay| replay.name == first.name);
    let version = |(number, replay): (usize, &Replay)| Version {
        name: match &replay.error {
            Some(error) if of_one_subject && replays.len() > 1 => labels::error(number, error),
            _ => replay.name.clone(),
        },
        verdict: replay.verdict.filter(|_| !of_one_subject).map(labels::verdict),
        case: replay.case.clone(),
        grid: match &replay.view {
            View::Threads(view) => threads::grid(view),
            View::Streams(view) => streams::grid(view, replay.error.as_ref()),
        },
    };
    let versions = (1..).zip(replays).map(version).collect();
    let script = Script { choice: if of_one_subject { "Error" } else { "Kernel" }, versions };
    Some(script.html(replays.iter().map(|replay| &replay.sources)))
}
