//! The program's process: the calls that it sends, the orders that it takes, and its memory.
//! `runtime/runtime.cpp` is the other end.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, ExitStatus};

use memmap2::{MmapMut, MmapOptions};
use rustc_hash::FxHashMap;

/// The addresses at which the simulator puts global memory.
pub(super) const DEVICE_ADDRESSES: Range<u64> = 0x1000_0000_0000..0x5000_0000_0000;
/// Memory is shared in multiples of this, which every page size divides.
pub(super) const GRANULE: u64 = 64 << 10;

const NAME_BYTES: usize = 96;
const WORDS: usize = 12;
const FRAMES: usize = 48;
const BLOCK_SLOTS: u64 = 1 << 16;

/// Return addresses in the program, innermost first.
pub(super) type Stack = std::rc::Rc<[u64]>;

/// A call from the program.
#[derive(Debug)]
pub(super) struct Call {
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

/// What the program can be told to do. The numbers are those of `Order` in the runtime.
#[derive(Clone, Copy)]
pub(super) enum Order {
    Return,
    Map,
    Unmap,
    Protect,
    Print,
    CallBack,
    Quit,
}

pub(super) struct Host {
    child: Child,
    channel: UnixStream,
    memory: Option<File>,
    /// A sparse file that both processes map, in which a byte's offset is its address.
    arena: Option<File>,
    /// The unused part of the runtime's buffer for strings, and the strings that are in it.
    string_space: Range<u64>,
    strings: FxHashMap<&'static str, u64>,
    print_buffer: Range<u64>,
    /// The table of `runtime/blocks.inc`.
    blocks: u64,
}

impl Host {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let (channel, theirs) = UnixStream::pair()?;
        rustix::io::fcntl_setfd(&theirs, rustix::io::FdFlags::empty())?;
        let setting = format!("{} {} {}", theirs.as_raw_fd(), DEVICE_ADDRESSES.start, DEVICE_ADDRESSES.end);
        let child = command.env("WARPLINGS_CHANNEL", setting).spawn()?;
        drop((theirs, command));

        let strings = FxHashMap::default();
        let mut host = Self {
            child,
            channel,
            memory: None,
            arena: None,
            string_space: 0..0,
            strings,
            print_buffer: 0..0,
            blocks: 0,
        };
        let hello = host.next_call().ok_or_else(|| io::Error::other("it ended before it began"))?;
        let [arena, strings, string_bytes, printed, print_bytes, blocks] = hello.args();
        let open =
            |name: &str| File::options().read(true).write(true).open(format!("/proc/{}/{name}", host.child.id()));
        (host.memory, host.arena) = (Some(open("mem")?), open(&format!("fd/{arena}")).ok());
        (host.string_space, host.print_buffer) = (strings..strings + string_bytes, printed..printed + print_bytes);
        host.blocks = blocks;
        host.answer(0);
        Ok(host)
    }

