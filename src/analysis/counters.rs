//! Counts what each operation costs, and adds it up by source line.

use std::collections::BTreeMap;

use super::profile::{Counters, LineProfile, Profile, Work};
use super::reads::ReadCounter;
use crate::sim::kernel::{Cost, Effect, Feature};
use crate::sim::lanes::{LANES, Lane, LaneMask, Row};
use crate::sim::observer::{Access, BlockAt, OpTally, Region, Scene};

const SECTOR_BYTES: u64 = 32;
const BANKS: u64 = 32;

/// How many warp instructions used each feature.
pub(crate) type Uses = BTreeMap<Feature, u64>;

#[derive(Default)]
pub(super) struct Profiler {
    lines: BTreeMap<(String, u32), Counters>,
    launches: Vec<Work>,
    /// For each operation of the running kernel.
    ops: Vec<Counters>,
    /// For each resident block and thread, its bytes of global and of shared memory.
    traffic: Vec<Vec<[u64; 2]>>,
    pub reads: ReadCounter,
    pub uses: Uses,
}

impl Profiler {
    pub fn profile(&self) -> Profile {
        let line = |((file, line), counters): (&(String, u32), &Counters)| LineProfile {
            file: file.clone(),
            line: *line,
            counters: *counters,
        };
        Profile { lines: self.lines.iter().map(line).collect(), launches: self.launches.clone() }
    }

    pub fn launch_started(&mut self, scene: &Scene<'_>) {
        self.ops = vec![Counters::default(); scene.kernel.ops.len()];
        let threads = scene.launch.grid.count() * scene.launch.block.count();
        self.launches.push(Work {
            kernel: scene.program.kernels()[scene.kernel_index].name.clone(),
            threads,
            ..Work::default()
        });
    }

    pub fn block_started(&mut self, scene: &Scene<'_>, block: BlockAt) {
        self.reads.block_started(block);
        self.traffic.resize(self.traffic.len().max(block.resident + 1), Vec::new());
        self.traffic[block.resident].clear();
        self.traffic[block.resident].resize(scene.launch.block.count() as usize, [0; 2]);
    }

    pub fn launch_ended(&mut self, scene: &Scene<'_>, tallies: &[OpTally]) {
        self.reads.launch_ended(scene);
        let mut lines = BTreeMap::<_, Counters>::new();
        for ((op, tally), mut counters) in scene.kernel.ops.iter().zip(tallies).zip(self.ops.drain(..)) {
            if let Cost::Uses(feature) = op.cost {
                *self.uses.entry(feature).or_default() += tally.warps;
            }
            let Some(at) = op.at.filter(|_| tally.warps > 0 && op.cost != Cost::Free) else { continue };
            (counters.warp_instructions, counters.active_lanes) = (tally.warps, tally.lanes);
            counters.double_operations = if op.cost == Cost::DoublePrecision { tally.lanes } else { 0 };
            *lines.entry((at.file, at.line)).or_default() += counters;
        }
        for ((file, line), counters) in lines {
            let file = scene.program.module.files.get(&file).cloned().unwrap_or_default();
            *self.lines.entry((file, line)).or_default() += counters;
        }
    }

    pub fn access(&mut self, access: &Access<'_>) {
        self.reads.access(access);
        let Access { subwarp, op, region, addresses, .. } = *access;
        let (counters, Some(work)) = (&mut self.ops[subwarp.pc as usize], self.launches.last_mut()) else { return };
        let (lanes, bytes) = (u64::from(subwarp.lanes.count()), u64::from(op.bytes()));
        let (space, requests, atomics, total, busiest) = match region {
            Region::Global => {
                counters.global_sectors += distinct(addresses, subwarp.lanes, SECTOR_BYTES).count() as u64;
                (
                    0,
                    &mut counters.global_requests,
                    &mut counters.global_atomics,
                    &mut work.global_bytes,
                    &mut work.busiest_global_bytes,
                )
            }
            Region::Shared => {
                counters.bank_conflicts += bank_conflicts(access);
                (
                    1,
                    &mut counters.shared_requests,
                    &mut counters.shared_atomics,
                    &mut work.shared_bytes,
                    &mut work.busiest_shared_bytes,
                )
            }
            Region::Local => return counters.local_bytes += lanes * bytes,
            Region::Other => return,
        };
        *requests += u64::from(!access.continued);
        *total += lanes * bytes;
        for lane in subwarp.lanes {
            let own = &mut self.traffic[subwarp.block.resident][subwarp.thread(lane).thread as usize][space];
            *own += bytes;
            *busiest = (*own).max(*busiest);
        }
        if matches!(op.effect, Effect::Update(_)) {
            *atomics += lanes;
            counters.atomic_collisions += lanes - distinct(addresses, subwarp.lanes, 1).count() as u64;
        }
    }
}

/// The different units of this size that the lanes touch, by number.
fn distinct(addresses: &Row, lanes: LaneMask, unit: u64) -> impl Iterator<Item = u64> + use<> {
    let (mut units, count) = ([0; LANES], lanes.count() as usize);
    units.iter_mut().zip(lanes).for_each(|(slot, lane)| *slot = addresses[lane] >> unit.trailing_zeros());
    units[..count].sort_unstable();
    (0..count).filter(move |&at| at == 0 || units[at] != units[at - 1]).map(move |at| units[at])
}

/// A pass serves one word from each bank, so 8-byte accesses go half a warp at a time and 16-byte ones a quarter.
/// A load takes twice as many lanes at once where each agrees with its neighbour, or each with the next but one.
/// Lanes that load or store one word share a pass; lanes that update it atomically do not.
fn bank_conflicts(access: &Access<'_>) -> u64 {
    let Access { subwarp, op, addresses, .. } = *access;
    let unit = u64::from(op.bytes()).clamp(4, 16);
    let agree = |flip: u32| {
        let partner = |lane: Lane| Lane::new(lane.index() as u32 ^ flip);
        subwarp
            .lanes
            .into_iter()
            .all(|lane| !subwarp.lanes.has(partner(lane)) || addresses[lane] == addresses[partner(lane)])
    };
    let columns = 4 * BANKS / unit;
    let group = (columns << u32::from(unit > 4 && !op.writes() && (agree(1) || agree(2)))) as u32;
    let conflicts_from = |first: u32| {
        let mut words = [0u64; BANKS as usize];
        let lanes = subwarp.lanes & (LaneMask::below(first + group) - LaneMask::below(first));
        let count = |word: u64| words[(word % columns) as usize] += 1;
        match op.effect {
            Effect::Update(_) => lanes.into_iter().map(|lane| addresses[lane] / unit).for_each(count),
            _ => distinct(addresses, lanes, unit).for_each(count),
        }
        words.into_iter().max().unwrap_or(0).saturating_sub(1)
    };
    (0..LANES as u32).step_by(group as usize).map(conflicts_from).sum()
}
