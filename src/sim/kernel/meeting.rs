//! The decoded instructions at which threads meet: barriers, and the calls that a warp makes together.

use super::Update;
use crate::ptx::Type;

#[derive(Clone, Copy, Debug)]
pub(crate) struct BarrierOp {
    /// `bar.sync`, which all threads must reach at the same instruction, as opposed to `barrier.sync`.
    pub aligned: bool,
    /// False for `bar.arrive`.
    pub waits: bool,
    pub reduction: Option<Tally>,
}

/// What a barrier or a vote makes of its threads' predicates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tally {
    All,
    Any,
    Uniform,
    Count,
}

impl Tally {
    pub(in crate::sim) fn of(self, ayes: u32, voters: u32) -> u64 {
        match self {
            Self::All => (ayes == voters).into(),
            Self::Any => (ayes > 0).into(),
            Self::Uniform => (ayes == 0 || ayes == voters).into(),
            Self::Count => ayes.into(),
        }
    }
}

/// An instruction for which the lanes of a mask meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Collective {
    Sync,
    Shuffle(Shuffle),
    Vote(Tally),
    Ballot,
    /// With the bits to compare.
    MatchAny(u64),
    MatchAll(u64),
    /// `redux`
    Reduce(Update, Type),
    /// An index into [`Kernel::matrix_ops`](super::Kernel::matrix_ops). All 32 lanes must come to this very instruction.
    Matrix(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}
