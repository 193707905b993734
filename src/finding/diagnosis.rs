//! A fault with its typed cause, and the one place where faults are merged and put in order.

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
}

impl From<Cause> for Diagnosis {
    fn from(cause: Cause) -> Self {
        Self { severity: cause.severity(), cause, count: 1, seed: None, launch: None }
    }
}

impl From<Finding> for Diagnosis {
    fn from(finding: Finding) -> Self {
        let Finding { severity, count, seed, launch, .. } = finding;
        Self { cause: Cause::Worded(Box::new(finding)), severity, count, seed, launch }
    }
}

impl Diagnosis {
    pub fn kind(&self) -> Kind {
        self.cause.kind()
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether both are the same kind of fault on the same lines, in any order.
    fn same_fault(&self, other: &Self) -> bool {
        if self.kind() != other.kind() {
            return false;
        }
        let (ours, theirs) = (self.cause.places(), other.cause.places());
        let within = |some: &[&Location], all: &[&Location]| some.iter().all(|a| all.iter().any(|b| a.same_line(b)));
        within(&ours, &theirs)
            && within(&theirs, &ours)
            && (!ours.is_empty() || self.finding().message == other.finding().message)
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

    fn insert(&mut self, new: Diagnosis, same_run: bool) {
        match self.0.iter_mut().find(|known| known.same_fault(&new)) {
            Some(known) => {
                let total = (same_run && known.severity == new.severity).then_some(known.count + new.count);
                if new.rank() > known.rank() {
                    *known = new;
                }
                known.count = total.unwrap_or(known.count);
            }
            None => self.0.push(new),
        }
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
