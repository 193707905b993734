//! What lets an interrupted run go on: its input seed and each finished mark, kept in the cache as soon as it is known.
//!
//! An entry's key holds all that the entry depends on. So nothing stale is ever found, and runs may share the cache.

use std::hash::{BuildHasher, RandomState};

use super::Class;
use super::grades::{Identity, Mark};
use crate::lesson::Submission;
use crate::toolchain::{Cache, digest};

/// Part of every key. Raise it when an entry's layout changes.
const FORMAT: &str = "grading 1";

/// Seeds are drawn below this, so that every reader of JSON keeps them exact.
const SEEDS: u64 = 1_000_000_000_000;

/// A secret input seed: the one that was drawn for these very submissions before, or else a new one.
/// Work that was handed in again, by someone who has seen a seed in their feedback, thus meets other inputs.
pub(crate) fn input_seed_for(class: &Class, cache: &Cache) -> u64 {
    let key = digest([FORMAT, "seed", &class.digest].map(str::as_bytes));
    cache.get(&key).and_then(|entry| serde_json::from_slice(&entry).ok()).unwrap_or_else(|| {
        let seed = 1 + RandomState::new().hash_one(()) % SEEDS;
        cache.put(&key, seed.to_string().as_bytes());
        seed
    })
}

/// One student's input seed, from which the class's cannot be worked out.
pub(super) fn own_seed(input_seed: u64, who: &Identity) -> u64 {
    let hash = digest([&input_seed.to_le_bytes()[..], who.label().as_bytes()]);
    1 + u64::from_str_radix(&hash[..16], 16).unwrap_or_default() % SEEDS
}

/// The marks that this program has given with one compiler and one input seed.
pub(super) struct Marks<'a> {
    cache: &'a Cache,
    basis: String,
}

impl<'a> Marks<'a> {
    pub fn new(cache: &'a Cache, compiler: &str, input_seed: u64) -> Self {
        // Two builds of one version may differ in their simulator.
        let program = std::env::current_exe().and_then(std::fs::metadata).ok();
        let build = program.map(|file| (file.len(), file.modified().ok()));
        Self { cache, basis: format!("{FORMAT} {} {build:?} {compiler} {input_seed}", env!("CARGO_PKG_VERSION")) }
    }

    /// Where the mark of a submission belongs, in the lesson that has this digest.
    pub fn key(&self, lesson: &str, own_seed: Option<u64>, submission: &Submission) -> String {
        let basis = format!("{} {lesson} {own_seed:?}", self.basis);
        digest([basis.as_bytes()].into_iter().chain(submission.parts()))
    }

    pub fn get(&self, key: &str) -> Option<Mark> {
        serde_json::from_slice(&self.cache.get(key)?).ok()
    }

    pub fn put(&self, key: &str, mark: &Mark) {
        self.cache.put(key, &serde_json::to_vec(mark).unwrap_or_default());
    }
}
