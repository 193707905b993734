//! Counts what a class did in one lesson. Every count is of students, however often each made the mistake.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::grade::grades::Mark;
use crate::lesson::Points;

/// The most bars among the scores, and the most lines of code that are listed.
const BARS: u64 = 11;
const LINES: usize = 5;

pub(super) type Counts = Vec<(String, usize)>;

pub(super) struct Statistics {
    /// The scores that were given, from the lowest.
    pub scores: Vec<Points>,
    /// How many have a score in each range, from the highest.
    pub spread: Counts,
    /// From the most common.
    pub faults: Counts,
    /// The lines of code that errors point at, from the most common.
    pub lines: Counts,
    /// How many lost each part, in the manifest's order.
    pub parts: Counts,
}

impl Statistics {
    pub fn of(marks: &[&Mark], max_score: Points) -> Self {
        let whole = |points: Points| points.as_f64() as u64;
        let max_score = whole(max_score);
        let mut scores: Vec<_> = marks.iter().filter_map(|mark| mark.score).collect();
        scores.sort_unstable();
        let step = max_score / BARS + 1;
        let range = |bar: u64| {
            let (low, high) = (bar * step, (bar * step).saturating_add(step - 1).min(max_score));
            let label = if low == high { low.to_string() } else { format!("{low}–{high}") };
            (label, scores.iter().filter(|score| (low..=high).contains(&whole(**score).min(max_score))).count())
        };
        let spread = (0..=max_score / step).rev().map(range).collect();

        let blamed = |mark: &&Mark| -> BTreeSet<String> {
            let errors = mark.findings.iter().filter(|shown| shown.finding.is_error());
            errors.filter_map(|shown| shown.code.clone()).collect()
        };
        let mut lines = ranked(marks.iter().flat_map(blamed));
        lines.truncate(LINES);

        let lost = |name: &String| {
            let parts = marks.iter().flat_map(|mark| &mark.parts);
            parts.filter(|part| part.name == *name && part.reason.is_some()).count()
        };
        let parts = marks.iter().find(|mark| !mark.parts.is_empty()).map_or(&[][..], |mark| &mark.parts);
        let parts = parts.iter().map(|part| (part.name.clone(), lost(&part.name))).collect();
        Self { scores, spread, faults: ranked(marks.iter().flat_map(|mark| mark.faults.clone())), lines, parts }
    }

    pub fn median(&self) -> Option<f64> {
        let (low, high) = (self.scores.get(self.scores.len().checked_sub(1)? / 2)?, self.scores[self.scores.len() / 2]);
        Some((low.as_f64() + high.as_f64()) / 2.0)
    }
}

pub(super) fn ranked(items: impl Iterator<Item = String>) -> Counts {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    let mut counts: Counts = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}
