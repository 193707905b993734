//! Modules: the device code that a program and its libraries register, when they start or are opened.

use crate::program::cuda::Context;
use crate::ptx::Module;
use crate::sim::MemoryError;
use crate::toolchain::Architecture;

impl Context {
    /// Loads units that were linked together for `architecture`, and gives the module's handle.
    pub fn load(&mut self, units: Vec<Module>, architecture: Option<u32>) -> Result<u64, MemoryError> {
        self.modules.push(self.gpu.load(units)?);
        self.architecture = self.architecture.max(architecture);
        Ok(self.modules.len() as u64)
    }

    /// The simulator's name for the symbol of a module whose own name for it lies at `name`.
    pub(super) fn symbol(&self, module: u64, name: u64) -> String {
        let name = self.read_string(name);
        let renames = self.modules.get((module as usize).wrapping_sub(1));
        renames.and_then(|renames| renames.get(&name)).cloned().unwrap_or(name)
    }

    /// The device's compute capability, 80 for 8.0: that of the newest code, so that all of it can run.
    pub(super) fn architecture(&self) -> u32 {
        self.architecture.unwrap_or(Architecture::default().number)
    }
}
