//! A fault with its typed cause, and the one place where faults are merged and put in order.

use std::cmp::Ordering;

use super::{Cause, Finding, Kind, Location, Race, Severity};

/// One fault, however many times it happened.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Diagnosis {
    /// Of the occurrence that is shown.
    pub cause: Cause,
    pub severity: Severity,
    /// How often it happened in the run that showed it.
    pub count: u64,
    /// The seed that replays it.
    pub seed: Option<u64>,
    /// Which launch of that run showed it, counted from 0.
    pub launch: Option<u32>,
    /// In a whole program, the line that made that launch.
    pub launched_at: Option<Location>,
}

impl From<Cause> for Diagnosis {
    fn from(cause: Cause) -> Self {
        Self { severity: cause.severity(), cause, count: 1, seed: None, launch: None, launched_at: None }
    }
}

impl From<Finding> for Diagnosis {
    fn from(finding: Finding) -> Self {
        let Finding { severity, count, seed, launch, .. } = finding;
        Self { cause: Cause::Worded(Box::new(finding)), severity, count, seed, launch, launched_at: None }
    }
}

impl Diagnosis {
    pub fn kind(&self) -> Kind {
        self.cause.kind()
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether it is a race in a program's launch, with none of the user's lines in it.
    pub fn is_library_race(&self) -> bool {
        self.kind() == Kind::DataRace && self.launched_at.is_some() && self.cause.places().is_empty()
    }

    /// Whether both are the same kind of fault on the same lines, in any order, or are races with one cause.
    fn same_fault(&self, other: &Self) -> bool {
        if self.kind() != other.kind() {
            return false;
        }
        let (ours, theirs) = (self.cause.places(), other.cause.places());
        if ours.is_empty() && theirs.is_empty() {
            return self.finding().message == other.finding().message;
        }
        let within = |some: &[&Location], all: &[&Location]| some.iter().all(|place| is_among(place, all));
        match (&self.cause, &other.cause) {
            (Cause::Race(a), Cause::Race(b)) if a.array == b.array => match self.severity.cmp(&other.severity) {
                Ordering::Equal => ours.iter().any(|place| is_among(place, &theirs)),
                Ordering::Less => within(&ours, &theirs),
                Ordering::Greater => within(&theirs, &ours),
            },
            _ => within(&ours, &theirs) && within(&theirs, &ours),
        }
    }

    /// One diagnosis for two of the same fault. It shows the occurrence that ranks higher, and the lines of both.
    fn combined(self, newer: Self, same_run: bool) -> Self {
        let (mut shown, other) = if newer.rank() > self.rank() { (newer, self) } else { (self, newer) };
        if same_run && shown.severity == other.severity {
            shown.count += other.count;
        }
        for place in other.cause.places() {
            if let (false, Cause::Race(race)) = (is_among(place, &shown.cause.places()), &mut shown.cause) {
                race.also.push(place.clone());
                race.also.sort_by_key(|place| place.line);
            }
        }
        shown
    }

    /// Of two occurrences of a fault, the one that ranks higher is shown.
    fn rank(&self) -> impl Ord + use<> {
        let race = match &self.cause {
            Cause::Race(race) => Some(Race::rank(race.hazard, race.distance, race.both_write())),
            _ => None,
        };
        (self.severity, race)
    }

    /// Errors come first, and causes before what is often only their effect.
    fn urgency(&self) -> (bool, u8) {
        let rank = match (self.kind(), &self.cause) {
            (Kind::Unsupported | Kind::Hang | Kind::InvalidAddress | Kind::Misaligned | Kind::Assert, _) => 0,
            (Kind::OutOfBounds, _) => 1,
            (Kind::Uninitialized, _) | (_, Cause::Undefined(_)) => 3,
            _ => 2,
        };
        (!self.is_error(), rank)
    }
}

fn is_among(place: &Location, all: &[&Location]) -> bool {
    all.iter().any(|other| other.same_line(place))
}

/// Each fault once, the most urgent first.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Diagnoses(Vec<Diagnosis>);

impl Diagnoses {
    /// Adds what the same run has found. If the fault is known, its occurrences are added up.
    pub fn add(&mut self, new: impl Into<Diagnosis>) {
        self.insert(new.into(), true);
    }

    /// Adds what another run has found.
    pub fn merge(&mut self, others: impl IntoIterator<Item = Diagnosis>) {
        others.into_iter().for_each(|new| self.insert(new, false));
    }

    fn insert(&mut self, mut new: Diagnosis, same_run: bool) {
        let mut place = self.0.len();
        // A race can show that two which were known have one cause.
        while let Some(index) = self.0.iter().position(|known| known.same_fault(&new)) {
            (new, place) = (self.0.remove(index).combined(new, same_run), place.min(index));
        }
        self.0.insert(place, new);
        self.0.sort_by_key(Diagnosis::urgency);
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Diagnosis> {
        self.0.iter()
    }

    /// Puts them into words.
    pub fn findings(&self) -> Vec<Finding> {
        self.iter().map(Diagnosis::finding).collect()
    }
}

impl IntoIterator for Diagnoses {
    type Item = Diagnosis;
    type IntoIter = std::vec::IntoIter<Diagnosis>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl FromIterator<Diagnosis> for Diagnoses {
    fn from_iter<T: IntoIterator<Item = Diagnosis>>(diagnoses: T) -> Self {
        let mut all = Self::default();
        all.merge(diagnoses);
        all
    }
}