    /// Waits for a call. `None` means that the program has ended.
    pub fn next_call(&mut self) -> Option<Call> {
        let mut message = [0; NAME_BYTES + 8 * (1 + WORDS + FRAMES)];
        self.channel.read_exact(&mut message).ok()?;
        let (name, rest) = message.split_at(NAME_BYTES);
        let name = String::from_utf8_lossy(name);
        let name = name.trim_end_matches('\0');
        let plain = name.trim_end_matches("_ptsz").trim_end_matches("_ptds");
        let mut words = rest.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word));
        Some(Call {
            name: plain.trim_end_matches("_v2").to_owned(),
            per_thread: plain != name,
            thread: words.next()?,
            words: std::array::from_fn(|_| words.next().unwrap_or(0)),
            stack: words.take_while(|&frame| frame != 0).collect(),
        })
    }

    /// Lets the present call return.
    pub fn answer(&mut self, value: u64) {
        self.order(Order::Return, [value, 0, 0, 0]);
    }

    /// Sends an order. But for `Return` and `Quit`, the program then makes the call `done`.
    pub fn order(&mut self, order: Order, words: [u64; 4]) {
        let message: Vec<u8> = [order as u64].iter().chain(&words).flat_map(|word| word.to_ne_bytes()).collect();
        // If the program has died, the next wait for a call will say so.
        let _ = self.channel.write_all(&message);
    }

    /// Sends an order that runs none of the user's code, and says whether it was carried out.
    fn perform(&mut self, order: Order, [a, b, c]: [u64; 3]) -> bool {
        self.order(order, [a, b, c, 0]);
        self.next_call().is_some_and(|done| done.words[0] == 1)
    }

    pub fn read(&self, address: u64, into: &mut [u8]) -> io::Result<()> {
        self.memory.as_ref().ok_or(io::ErrorKind::NotFound)?.read_exact_at(into, address)
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.memory.as_ref().ok_or(io::ErrorKind::NotFound)?.write_all_at(bytes, address)
    }

    /// The size of the block from `malloc` or `new` that starts at an address, if one is known to.
    pub fn block_bytes(&self, address: u64) -> Option<u64> {
        let (number, mut slot) = (address / 16, [0; 8]);
        self.read(self.blocks + 8 * (number % BLOCK_SLOTS), &mut slot).ok()?;
        let slot = u64::from_ne_bytes(slot);
        (address.is_multiple_of(16) && slot != 0 && slot >> 32 == number / BLOCK_SLOTS).then_some((slot as u32).into())
    }

    /// The address of a C string in the program that holds `text` for good.
    pub fn intern(&mut self, text: &'static str) -> u64 {
        let (address, bytes) = (self.string_space.start, [text.as_bytes(), b"\0"].concat());
        if !self.strings.contains_key(text) && self.string_space.contains(&(address + bytes.len() as u64)) {
            let _ = self.write(address, &bytes);
            self.string_space.start += bytes.len() as u64;
            self.strings.insert(text, address);
        }
        self.strings.get(text).copied().unwrap_or(0)
    }

    /// Writes to the program's `stdout`, in its place among what the program has printed itself.
    pub fn print(&mut self, text: &[u8]) {
        for piece in text.chunks((self.print_buffer.end - self.print_buffer.start) as usize) {
            if self.write(self.print_buffer.start, piece).is_ok() {
                self.perform(Order::Print, [piece.len() as u64, 0, 0]);
            }
        }
    }

    /// Maps zeroed memory at `address` in the program, and gives our own view of the same bytes.
    pub fn share(&mut self, address: u64, bytes: u64) -> io::Result<MmapMut> {
        let bytes = bytes.next_multiple_of(GRANULE);
        let arena = self.arena.as_ref().ok_or(io::ErrorKind::Unsupported)?;
        arena.set_len(DEVICE_ADDRESSES.end)?;
        // SAFETY: the file never shrinks, so the mapping stays valid. The program's threads may change its bytes
        // while we read them, as they may a GPU's; the simulator treats them only as data, and checks each address
        // that it makes from them.
        #[allow(unsafe_code)]
        let view = unsafe { MmapOptions::new().offset(address).len(bytes as usize).map_mut(arena)? };
        if self.perform(Order::Map, [address, bytes, 0]) { Ok(view) } else { Err(io::ErrorKind::AddrInUse.into()) }
    }

    /// Undoes [`share`](Self::share), and gives the pages back to the system.
    pub fn unshare(&mut self, address: u64, bytes: u64) {
        self.perform(Order::Unmap, [address, bytes.next_multiple_of(GRANULE), 0]);
    }

    /// Makes the program's accesses to shared pages fault, or lets them through again.
    pub fn protect(&mut self, pages: &Range<u64>, faulting: bool) {
        self.perform(Order::Protect, [pages.start, pages.end - pages.start, faulting.into()]);
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
