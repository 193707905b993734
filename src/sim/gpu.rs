//! One simulated GPU: checks a launch as the driver would, then runs it.

use std::sync::Arc;

use super::decode::Unsupported;
use super::exec::{self, Device, WaitHook};
use super::sample::Sample;
use super::{Dim3, Halt, Label, Launch, LaunchError, Limits, Memory, MemoryError, Monitor, Observer, Program};
use crate::ptx::{Module, Renames};

/// The most shared memory that a block may have, static and dynamic together.
pub const MAX_SHARED_BYTES: u32 = 227 << 10;

const MAX_STATIC_SHARED_BYTES: u32 = 48 << 10;
const MAX_CONSTANT_BYTES: u64 = 64 << 10;
const MAX_BLOCK_THREADS: u64 = 1024;
const MAX_BLOCK: Dim3 = Dim3 { x: 1024, y: 1024, z: 64 };
const MAX_GRID: Dim3 = Dim3 { x: i32::MAX as u32, y: 65_535, z: 65_535 };
/// The race analysis numbers threads in 32 bits, with each block rounded up to a power of two.
const MAX_LAUNCH_THREADS: u64 = 1 << 32;

/// One simulated GPU: its memory, and the seed that picks its schedules. Cheap to make, one for each run.
pub struct Gpu {
    /// Its global memory.
    pub memory: Memory,
    pub(crate) program: Arc<Program>,
    device: Device,
}

impl Gpu {
    /// A GPU with the program's variables initialised. Seed 0 is hardware-like.
    pub fn new(program: Arc<Program>, seed: u64, limits: Limits) -> Result<Self, MemoryError> {
        let memory = program.fresh_memory(limits.memory_bytes)?;
        Ok(Self { memory, program, device: Device::new(seed, limits) })
    }

    /// Adds units of code that were linked together, and gives the names that their symbols have here.
    ///
    /// # Panics
    /// If another GPU has the same program.
    pub(crate) fn load(&mut self, units: Vec<Module>) -> Result<Renames, MemoryError> {
        Arc::get_mut(&mut self.program).expect("the program is this GPU's alone").load(units, &mut self.memory)
    }

    /// Checks a launch without running it.
    pub fn validate(&self, launch: &Launch<'_>) -> Result<(), LaunchError> {
        self.checked(launch).map(drop)
    }

    /// Runs a kernel to its end. Races, overruns and undefined values go to the observer and do not stop it.
    pub fn launch(&mut self, launch: &Launch<'_>, observer: &mut dyn Observer) -> Result<(), Halt> {
        self.run(launch, 0, observer)
    }

    /// Like [`Self::launch`], for a kernel that may call `grid.sync()`.
    pub fn launch_cooperative(&mut self, launch: &Launch<'_>, observer: &mut dyn Observer) -> Result<(), Halt> {
        // Cooperative groups expect two zeroed words from the driver, and count arrivals in the second.
        let label = Label { name: "the grid's barrier".to_owned(), element_bytes: None };
        let workspace = self.memory.allocate(8, label).map_err(|_| Halt::OverLimit)?;
        self.memory.fill(workspace, 0, 8).map_err(|_| Halt::OverLimit)?;
        let outcome = self.run(launch, workspace.0, observer);
        self.memory.free(workspace).map_err(|_| Halt::IllegalAddress)?;
        outcome
    }

