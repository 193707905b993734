//! Notes which ways of ordering threads a whole kernel has, so that a run pays only for those.

use crate::ptx::Space;
use crate::sim::kernel::{Action, Collective, Constant, Kernel, MemoryOp, Op, Slot, Strength};

pub(super) fn mark(kernel: &mut Kernel) {
    let accesses = |test: fn(&MemoryOp) -> bool| {
        kernel.ops.iter().any(|op| matches!(&op.action, Action::Memory(memory) if test(memory)))
    };
    let fences = kernel.ops.iter().any(|op| matches!(op.action, Action::Fence(_)));
    let signals = accesses(|memory| memory.writes() && memory.strength != Strength::Plain);
    kernel.has_fences = signals && (fences || accesses(|memory| memory.acquires || memory.releases));
    let orders = |op: &Op| matches!(op.action, Action::Collective { kind: Collective::Shuffle(_), orders: true });
    kernel.has_ordering_shuffles = kernel.ops.iter().any(orders);
    kernel.has_polling = accesses(MemoryOp::polls);
    kernel.polls_shared = accesses(|it| it.polls() && it.purpose.uses.polled && it.space != Some(Space::Global));
    kernel.has_data_behind_flag = accesses(|memory| memory.purpose.behind_flag);

    let whole_warp = |mask: Slot| {
        !mask.is_register() && matches!(kernel.constants[mask.index()], Constant::Bits(bits) if bits as u32 == u32::MAX)
    };
    let orders_some = |op: &Op| match op.action {
        Action::Collective { orders: true, .. } => !whole_warp(op.src[0]),
        Action::Barrier(_) => op.src[1] != Slot::ZERO,
        _ => false,
    };
    kernel.has_fine_ordering = kernel.has_fences || kernel.ops.iter().any(orders_some);

    // A loop with a call was assumed to poll, and perhaps no callee has turned out to.
    for op in &mut kernel.ops {
        if let Action::Branch { polls, .. } = &mut op.action {
            *polls &= kernel.has_polling;
        }
    }
}
