//! Finds pairs of students whose work is alike, for a person to judge. It never changes a mark.
//!
//! Sources are compared by their phrases: runs of tokens in which every name is alike. A phrase does not count if the
//! starter has it, or if much of the class does, since that is how the problem is solved.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::grades::Mark;
use super::intake::Answer;
use super::likeness::NormalisedSource;
use super::{Class, Error, Grades};
use crate::lesson::{Lesson, STARTER};

/// Work with fewer phrases of its own than this is alike by chance.
const FEWEST_PHRASES: usize = 20;

/// A phrase or a fault is rare if at most this many students have it, or a tenth of the class if that is more.
const FEW: usize = 4;

/// The share of the shorter work's phrases that makes a match: alone, and beside the same rare fault.
const ALIKE: f64 = 0.7;
const ALIKE_WITH_FAULT: f64 = 0.3;

pub(crate) struct Match {
    pub lesson: String,
    pub share: f64,
    pub reasons: Vec<String>,
    pub sides: [Side; 2],
}

/// One student's own files as one text, and the lines of it that match, counted from 0.
pub(crate) struct Side {
    pub student: String,
    pub text: String,
    pub lines: BTreeSet<usize>,
}

struct Entrant {
    student: String,
    text: String,
    tokens: NormalisedSource,
    phrases: Vec<(u64, RangeInclusive<usize>)>,
    rare: BTreeSet<u64>,
    fault: Option<String>,
}

/// The matches in each lesson, from the most alike.
pub(crate) fn matches(class: &Class, lessons: &[Lesson], grades: &Grades) -> Result<Vec<Match>, Error> {
    let mut matches = Vec::new();
    for (at, lesson) in lessons.iter().enumerate() {
        let starter = NormalisedSource::of(&lesson.own_text(&lesson.stage_sources(lesson.stage(STARTER)?)?));
        let given: BTreeSet<_> = starter.phrases().map(|(phrase, _)| phrase).collect();
        let mut entrants = Vec::new();
        for (work, student) in class.students.iter().zip(&grades.students) {
            let Answer::Source { submission, .. } = &work.answers[at].0 else { continue };
            let text = lesson.own_text(submission);
            let tokens = NormalisedSource::of(&text);
            let phrases: Vec<_> = tokens.phrases().filter(|(phrase, _)| !given.contains(phrase)).collect();
            let (rare, fault) = (phrases.iter().map(|(phrase, _)| *phrase).collect(), fault(&student.marks[at]));
            entrants.push(Entrant { student: work.who.label(), text, tokens, phrases, rare, fault });
        }
        matches.extend(pairs(lesson.name(), entrants));
    }
    matches.sort_by(|a, b| b.share.total_cmp(&a.share));
    Ok(matches)
}

fn pairs(lesson: &str, mut entrants: Vec<Entrant>) -> Vec<Match> {
    let few = FEW.max(entrants.len() / 10);
    let mut holders: HashMap<u64, Vec<usize>> = HashMap::new();
    for (at, entrant) in entrants.iter().enumerate() {
        entrant.rare.iter().for_each(|phrase| holders.entry(*phrase).or_default().push(at));
    }
    entrants.iter_mut().for_each(|entrant| entrant.rare.retain(|phrase| holders[phrase].len() <= few));
    let mut shared = BTreeMap::new();
    for holders in holders.values().filter(|holders| holders.len() <= few) {
        for (place, &second) in holders.iter().enumerate() {
            holders[..place].iter().for_each(|&first| *shared.entry((first, second)).or_insert(0) += 1);
        }
    }
    // However many hand in one and the same file, each is shown beside the first.
    let mut first_with = HashMap::new();
    for (at, entrant) in entrants.iter().enumerate().filter(|(_, entrant)| entrant.phrases.len() >= FEWEST_PHRASES) {
        let first = *first_with.entry(&entrant.text).or_insert(at);
        shared.extend((first != at).then_some(((first, at), entrant.phrases.len())));
    }
    let compare = |((first, second), count): ((usize, usize), usize)| {
        let (a, b) = (&entrants[first], &entrants[second]);
        let is_rare = |fault: &&String| entrants.iter().filter(|it| it.fault.as_ref() == Some(fault)).count() <= few;
        let fault = a.fault.as_ref().filter(|_| a.fault == b.fault).filter(is_rare);
        let share = (count as f64 / a.rare.len().min(b.rare.len()).max(1) as f64).min(1.0);
        if count < FEWEST_PHRASES || share < if fault.is_some() { ALIKE_WITH_FAULT } else { ALIKE } {
            return None;
        }
        let likeness = match () {
            _ if a.text == b.text => "the files are identical".into(),
            _ if a.tokens.holds(&b.tokens) && b.tokens.holds(&a.tokens) => {
                "only names, comments and spacing differ".into()
            }
            _ => format!("{:.0}% of the code that few others have is the same", 100.0 * share),
        };
        let fault = fault.map(|fault| format!("both have a fault that few others have ({fault})"));
        let reasons = [likeness].into_iter().chain(fault).collect();
        Some(Match { lesson: lesson.into(), share, reasons, sides: [a.beside(b), b.beside(a)] })
    };
    shared.into_iter().filter_map(compare).collect()
}

impl Entrant {
    fn beside(&self, other: &Self) -> Side {
        let theirs: BTreeSet<_> = other.phrases.iter().map(|(phrase, _)| phrase).collect();
        let lines = self.phrases.iter().filter(|(it, _)| theirs.contains(it)).flat_map(|(_, lines)| lines.clone());
        Side { student: self.student.clone(), text: self.text.clone(), lines: lines.collect() }
    }
}

/// What went wrong and in which parts, in words that do not depend on the names in the source.
fn fault(mark: &Mark) -> Option<String> {
    let lost: Vec<_> = mark.parts.iter().filter(|part| part.reason.is_some()).map(|part| part.name.as_str()).collect();
    let kinds: Vec<_> = mark.faults.iter().map(String::as_str).collect();
    (!mark.never_ran() && !lost.is_empty()).then(|| format!("{} in {}", kinds.join(", "), lost.join(", ")))
}
