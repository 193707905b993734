//! A running block: its warps, its shared memory and its barriers.

use super::barrier::Barriers;
use super::copies::Copies;
use super::grid_sync::GridSync;
use super::mbarrier::Mbarriers;
use super::warp::{State, Turn, Warp};
use super::{Machine, along};
use crate::finding::Halted;
use crate::sim::Halt;
use crate::sim::bytes::Bytes;
use crate::sim::kernel::Action;
use crate::sim::lanes::{LANES, LaneMask};
use crate::sim::observer::{BlockAt, Witness};

/// Its storage is reused by the next block to take its place.
pub(super) struct Block {
    pub state: BlockState,
    pub warps: Vec<Warp>,
}

/// What the warps of a block share.
#[derive(Default)]
pub(super) struct BlockState {
    pub at: BlockAt,
    /// `blockIdx`.
    pub position: [u64; 3],
    pub shared: Bytes,
    pub barriers: Barriers,
    pub mbarriers: Mbarriers,
    pub copies: Copies,
    pub grid_sync: GridSync,
    /// Threads that have not exited.
    pub live: u32,
    pub steps: u64,
}

impl Block {
    pub fn new(resident: usize, machine: &Machine<'_>) -> Self {
        let state = BlockState { at: BlockAt { resident, ..BlockAt::default() }, ..BlockState::default() };
        Self { state, warps: (0..machine.given.warps() as u32).map(Warp::new).collect() }
    }

    pub fn start(&mut self, at: BlockAt, machine: &mut Machine<'_>) {
        let threads = machine.dispatch.launch.block.count() as u32;
        let (state, reserved) = (&mut self.state, machine.dispatch.kernel.reserved_shared_bytes as usize);
        (state.at, state.live, state.steps, state.grid_sync) = (at, threads, 0, GridSync::Away);
        state.position = [0, 1, 2].map(|axis| along(machine.dispatch.launch.grid.position(at.id.0), axis));
        state.shared.reset(reserved + machine.dispatch.shared_bytes(), machine.device.schedule.junk());
        // Cooperative groups clear only their own bits of the reserved memory, and never look at the others.
        state.shared.overwrite(0..reserved);
        state.barriers.reset();
        state.mbarriers.reset();
        state.copies.reset();
        for warp in &mut self.warps {
            warp.start(LaneMask::below(threads - warp.index * LANES as u32), &machine.dispatch);
        }
        machine.tell(|observer, scene| observer.block_started(scene, at));
    }

    pub fn is_finished(&self) -> bool {
        self.state.live == 0
    }

    /// Gives each warp a turn. False if none could move.
    pub fn round(&mut self, machine: &mut Machine<'_>) -> Result<bool, Halt> {
        let mut order: [u8; 32] = std::array::from_fn(|index| index as u8);
        let order = &mut order[..self.warps.len()];
        machine.device.schedule.shuffle(order);
        let mut moved = false;
        for &index in &*order {
            if self.turn(index.into(), machine).run()? {
                moved = true;
                self.open_barriers(machine);
            }
        }
        Ok(moved || self.break_deadlock(machine))
    }

    fn turn<'t, 'm>(&'t mut self, warp: usize, machine: &'t mut Machine<'m>) -> Turn<'t, 'm> {
        Turn { machine, block: &mut self.state, warp: &mut self.warps[warp], fuel: 0 }
    }

    /// Threads that wait for each other at mismatched instructions are reported and let go, to see what follows.
    fn break_deadlock(&mut self, machine: &mut Machine<'_>) -> bool {
        if self.first_in(|state| matches!(state, State::Stuck { .. })).is_some() {
            return false;
        }
        (0..self.warps.len()).any(|warp| self.turn(warp, machine).force_collective()) || self.force_barriers(machine)
    }

    fn first_in(&self, wanted: impl Fn(State) -> bool) -> Option<Witness> {
        let mut strands = self.warps.iter().flat_map(|warp| warp.strands.iter().map(move |strand| (warp, strand)));
        strands
            .find(|(_, strand)| wanted(strand.state))
            .map(|(warp, strand)| warp.subwarp(self.state.at, strand).witness())
    }

    /// Reports why none of these blocks can move.
    pub fn deadlock(blocks: &[Self], machine: &mut Machine<'_>) -> Halt {
        let spinning = blocks.iter().find_map(|block| block.first_in(|state| matches!(state, State::Stuck { .. })));
        match (spinning, blocks.iter().find_map(|block| block.first_in(|_| true))) {
            (Some(who), _) if matches!(machine.dispatch.kernel.ops[who.pc as usize].action, Action::Async(_)) => {
                machine.hang(who, Halted::Barrier)
            }
            (Some(who), _) => machine.hang(who, Halted::EndlessLoop),
            (None, Some(who)) => machine.hang(who, Halted::Barrier),
            (None, None) => Halt::Hang,
        }
    }
}
