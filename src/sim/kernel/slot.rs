//! Where an operation finds its operands.

use std::ops::{Deref, DerefMut};

use crate::sim::lanes::Row;

/// A register of the current frame, or one of the kernel's constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(u32);

impl Slot {
    const CONSTANT: u32 = 1 << 31;
    /// The first constant is always 0.
    pub const ZERO: Self = Self(Self::CONSTANT);

    pub fn register(index: u32) -> Self {
        Self(index)
    }

    pub fn constant(index: usize) -> Self {
        Self(index as u32 | Self::CONSTANT)
    }

    #[inline]
    pub fn is_register(self) -> bool {
        self.0 < Self::CONSTANT
    }

    #[inline]
    pub fn index(self) -> usize {
        (self.0 & !Self::CONSTANT) as usize
    }

    #[inline(always)]
    pub fn row<'a>(self, registers: &'a [Row], constants: &'a [Row]) -> &'a Row {
        &(if self.is_register() { registers } else { constants })[self.index()]
    }
}

/// An operation's inputs or outputs. Those past its length read as zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slots {
    pub all: [Slot; 5],
    len: u8,
}

impl Slots {
    pub fn new(slots: &[Slot]) -> Self {
        let mut all = [Slot::ZERO; 5];
        all[..slots.len()].copy_from_slice(slots);
        Self { all, len: slots.len() as u8 }
    }
}

impl Deref for Slots {
    type Target = [Slot];
    #[inline]
    fn deref(&self) -> &[Slot] {
        &self.all[..self.len.into()]
    }
}

impl DerefMut for Slots {
    fn deref_mut(&mut self) -> &mut [Slot] {
        &mut self.all[..self.len.into()]
    }
}
