//! What a run cost, line by line, as plain data.

use serde::{Deserialize, Serialize};

/// Costs that the simulator counts. A request is one warp executing one load, store or atomic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    /// Instructions, counted once a warp.
    pub warp_instructions: u64,
    /// Lanes that were active in them: 32 times as many at best.
    pub active_lanes: u64,
    /// Requests to global memory.
    pub global_requests: u64,
    /// The 32-byte sectors that those requests touched.
    pub global_sectors: u64,
    /// Requests to shared memory.
    pub shared_requests: u64,
    /// Extra passes that they needed because lanes met in one bank.
    pub bank_conflicts: u64,
    /// Atomic operations on global memory, counted once a lane.
    pub global_atomics: u64,
    /// Atomic operations on shared memory, counted once a lane.
    pub shared_atomics: u64,
    /// Atomics whose address an earlier lane of the same request also had.
    pub atomic_collisions: u64,
    /// Bytes moved to and from local memory.
    pub local_bytes: u64,
    /// Double-precision operations, counted once a lane.
    pub double_operations: u64,
}

impl std::ops::AddAssign for Counters {
    fn add_assign(&mut self, other: Self) {
        self.warp_instructions += other.warp_instructions;
        self.active_lanes += other.active_lanes;
        self.global_requests += other.global_requests;
        self.global_sectors += other.global_sectors;
        self.shared_requests += other.shared_requests;
        self.bank_conflicts += other.bank_conflicts;
        self.global_atomics += other.global_atomics;
        self.shared_atomics += other.shared_atomics;
        self.atomic_collisions += other.atomic_collisions;
        self.local_bytes += other.local_bytes;
        self.double_operations += other.double_operations;
    }
}

/// The costs of one source line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineProfile {
    /// The file, as the PTX names it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// What the line cost, over all launches.
    #[serde(flatten)]
    pub counters: Counters,
}

/// How the work of one launch was spread over its threads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    /// The kernel's name in the source.
    pub kernel: String,
    /// Threads launched.
    pub threads: u64,
    /// Bytes of global memory that all threads loaded, stored or updated.
    pub global_bytes: u64,
    /// The most such bytes of any one thread.
    pub busiest_global_bytes: u64,
    /// Bytes of shared memory that all threads loaded, stored or updated.
    pub shared_bytes: u64,
    /// The most such bytes of any one thread.
    pub busiest_shared_bytes: u64,
}

/// The costs of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// Every line that ran, by file and line.
    pub lines: Vec<LineProfile>,
    /// Every launch, in order.
    pub launches: Vec<Work>,
}

impl Profile {
    /// Adds the costs of another process.
    pub(crate) fn add(&mut self, other: Self) {
        for line in other.lines {
            match self.lines.binary_search_by_key(&(&line.file, line.line), |known| (&known.file, known.line)) {
                Ok(index) => self.lines[index].counters += line.counters,
                Err(index) => self.lines.insert(index, line),
            }
        }
        self.launches.extend(other.launches);
    }

    /// The sum over all lines.
    pub fn total(&self) -> Counters {
        let mut total = Counters::default();
        self.lines.iter().for_each(|line| total += line.counters);
        total
    }
}
