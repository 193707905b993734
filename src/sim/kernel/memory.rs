//! A decoded load, store or atomic.

use super::Purpose;
use crate::finding::Operation;
use crate::ptx::{Space, Type};

/// The threads that an atomic or a fence takes into account.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Block,
    Device,
}

pub(crate) struct MemoryOp {
    pub effect: Effect,
    /// `None` for a generic address.
    pub space: Option<Space>,
    pub offset: u64,
    pub ty: Type,
    /// 1, 2 or 4.
    pub components: u32,
    pub strength: Strength,
    /// Whether it is an atomic that holds towards the host too.
    pub system_wide: bool,
    pub acquires: bool,
    pub releases: bool,
    /// Whether it is part of a copy that goes on until a thread waits for it.
    pub asynchronous: bool,
    /// Whether anything reads its result.
    pub observed: bool,
    /// Whether it goes through the read-only cache, as `__ldg` does.
    pub cached: bool,
    pub purpose: Purpose,
}

impl MemoryOp {
    /// An ordinary access of one value.
    pub fn plain(effect: Effect, space: Option<Space>, ty: Type) -> Self {
        Self {
            effect,
            space,
            offset: 0,
            ty,
            components: 1,
            strength: Strength::Plain,
            acquires: false,
            releases: false,
            asynchronous: false,
            observed: false,
            cached: false,
            system_wide: false,
            purpose: Purpose::default(),
        }
    }

    #[inline]
    pub fn bytes(&self) -> u32 {
        self.ty.bytes() * self.components
    }

    /// Whether it is a load that orders nothing and is over at once.
    #[inline]
    pub fn is_plain_load(&self) -> bool {
        !self.writes() && self.strength == Strength::Plain && !self.asynchronous
    }

    /// Whether it looks at what other threads may be writing just now.
    pub fn polls(&self) -> bool {
        self.observed && self.strength != Strength::Plain
    }

    /// Whether its value tells the thread that it may go on, and nothing else.
    pub fn is_flag(&self) -> bool {
        self.polls() && self.purpose.uses.is_flag()
    }

    pub fn update(&self) -> Option<Update> {
        if let Effect::Update(update) = self.effect { Some(update) } else { None }
    }

    pub fn is_compare_and_swap(&self) -> bool {
        self.update() == Some(Update::CompareAndSwap)
    }

    /// Whether it is a compare-and-swap that is tried again when it fails.
    pub fn is_retried(&self) -> bool {
        self.is_compare_and_swap() && self.purpose.uses.polled
    }

    pub fn operation(&self) -> Operation {
        match self.effect {
            Effect::Load => Operation::Read,
            Effect::Store => Operation::Write,
            Effect::Update(_) => Operation::Update,
        }
    }

    #[inline]
    pub fn writes(&self) -> bool {
        !matches!(self.effect, Effect::Load)
    }
}

pub(crate) enum Effect {
    Load,
    Store,
    Update(Update),
}

/// An atomic read-modify-write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    Add,
    Min,
    Max,
    Inc,
    Dec,
    And,
    Or,
    Xor,
    Exchange,
    CompareAndSwap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strength {
    Plain,
    Volatile,
    Atomic(Scope),
}
