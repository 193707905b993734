//! Puts a diagnosis into words: what happened, at which lines, and what to try.

mod control;
mod host;
mod misuse;
mod race;
mod stray;
mod stream;
mod undefined;

use super::{Cause, Diagnosis, Element, Finding, Location, Site};

/// The words of a finding.
#[derive(Default)]
struct Words {
    message: String,
    locations: Vec<Location>,
    notes: Vec<String>,
    help: Option<String>,
    element: Option<Element>,
}

impl Diagnosis {
    /// The same fault in words.
    pub fn finding(&self) -> Finding {
        let Self { severity, count, seed, launch, .. } = *self;
        let words = match &self.cause {
            Cause::Worded(finding) => return Finding { severity, count, seed, launch, ..(**finding).clone() },
            Cause::Race(race) => race::words(race),
            Cause::StreamRace(race) => stream::words(race),
            Cause::Host(fault) => host::words(fault),
            Cause::CopyRace(race) => misuse::copy_race(race),
            Cause::Stray(stray) => stray::words(stray),
            Cause::Undefined(undefined) => undefined::words(undefined),
            Cause::BarrierDivergence(site, other) => control::barrier_divergence(site, other),
            Cause::BarrierSkipped(site, exited) => control::barrier_skipped(site, *exited),
            Cause::OutsideMask(site, mask) => control::outside_mask(site, *mask),
            Cause::NeverArrives(site, absent, mask) => control::never_arrives(site, absent, *mask),
            Cause::Misuse(site, how) => misuse::words(site, *how),
            Cause::Halted(site, why) => control::halted(site, why),
            Cause::Unsupported(what, place) => Words::new(format!("the simulator does not support {what}"))
                .at(place, "it is used here")
                .note("this says nothing about whether the kernel is right"),
        };
        let Words { message, locations, notes, help, element } = self.in_its_launch(words);
        let (kind, threads) = (self.kind(), self.cause.sites().iter().map(|site| site.thread).collect());
        Finding { kind, severity, message, locations, notes, help, count, seed, launch, threads, element }
    }

    /// Says which line launched the kernel, and points there if the fault is on none of the user's lines.
    fn in_its_launch(&self, words: Words) -> Words {
        let Some(launch) = &self.launched_at else { return words };
        if !words.locations.is_empty() {
            return words.note(format!("in the launch at {}:{}", launch.file, launch.line));
        }
        let words = words.at([launch], "in a kernel that this launches");
        if !self.is_library_race() {
            return words;
        }
        words.help("both accesses are the library's own: harmless, unless it was given ranges that must not overlap")
    }
}

impl Words {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// Points at a place, if it is known.
    fn at<'a>(mut self, place: impl IntoIterator<Item = &'a Location>, label: impl Into<String>) -> Self {
        let label = label.into();
        self.locations.extend(place.into_iter().map(|place| Location { label: label.clone(), ..place.clone() }));
        self
    }

    /// Points at a thread's line, and says what the thread does there.
    fn by(self, site: &Site, does: &str) -> Self {
        self.at(&site.place, format!("{} {does}", site.name))
    }

    fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    fn about(self, element: Option<&Element>) -> Self {
        Self { element: element.cloned(), ..self }
    }
}
