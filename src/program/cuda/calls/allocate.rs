//! Allocating and freeing device, managed and pinned memory.

use std::ops::Range;
use std::rc::Rc;

use super::{Handler, flags};
use crate::finding::{Actor, Finding, Kind, Location, Mistake};
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code, Failure};
use crate::program::cuda::host::{Call, GRANULE, Stack};
use crate::program::cuda::queue::Ticket;
use crate::program::cuda::work::{Use, Work};
use crate::sim::{Address, Label, MemoryError};

/// Each takes one of the 65,530 mappings that Linux allows a process by default.
const MOST_SHARED_ALLOCATIONS: usize = 60_000;
const PITCH_ALIGNMENT: u64 = 512;
/// A request up to this size would succeed on some GPU, so refusing it is our limit and not the program's fault.
const LARGEST_REAL_MEMORY: u64 = 80 << 30;

/// Which processors can reach an allocation, and which call frees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Device,
    Managed,
    /// With its `cudaHostAlloc` flags.
    Pinned(u32),
}

pub struct Allocation {
    pub bytes: u64,
    pub space: Space,
    pub label: Label,
    /// The call that made it. `None` for a variable of the program's.
    pub made_at: Option<Stack>,
}

pub fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaMalloc" => device,
        "cudaMallocAsync" | "cudaMallocFromPoolAsync" => in_stream,
        "cudaMallocManaged" => managed,
        "cudaMallocHost" | "cudaHostAlloc" => pinned,
        "cudaMallocPitch" => pitched,
        "cudaMalloc3D" => volume,
        "cudaFree" | "cudaFreeHost" | "cudaFreeAsync" => free,
        "cudaMemGetInfo" => info,
        "cudaDeviceGetDefaultMemPool" | "cudaDeviceGetMemPool" => |context, call| context.write_word(call.words[0], 1),
        _ => return None,
    })
}

fn device(context: &mut Context, call: &Call) -> Answer {
    let [out, bytes] = call.args();
    allocate(context, call, out, bytes, Space::Device)
}

fn in_stream(context: &mut Context, call: &Call) -> Answer {
    let stream = context.stream(call, call.words[if call.name.contains("Pool") { 3 } else { 2 }])?;
    device(context, call)?;
    let ([address], bytes) = (context.read_words(call.words[0])?, call.words[1]);
    context.enqueue(call, stream, &[], Rc::new(Allocate(address..address + bytes))).map(drop)
}

/// The memory is there at once, but the program may use it only after its stream has come this far.
struct Allocate(Range<u64>);

impl Work for Allocate {
    fn run(&self, _: &mut Context, _: Ticket, _: &Stack) -> Answer {
        Ok(())
    }

    fn uses(&self) -> Vec<Use> {
        vec![Use::Write(self.0.clone())]
    }

    fn actor(&self, _: &Call) -> Actor {
        Actor::Allocation
    }
}

fn managed(context: &mut Context, call: &Call) -> Answer {
    let [out, bytes, attach] = call.args();
    if !matches!(attach as u32, 1 | 2) {
        return Err(Code::INVALID_VALUE.because("takes `cudaMemAttachGlobal` or `cudaMemAttachHost` as its flags"));
    }
    allocate(context, call, out, bytes, Space::Managed)
}

fn pinned(context: &mut Context, call: &Call) -> Answer {
    let [out, bytes, options] = call.args();
    let options = if call.name == "cudaHostAlloc" { flags(options, 0b111)? } else { 0 };
    allocate(context, call, out, bytes, Space::Pinned(options))
}

fn pitched(context: &mut Context, call: &Call) -> Answer {
    let [out, pitch_out, width, height] = call.args();
    context.write_word(pitch_out, pitch(width))?;
    allocate(context, call, out, pitch(width).saturating_mul(height), Space::Device)
}

fn volume(context: &mut Context, call: &Call) -> Answer {
    let [out, extent] = call.args();
    let [width, height, depth] = context.read_words(extent)?;
    context.write(out, [0, pitch(width), width, height].map(u64::to_ne_bytes).as_flattened())?;
    allocate(context, call, out, pitch(width).saturating_mul(height).saturating_mul(depth), Space::Device)
}

fn pitch(width: u64) -> u64 {
    width.checked_next_multiple_of(PITCH_ALIGNMENT).unwrap_or(u64::MAX)
}

fn allocate(context: &mut Context, call: &Call, out: u64, bytes: u64, space: Space) -> Answer {
    context.write_word(out, 0)?;
    if bytes == 0 {
        return Ok(());
    }
    if bytes.cast_signed() < 0 {
        let failure = Code::MEMORY_ALLOCATION.because(format!("is asked for {} bytes", bytes.cast_signed()));
        return Err(failure.help("a size that overflows an `int` turns negative: compute it in `size_t`"));
    }
    if bytes > LARGEST_REAL_MEMORY.max(context.limits.memory_bytes) {
        let finding = Finding::warning(Kind::ApiError, format!("is asked for {bytes} bytes, more than a GPU has"));
        return Err(Failure::Reported(Code::MEMORY_ALLOCATION, Box::new(finding)));
    }
    let label = Label { name: context.plain_name(call), element_bytes: None };
    let address = context.reserve(call, bytes, &label)?;
    context.adopt(call, address, Allocation { bytes, space, label, made_at: Some(call.stack.clone()) })?;
    context.write_word(out, address)?;
    context.seek_name(call, address);
    Ok(())
}

