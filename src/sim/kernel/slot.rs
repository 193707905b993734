//! Where an operation finds its operands.

use std::ops::{Deref, DerefMut};

use crate::sim::lanes::Row;

/// A register of the current frame, or one of the kernel's constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
#[derive(Clone, Debug)]
pub(crate) struct Slots {
    /// Up to five, which is enough for nearly every operation.
    pub all: [Slot; 5],
    len: u8,
    /// These take their place where there are more.
    many: Option<Box<[Slot]>>,
}

impl Slots {
    pub fn new(slots: &[Slot]) -> Self {
        let mut all = [Slot::ZERO; 5];
        let Some(few) = all.get_mut(..slots.len()) else { return Self { all, len: 0, many: Some(slots.into()) } };
        few.copy_from_slice(slots);
        Self { all, len: slots.len() as u8, many: None }
    }
}

impl Deref for Slots {
    type Target = [Slot];
    #[inline]
    fn deref(&self) -> &[Slot] {
        self.many.as_deref().unwrap_or(&self.all[..self.len.into()])
    }
}

impl DerefMut for Slots {
    fn deref_mut(&mut self) -> &mut [Slot] {
        self.many.as_deref_mut().unwrap_or(&mut self.all[..self.len.into()])
    }
}
