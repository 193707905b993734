//! Lending storage that cannot be shared between threads, as the cores of a launch now need.

use std::ops::DerefMut;

use crate::sim::{Address, Memory, MemoryError};

impl Memory {
    /// Moves an allocation's bytes into `storage` (at least as long), such as a mapping that another process shares.
    /// That process's writes are not seen, so from then on all the bytes count as written. `storage` is never dropped.
    pub fn back_with(
        &mut self,
        start: Address,
        storage: Box<dyn DerefMut<Target = [u8]> + Send>,
    ) -> Result<(), MemoryError> {
        let bytes = Box::leak(storage).deref_mut();
        self.lend(start, Box::new(bytes))
    }
}