fn free(context: &mut Context, call: &Call) -> Answer {
    let [address, stream] = call.args();
    if address == 0 {
        return Ok(());
    }
    if let (Err(MemoryError::Freed(memory)), first @ Some(_)) =
        (context.gpu.memory.extent(Address(address)), context.freed_at(address))
    {
        context.blame(Mistake::SecondFree { call: call.name.clone(), memory, first }, &call.stack);
        return Err(Failure::Quiet(Code::INVALID_VALUE));
    }
    let refusal = |help| Code::INVALID_VALUE.because(format!("is given {}", context.describe(address))).help(help);
    let Some(allocation) = context.allocations.get(&address).filter(|allocation| allocation.made_at.is_some()) else {
        return Err(refusal("free each allocation once, by the pointer that CUDA gave; `malloc` pairs with `free`"));
    };
    if matches!(allocation.space, Space::Pinned(_)) != (call.name == "cudaFreeHost") {
        return Err(refusal("`cudaFreeHost` frees pinned memory, and `cudaFree` device and managed memory"));
    }
    if call.name == "cudaFreeAsync" {
        let bytes = address..address + allocation.bytes;
        let stream = context.stream(call, stream)?;
        return context.enqueue(call, stream, &[], Rc::new(Free(bytes))).map(drop);
    }
    context.wait_for_all()?;
    context.release(address, &call.stack);
    Ok(())
}

/// Frees the allocation that has these bytes, when its stream gets to it.
struct Free(Range<u64>);

impl Work for Free {
    fn run(&self, context: &mut Context, ticket: Ticket, stack: &Stack) -> Answer {
        // Work in other streams goes first, so that its use of the memory shows as the race that it is.
        let mut rivals = context.queue.rivals(ticket);
        rivals.retain(|&rival| rival < ticket && !context.needs_host_function(rival));
        context.hurry(&rivals)?;
        context.release(self.0.start, stack);
        Ok(())
    }

    fn uses(&self) -> Vec<Use> {
        vec![Use::Write(self.0.clone())]
    }

    fn actor(&self, _: &Call) -> Actor {
        Actor::Free
    }
}

fn info(context: &mut Context, call: &Call) -> Answer {
    let [free, total] = call.args();
    let (limit, used) = (context.limits.memory_bytes, context.gpu.memory.used());
    for (out, value) in [(free, limit.saturating_sub(used)), (total, limit)].into_iter().filter(|(out, _)| *out != 0) {
        context.write_word(out, value)?;
    }
    Ok(())
}

impl Context {
    /// Takes memory from the simulator.
    pub fn reserve(&mut self, call: &Call, bytes: u64, label: &Label) -> Answer<u64> {
        let mut result = self.gpu.memory.allocate(bytes, label.clone());
        if result.is_err() {
            // Queued work may free some.
            self.hurry(&self.queue.ends())?;
            result = self.gpu.memory.allocate(bytes, label.clone());
        }
        if result.is_err() {
            self.blame_leaks();
        }
        let help = "try a smaller size, or raise the limit with `--max-memory`";
        result.map(|address| address.0).map_err(|error| self.refuse(call, error.to_string(), help))
    }

    /// Starts to track memory of the simulator's, and lets the host reach it if it should.
    pub fn adopt(&mut self, call: &Call, address: u64, allocation: Allocation) -> Answer {
        if allocation.space != Space::Device {
            if self.watch.memory_count() >= MOST_SHARED_ALLOCATIONS {
                let message = format!(
                    "the program has more than {MOST_SHARED_ALLOCATIONS} managed and pinned allocations at once"
                );
                return Err(self.refuse(call, message, "allocate one large array, and hand out parts of it"));
            }
            let view = self.host.share(address, allocation.bytes).map_err(|error| error.to_string());
            let back = |view| self.gpu.memory.lend(Address(address), view);
            if let Err(why) = view.map(back).and_then(|done| done.map_err(|error: MemoryError| error.to_string())) {
                let message = format!("cannot share {} bytes with the program: {why}", allocation.bytes);
                return Err(self.refuse(call, message, "try a smaller size, or lift `ulimit`'s limits"));
            }
            let bytes = address..address + allocation.bytes;
            self.watch.add_memory(bytes.clone(), self.pages_around(&bytes));
        }
        self.allocations.insert(address, allocation);
        Ok(())
    }

    pub fn release(&mut self, address: u64, stack: &Stack) {
        let Some(allocation) = self.allocations.remove(&address) else { return };
        let _ = self.gpu.memory.free(Address(address));
        self.freed.insert(address, stack.clone());
        if allocation.space != Space::Device {
            self.open_all_pages();
            self.watch.remove_memory(address);
            self.host.unshare(address, allocation.bytes);
        }
    }

    /// Where the allocation was freed that an address was in.
    pub fn freed_at(&self, address: u64) -> Option<Location> {
        self.place(self.freed.get(&self.gpu.memory.near(address)?.extent.start.0)?)
    }

    /// The allocation that holds an address, and where it starts.
    pub fn allocation_at(&self, address: u64) -> Option<(u64, &Allocation)> {
        let (&start, allocation) = self.allocations.range(..=address).next_back()?;
        (address - start < allocation.bytes).then_some((start, allocation))
    }

    /// Whether an address is in managed or pinned memory.
    pub fn host_sees(&self, address: u64) -> bool {
        self.allocation_at(address).is_some_and(|(_, allocation)| allocation.space != Space::Device)
    }

    /// Whether an address is in the pages that hold managed or pinned memory, which reach a little past its end.
    pub fn is_mapped(&self, address: u64) -> bool {
        self.host_sees(address / GRANULE * GRANULE)
    }

    pub fn name_at(&self, address: u64) -> &str {
        self.allocation_at(address).map_or("memory", |(_, allocation)| &allocation.label.name)
    }
}
