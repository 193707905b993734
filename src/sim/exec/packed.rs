//! The registers of a block that waits for all the others, in little space.
//!
//! In most registers, each lane holds the value of the lane before it plus the same step: think of an index, an address or
//! a loop's counter. Two numbers stand for such a register, so that thousands of waiting warps still fit in the cache.

use super::block::Block;
use super::frame::Frame;
use crate::sim::kernel::Routine;
use crate::sim::lanes::{LANES, Row, UpTo, vectorised};

pub(super) struct Packed {
    /// Its frames have no registers.
    block: Box<Block>,
    /// One for each register.
    lines: Vec<Line>,
    others: Vec<Row>,
}

#[derive(Clone, Copy)]
enum Line {
    Straight {
        first: u64,
        step: i32,
    },
    /// The register is the next of the `others`.
    Other,
}

/// Storage for the registers of frames, which one block leaves to the next.
pub(super) type Spare = Vec<Vec<Row>>;

fn frames(block: &mut Block) -> impl Iterator<Item = &mut Frame> {
    block.warps.iter_mut().flat_map(|warp| &mut warp.frames)
}

impl Packed {
    pub fn new(mut block: Box<Block>, spare: &mut Spare) -> Self {
        let count = frames(&mut block).map(|frame| frame.registers.len()).sum();
        let (mut lines, mut others) = (Vec::with_capacity(count), Vec::new());
        for frame in frames(&mut block) {
            pack(&frame.registers, &mut lines, &mut others);
            spare.push(std::mem::take(&mut frame.registers));
        }
        Self { block, lines, others }
    }

    pub fn unpack(mut self, routines: &[Routine], spare: &mut Spare) -> Box<Block> {
        // In a short loop of their own, the frames come into the cache together.
        for frame in frames(&mut self.block) {
            frame.registers = spare.pop().unwrap_or_default();
            frame.registers.resize(routines[frame.routine].registers, Row::default());
        }
        let (mut lines, mut others) = (&self.lines[..], &self.others[..]);
        for frame in frames(&mut self.block) {
            let own = lines.split_off(..frame.registers.len()).unwrap_or_default();
            unpack(own, &mut others, &mut frame.registers);
        }
        self.block
    }
}

#[inline(always)]
fn on_line(first: u64, step: i32, lane: usize) -> u64 {
    first.wrapping_add_signed(i64::from(step).wrapping_mul(lane as i64))
}

vectorised! {
    fn pack(registers: &[Row], lines: &mut Vec<Line>, others: &mut Vec<Row>) {
        for row in registers {
            let (first, step, mut differing) = (row.0[0], row.0[1].wrapping_sub(row.0[0]) as i32, 0);
            for lane in UpTo::<LANES> {
                differing |= row.0[lane] ^ on_line(first, step, lane);
            }
            if differing == 0 {
                lines.push(Line::Straight { first, step });
            } else {
                lines.push(Line::Other);
                others.push(*row);
            }
        }
    }
}

vectorised! {
    fn unpack(lines: &[Line], others: &mut &[Row], registers: &mut [Row]) {
        for (row, line) in registers.iter_mut().zip(lines) {
            if let Line::Straight { first, step } = *line {
                for lane in UpTo::<LANES> {
                    row.0[lane] = on_line(first, step, lane);
                }
            } else if let Some(other) = others.split_off_first() {
                *row = *other;
            }
        }
    }
}
