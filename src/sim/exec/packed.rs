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
    /// For each register: the first lane's value and the step, or `None` if it is the next of the `others`.
    lines: Vec<Option<[u64; 2]>>,
    others: Vec<Row>,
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
            for row in &frame.registers {
                let line = line_of(row);
                if line.is_none() {
                    others.push(*row);
                }
                lines.push(line);
            }
            spare.push(std::mem::take(&mut frame.registers));
        }
        Self { block, lines, others }
    }

    pub fn unpack(mut self, routines: &[Routine], spare: &mut Spare) -> Box<Block> {
        let (mut lines, mut others) = (self.lines.iter(), self.others.iter());
        for frame in frames(&mut self.block) {
            frame.registers = spare.pop().unwrap_or_default();
            frame.registers.resize(routines[frame.routine].registers, Row::default());
            for (row, line) in frame.registers.iter_mut().zip(&mut lines) {
                match *line {
                    Some([first, step]) => draw(row, first, step),
                    None => others.next().into_iter().for_each(|other| *row = *other),
                }
            }
        }
        self.block
    }
}

vectorised! {
    fn line_of(row: &Row) -> Option<[u64; 2]> {
        let (first, step, mut differing) = (row.0[0], row.0[1].wrapping_sub(row.0[0]), 0);
        for lane in UpTo::<LANES> {
            differing |= row.0[lane] ^ first.wrapping_add(step.wrapping_mul(lane as u64));
        }
        (differing == 0).then_some([first, step])
    }
}

vectorised! {
    fn draw(row: &mut Row, first: u64, step: u64) {
        for lane in UpTo::<LANES> {
            row.0[lane] = first.wrapping_add(step.wrapping_mul(lane as u64));
        }
    }
}
