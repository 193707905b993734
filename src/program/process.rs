//! The program's process: the calls that it sends, the orders that it takes, and its memory.
//! `runtime/runtime.cpp` is the other end.

use std::cell::{Cell, RefCell};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::MmapOptions;
use rustc_hash::FxHashMap;

use super::confined::Guard;
use super::cuda::{Call, DEVICE_ADDRESSES, GRANULE, Host, Protection, SharedBytes, WORDS};

const NAME_BYTES: usize = 96;
const FRAMES: usize = 48;
const BLOCK_SLOTS: u64 = 1 << 16;

/// What the program can be told to do. The numbers are those of `Order` in the runtime.
#[derive(Clone, Copy)]
enum Order {
    Return,
    Map,
    Unmap,
    Protect,
    Print,
    CallBack,
    Quit,
    Repeat,
}

pub(super) struct Process {
    pub id: u32,
    guard: Option<Arc<Guard>>,
    channel: UnixStream,
    memory: Option<File>,
    /// A sparse file that both processes map, in which a byte's offset is its address.
    arena: Option<File>,
    /// The runtime's buffer for strings, how much of it is used, and the strings that are in it.
    string_buffer: Range<u64>,
    string_bytes: Cell<u64>,
    strings: RefCell<FxHashMap<&'static str, u64>>,
    print_buffer: Range<u64>,
    /// The table of `runtime/blocks.inc`.
    blocks: u64,
}

impl Process {
    /// Takes the greeting of a process that has connected. `None` means that it has ended already.
    pub fn greet(channel: UnixStream, guard: Option<Arc<Guard>>) -> io::Result<Option<Self>> {
        let mut process = Self {
            id: 0,
            guard,
            channel,
            memory: None,
            arena: None,
            string_buffer: 0..0,
            string_bytes: Cell::new(0),
            strings: RefCell::default(),
            print_buffer: 0..0,
            blocks: 0,
        };
        let Some(hello) = process.next_call() else { return Ok(None) };
        let [arena, strings, string_bytes, printed, print_bytes, blocks, id] = hello.args();
        // We open its memory and one of its files with our own rights, so neither may be one that it merely names.
        let id = process.guard.as_ref().map_or(id, |guard| guard.id.into());
        let is_arena = |file: &File| {
            let name = std::fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd()));
            name.is_ok_and(|name| name.to_string_lossy().starts_with("/memfd:"))
        };
        let open = |name: &str| File::options().read(true).write(true).open(format!("/proc/{id}/{name}"));
        (process.memory, process.arena) = (Some(open("mem")?), open(&format!("fd/{arena}")).ok().filter(is_arena));
        (process.string_buffer, process.print_buffer) =
            (strings..strings.saturating_add(string_bytes), printed..printed.saturating_add(print_bytes));
        (process.blocks, process.id) = (blocks, id as u32);
        process.answer(0);
        Ok(Some(process))
    }

    /// Waits for a call. `None` means that the program has ended.
    pub fn next_call(&self) -> Option<Call> {
        let mut message = [0; NAME_BYTES + 8 * (1 + WORDS + 2 * FRAMES)];
        self.on_channel(|mut channel| channel.read_exact(&mut message)).ok()?;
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
            stack: frames(&mut words).into(),
            stack_pointers: frames(&mut words),
        })
    }

    /// Does what may have to wait for the process.
    fn on_channel<T>(&self, transfer: impl FnOnce(&UnixStream) -> T) -> T {
        let note = |waiting| self.guard.iter().for_each(|guard| guard.waiting.store(waiting, Relaxed));
        note(true);
        let done = transfer(&self.channel);
        note(false);
        done
    }

    /// Lets the present call return.
    pub fn answer(&self, value: u64) {
        self.order(Order::Return, [value, 0, 0, 0]);
    }

    /// Sends an order. Except for `Return`, `Repeat` and `Quit`, the program then makes the call `done`.
    fn order(&self, order: Order, words: [u64; 4]) {
        let message: Vec<u8> = [order as u64].iter().chain(&words).flat_map(|word| word.to_ne_bytes()).collect();
        // If the program has died, the next wait for a call will say so.
        let _ = self.on_channel(|mut channel| channel.write_all(&message));
    }

    /// Sends an order that runs none of the user's code, and says whether it was carried out.
    fn perform(&self, order: Order, [a, b, c]: [u64; 3]) -> bool {
        self.order(order, [a, b, c, 0]);
        self.next_call().is_some_and(|done| done.words[0] == 1)
    }

    /// Has the program make the present call again, after its other threads have had a turn.
    pub fn put_off(&self) {
        self.order(Order::Repeat, [0; 4]);
    }

    /// Ends the program, in place of an answer.
    pub fn quit(&self) {
        self.order(Order::Quit, [0; 4]);
    }
}

