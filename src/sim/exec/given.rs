//! What a launch gives to all its blocks alike.

use super::{Dispatch, along, transfer};
use crate::sim::bytes::Bytes;
use crate::sim::kernel::Constant;
use crate::sim::lanes::{LANES, Row};
use crate::sim::{Dim3, Launch};

pub(super) struct Given {
    pub params: Bytes,
    pub constants: Vec<Row>,
    /// `threadIdx` for each warp of a block.
    pub thread_indices: Vec<[Row; 3]>,
}

impl Given {
    pub fn by(dispatch: &Dispatch<'_>) -> Self {
        let Dispatch { kernel, launch: Launch { args, block, .. }, .. } = *dispatch;
        let mut params = Bytes::unwritten(kernel.params.last().map_or(0, |last| last.end));
        for (place, arg) in kernel.params.iter().zip(*args) {
            params.overwrite(place.clone()).copy_from_slice(arg);
        }
        let constants = kernel.constants.iter().map(|&it| Row::splat(evaluate(it, dispatch, &params))).collect();
        Self { params, constants, thread_indices: thread_indices(*block) }
    }

    /// How many warps a block has.
    pub fn warps(&self) -> usize {
        self.thread_indices.len()
    }
}

fn evaluate(constant: Constant, dispatch: &Dispatch<'_>, params: &Bytes) -> u64 {
    match constant {
        Constant::Bits(bits) => bits,
        Constant::Param { offset, bytes, signed } => transfer::extend(params.value(offset, bytes), bytes, signed),
        Constant::BlockSize(axis) => along(dispatch.launch.block, axis),
        Constant::GridSize(axis) => along(dispatch.launch.grid, axis),
        Constant::DynamicSharedBytes => dispatch.launch.shared_bytes.into(),
        Constant::TotalSharedBytes => dispatch.shared_bytes() as u64,
        Constant::Workspace { shift } => (dispatch.workspace >> shift) as u32 as u64,
    }
}

fn thread_indices(block: Dim3) -> Vec<[Row; 3]> {
    let row = |first: usize, axis| Row(std::array::from_fn(|lane| along(block.position((first + lane) as u32), axis)));
    (0..block.count() as usize).step_by(LANES).map(|first| [0, 1, 2].map(|axis| row(first, axis))).collect()
}