    /// What kernels have printed since the last call.
    pub fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.device.output)
    }

    /// Warp instructions executed so far.
    pub fn steps(&self) -> u64 {
        self.device.steps
    }

    /// Lets no read return an older value for lack of an acquire alone, so that this fault stays a warning.
    pub(crate) fn assume_acquires(&mut self) {
        self.device.assumes_acquires = true;
    }

    /// After so many accesses out of bounds, the next one ends its launch.
    pub(crate) fn limit_overruns(&mut self, most: u64) {
        self.device.overruns_left = most;
    }

    /// Sets what is called when a kernel seems to wait for something outside itself.
    pub(crate) fn when_waiting(&mut self, hook: Option<WaitHook>) {
        self.device.when_waiting = hook;
    }

    /// Gives away this GPU, for a launch on another thread, and leaves one in its place that has no memory.
    pub(crate) fn split_off(&mut self) -> Self {
        let Device { seed, limits, steps, assumes_acquires, .. } = self.device;
        let device =
            std::mem::replace(&mut self.device, Device { steps, assumes_acquires, ..Device::new(seed, limits) });
        Self { memory: self.memory.take(), program: Arc::clone(&self.program), device }
    }

    pub(crate) fn set_monitor(&mut self, monitor: Monitor) {
        self.device.monitor = Some(monitor);
    }

    /// From now on, runs at most this many blocks of a launch.
    pub(crate) fn sample(&mut self, blocks: u32) {
        self.device.sample = Some(Sample::of(blocks));
    }

    /// How many launches have run only in part because of that, and how many have run in all.
    pub(crate) fn partial_launches(&self) -> (u64, u64) {
        (self.device.sample.as_ref().map_or(0, |sample| sample.partial_launches), self.device.launches)
    }

    pub(crate) fn seed(&self) -> u64 {
        self.device.seed
    }

    fn run(&mut self, launch: &Launch<'_>, workspace: u64, observer: &mut dyn Observer) -> Result<(), Halt> {
        let index = self.checked(launch)?;
        let program = &*self.program;
        let threads = launch.grid.count().saturating_mul(launch.block.count().next_power_of_two().max(32));
        let refusal = match program.kernel(index) {
            Ok(kernel) if threads <= MAX_LAUNCH_THREADS => {
                let dispatch = exec::Dispatch { program, kernel, kernel_index: index, launch, workspace };
                return exec::run(dispatch, &mut self.device, &mut self.memory, observer);
            }
            Ok(_) => &Unsupported { what: "a launch of more than 2^32 threads".to_owned(), at: None },
            Err(why) => why,
        };
        observer.refused(program, refusal);
        Err(Halt::Unsupported)
    }

    /// The index of the kernel, if the launch is valid.
    fn checked(&self, launch: &Launch<'_>) -> Result<usize, LaunchError> {
        let index =
            self.program.index_of(launch.kernel).ok_or_else(|| LaunchError::NoSuchKernel(launch.kernel.into()))?;
        let signature = &self.program.kernels()[index];
        let given: Vec<_> = launch.args.iter().map(|arg| arg.len() as u32).collect();
        if given != signature.param_bytes {
            let (name, wanted) = (&signature.name, &signature.param_bytes);
            return Err(LaunchError::Arguments(format!(
                "`{name}` takes parameters of {wanted:?} bytes, and was given arguments of {given:?} bytes"
            )));
        }
        let threads = launch.block.count();
        if threads > MAX_BLOCK_THREADS {
            return Err(LaunchError::Shape(format!(
                "a block of {threads} threads is over the limit of {MAX_BLOCK_THREADS}"
            )));
        }
        for (what, size, most) in [("block", launch.block, MAX_BLOCK), ("grid", launch.grid, MAX_GRID)] {
            if size.count() == 0 {
                return Err(LaunchError::Shape(format!("the {what} {size} is empty")));
            }
            if size.x > most.x || size.y > most.y || size.z > most.z {
                return Err(LaunchError::Shape(format!("the {what} {size} is over the limit of {most}")));
            }
        }
        if let Some(most) = signature.max_threads.filter(|&most| threads > most.into()) {
            return Err(LaunchError::LaunchBounds(format!(
                "a block of {threads} threads is over the kernel's `__launch_bounds__` of {most}"
            )));
        }
        let fixed = self.program.kernel(index).as_ref().map_or(0, |kernel| kernel.static_shared_bytes);
        if fixed > MAX_STATIC_SHARED_BYTES {
            return Err(LaunchError::Declared(format!(
                "its arrays in shared memory take {fixed} bytes, over the limit of {MAX_STATIC_SHARED_BYTES}"
            )));
        }
        let constant = self.program.constant_bytes[index];
        if constant > MAX_CONSTANT_BYTES {
            return Err(LaunchError::Declared(format!(
                "the `__constant__` variables take {constant} bytes, over the limit of {MAX_CONSTANT_BYTES}"
            )));
        }
        let shared = u64::from(fixed) + u64::from(launch.shared_bytes);
        if shared > MAX_SHARED_BYTES.into() {
            return Err(LaunchError::SharedMemory(format!(
                "{shared} bytes of shared memory a block is over the limit of {MAX_SHARED_BYTES}"
            )));
        }
        Ok(index)
    }
}