/// One column of the runtime's `Stack`.
fn frames(words: &mut impl Iterator<Item = u64>) -> Vec<u64> {
    let mut frames: Vec<_> = words.take(FRAMES).collect();
    frames.truncate(frames.iter().position(|&frame| frame == 0).unwrap_or(FRAMES));
    frames
}

impl Host for Process {
    fn page_bytes(&self) -> u64 {
        rustix::param::page_size() as u64
    }

    fn has_other_threads(&self) -> bool {
        // One thread is the runtime's own, which sends ticks.
        fs::read_dir(format!("/proc/{}/task", self.id)).is_ok_and(|threads| threads.count() > 2)
    }

    fn read(&self, address: u64, into: &mut [u8]) -> io::Result<()> {
        self.memory.as_ref().ok_or(io::ErrorKind::NotFound)?.read_exact_at(into, address)?;
        self.guard.iter().flat_map(|guard| &guard.experiment.on_read).for_each(|on_read| on_read(into));
        Ok(())
    }

    fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.memory.as_ref().ok_or(io::ErrorKind::NotFound)?.write_all_at(bytes, address)
    }

    fn block_bytes(&self, address: u64) -> Option<u64> {
        let (number, mut slot) = (address / 16, [0; 8]);
        self.read(self.blocks + 8 * (number % BLOCK_SLOTS), &mut slot).ok()?;
        let slot = u64::from_ne_bytes(slot);
        (address.is_multiple_of(16) && slot != 0 && slot >> 32 == number / BLOCK_SLOTS).then_some((slot as u32).into())
    }

    fn intern(&self, text: &'static str) -> u64 {
        *self.strings.borrow_mut().entry(text).or_insert_with(|| {
            let (address, bytes) =
                (self.string_buffer.start + self.string_bytes.get(), [text.as_bytes(), b"\0"].concat());
            self.string_bytes.update(|used| used + bytes.len() as u64);
            let fits = self.string_buffer.contains(&(address + bytes.len() as u64));
            if fits && self.write(address, &bytes).is_ok() { address } else { 0 }
        })
    }

    fn print(&self, text: &[u8]) {
        for piece in text.chunks((self.print_buffer.end - self.print_buffer.start) as usize) {
            if self.write(self.print_buffer.start, piece).is_ok() {
                self.perform(Order::Print, [piece.len() as u64, 0, 0]);
            }
        }
    }

    fn share(&self, address: u64, bytes: u64) -> io::Result<SharedBytes> {
        let bytes = bytes.next_multiple_of(GRANULE);
        let arena = self.arena.as_ref().ok_or(io::ErrorKind::Unsupported)?;
        arena.set_len(DEVICE_ADDRESSES.end)?;
        // SAFETY: the file never shrinks, so the mapping stays valid. The program's threads may change its bytes
        // while we read them, as they may a GPU's; the simulator treats them only as data, and checks each address
        // that it makes from them.
        #[allow(unsafe_code)]
        let view = unsafe { MmapOptions::new().offset(address).len(bytes as usize).map_mut(arena)? };
        if self.perform(Order::Map, [address, bytes, 0]) {
            Ok(Box::new(view))
        } else {
            Err(io::ErrorKind::AddrInUse.into())
        }
    }

    fn unshare(&self, address: u64, bytes: u64) {
        self.perform(Order::Unmap, [address, bytes.next_multiple_of(GRANULE), 0]);
    }

    fn protect(&self, pages: &Range<u64>, protection: Protection) {
        self.perform(Order::Protect, [pages.start, pages.end - pages.start, protection as u64]);
    }

    fn call_back(&self, function: [u64; 4], serve: &mut dyn FnMut(&Call) -> u64) {
        self.order(Order::CallBack, function);
        while let Some(call) = self.next_call().filter(|call| call.name != "done") {
            self.answer(serve(&call));
        }
    }
}
