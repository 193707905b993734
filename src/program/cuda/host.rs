//! All that a context knows of the program that uses it: the calls that it makes, its memory, and its symbols.

use std::io;
use std::ops::{DerefMut, Range};

use crate::finding::Location;
use crate::ptx::Field;

/// The addresses at which the simulator puts global memory.
pub(crate) const DEVICE_ADDRESSES: Range<u64> = 0x1000_0000_0000..0x5000_0000_0000;
/// Memory is shared in multiples of this, which every page size divides.
pub(crate) const GRANULE: u64 = 64 << 10;

/// A call's integers and pointers, in their order, take up to 24 words. Its first four floating-point arguments follow.
pub(crate) const WORDS: usize = 24 + 4;

/// Return addresses in the program, innermost first.
pub(crate) type Stack = std::rc::Rc<[u64]>;

/// A call from the program.
#[derive(Clone, Debug, Default)]
pub(crate) struct Call {
    pub name: String,
    /// Whether the program was built so that stream 0 means the calling thread's own.
    pub per_thread: bool,
    pub thread: u64,
    /// The arguments as they lay in registers: past the width of its type, a word holds rubbish.
    pub words: [u64; WORDS],
    pub stack: Stack,
    /// What the stack pointer was at each of those calls.
    pub stack_pointers: Vec<u64>,
}

impl Call {
    /// The first `N` arguments.
    pub fn args<const N: usize>(&self) -> [u64; N] {
        std::array::from_fn(|index| self.words[index])
    }

    /// The bits of the first `N` floating-point arguments.
    pub fn floats<const N: usize>(&self) -> [u64; N] {
        std::array::from_fn(|index| self.words[WORDS - 4 + index])
    }
}

/// Our own view of memory that the program can reach too.
pub(crate) type SharedBytes = Box<dyn DerefMut<Target = [u8]> + Send + Sync>;

/// The running program.
pub(crate) trait Host {
    fn read(&self, address: u64, into: &mut [u8]) -> io::Result<()>;
    fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()>;
    /// The size of the block from `malloc` or `new` that starts at an address, if one is known to.
    fn block_bytes(&self, address: u64) -> Option<u64>;
    /// The address of a C string in the program that holds `text` for good.
    fn intern(&self, text: &'static str) -> u64;
    /// Writes to the program's `stdout`, in its place among what the program has printed itself.
    fn print(&self, text: &[u8]);
    /// Maps zeroed memory at `address` in the program.
    fn share(&self, address: u64, bytes: u64) -> io::Result<SharedBytes>;
    /// Undoes [`share`](Self::share), and gives the pages back to the system.
    fn unshare(&self, address: u64, bytes: u64);
    fn page_bytes(&self) -> u64;
    /// Makes the program's accesses to pages fault, or lets them through again.
    fn protect(&self, pages: &Range<u64>, protection: Protection);
    fn has_other_threads(&self) -> bool;
    /// Runs a function of the program's, given as its address and three arguments. `serve` answers the calls it makes.
    fn call_back(&self, function: [u64; 4], serve: &mut dyn FnMut(&Call) -> u64);
}

/// Which of the host's accesses to a page are let through. The numbers are those of `rights` in the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Protection {
    Open,
    ReadOnly,
    Closed,
}

/// What the program's debug information says. Without any, every answer is empty.
pub(crate) trait Symbols {
    /// The lines of the user's that a stack passes through, innermost first.
    fn places(&self, stack: &[u64]) -> Vec<Location>;
    fn passes_through_thrust(&self, stack: &[u64]) -> bool;
    /// For each pointer, the outermost variable that holds it while `call` is being made.
    fn holders(&self, call: &Call, pointers: &[u64]) -> Vec<Option<Holder>>;
    /// The static or local variable that an address lies in while `call` is being made, and its bytes.
    fn variable_at(&self, call: &Call, address: u64) -> Option<(Range<u64>, Holder)>;
}

/// How the source reaches an array, and what its elements are.
#[derive(Clone, Default)]
pub(crate) struct Holder {
    /// As the source would spell it: `mesh.points`.
    pub name: String,
    pub element_bytes: Option<u32>,
    pub fields: Vec<Field>,
    /// How many calls lie between its variable and the start of the thread: 0 for a static variable.
    pub depth: usize,
}
