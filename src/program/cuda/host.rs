//! All that a context knows of the program that uses it: the calls that it makes, and a way to reach its memory.

use std::io;
use std::ops::{DerefMut, Range};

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
}

impl Call {
    /// The first `N` arguments.
    pub fn args<const N: usize>(&self) -> [u64; N] {
        std::array::from_fn(|index| self.words[index])
    }
}

/// Our own view of memory that the program can reach too.
pub(crate) type SharedBytes = Box<dyn DerefMut<Target = [u8]> + Send>;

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
    /// Makes the program's accesses to shared pages fault, or lets them through again.
    fn protect(&self, pages: &Range<u64>, faulting: bool);
    /// Runs a function of the program's, given as its address and three arguments. `serve` answers the calls it makes.
    fn call_back(&self, function: [u64; 4], serve: &mut dyn FnMut(&Call) -> u64);
}
