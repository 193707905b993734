//! What a pointer points to, and host memory that the program registers with CUDA.
//!
//! Registered memory stays where it is, out of the simulator's reach. Kernels get a twin in device memory, which is
//! brought up to date before each launch and copied back after it.

use super::Handler;
use super::allocate::Space;
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::{Call, DEVICE_ADDRESSES, Holder};
use crate::sim::{Address, Label, MemoryError};

const MAPPED: u32 = 2;
const READ_ONLY: u32 = 8;

pub struct Registered {
    pub bytes: u64,
    flags: u32,
    /// Made when the device first needs it.
    pub twin: Option<u64>,
    pub holder: Holder,
}

pub fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaHostRegister" => register,
        "cudaHostUnregister" => unregister,
        "cudaHostGetDevicePointer" => on_device,
        "cudaHostGetFlags" => flags,
        "cudaPointerGetAttributes" => attributes,
        "cudaMemPrefetchAsync" | "cudaMemAdvise" => advise,
        _ => return None,
    })
}

fn register(context: &mut Context, call: &Call) -> Answer {
    let [start, bytes, flags] = call.args();
    let flags = super::flags(flags, 0b1111)?;
    let last = start.saturating_add(bytes).saturating_sub(1);
    let before = context.registered.range(..=last).next_back();
    if context.host_sees(start) || before.is_some_and(|(other, range)| other + range.bytes > start) {
        return Err(Code::ALREADY_REGISTERED.because("is given memory that is pinned already"));
    }
    if bytes == 0 || context.read(start, 1).is_err() || context.read(last, 1).is_err() {
        return Err(Code::INVALID_VALUE.because(format!("is given {bytes} bytes that are not all host memory")));
    }
    let variable = context.symbols.variable_at(call, start).filter(|(variable, _)| variable.start == start);
    let plain = Holder { name: "registered_memory".into(), ..Holder::default() };
    let holder = variable.clone().map_or(plain, |(_, holder)| holder);
    context.registered.insert(start, Registered { bytes, flags, twin: None, holder });
    if variable.is_none() {
        context.seek_name(call, start);
    }
    let (range, page) = (start..start + bytes, context.host.page_bytes());
    let on_stack = call
        .stack_pointers
        .first()
        .zip(call.stack_pointers.last())
        .is_some_and(|(top, bottom)| (*top..*bottom).contains(&start));
    let watchable = match flags & READ_ONLY {
        // The runtime cannot work with the rest of a stack's page closed.
        0 if on_stack => start.next_multiple_of(page)..(range.end / page * page).max(start.next_multiple_of(page)),
        0 => context.pages_around(&range),
        _ => start..start,
    };
    context.watch.add_memory(range, watchable);
    Ok(())
}

fn unregister(context: &mut Context, call: &Call) -> Answer {
    context.wait_for_all()?;
    context
        .unregister(call.words[0])
        .ok_or_else(|| Code::NOT_REGISTERED.because("is given a pointer that is not registered"))
}

fn on_device(context: &mut Context, call: &Call) -> Answer {
    let [out, address] = call.args();
    let pointer = if context.host_sees(address) { Some(address) } else { context.twin_of(call, address)? };
    context.write_word(out, pointer.ok_or_else(|| not_pinned(context, address))?)
}

fn flags(context: &mut Context, call: &Call) -> Answer {
    let [out, address] = call.args();
    let flags = match (context.allocation_at(address).map(|(_, found)| found.space), context.registered_at(address)) {
        (Some(Space::Pinned(flags)), _) | (_, Some((_, &Registered { flags, .. }))) => flags,
        _ => return Err(not_pinned(context, address)),
    };
    context.write_int(out, (flags | MAPPED).cast_signed())
}

fn not_pinned(context: &Context, address: u64) -> super::Failure {
    let failure = Code::INVALID_VALUE.because(format!("is given {}", context.describe(address)));
    failure.help("it needs memory from `cudaHostAlloc`, or that `cudaHostRegister` has pinned")
}

fn attributes(context: &mut Context, call: &Call) -> Answer {
    let [out, address] = call.args();
    // The fields are the `cudaMemoryType`, the device, and the pointers for the device and for the host.
    let (kind, device, pointers) = match context.allocation_at(address).map(|(_, allocation)| allocation.space) {
        Some(Space::Pinned(_)) => (1, 0, [address, address]),
        Some(Space::Device) => (2, 0, [address, 0]),
        Some(Space::Managed) => (3, 0, [address, address]),
        None => context.twin_of(call, address)?.map_or((0, -2, [0, address]), |twin| (1, 0, [twin, address])),
    };
    let (numbers, pointers) = ([kind, device].map(i32::to_ne_bytes), pointers.map(u64::to_ne_bytes));
    context.write(out, &[numbers.as_flattened(), pointers.as_flattened()].concat())
}

/// Prefetching and advice move no bytes here, but their range must be managed memory.
fn advise(context: &mut Context, call: &Call) -> Answer {
    let [address, bytes] = call.args();
    if context.allocation_at(address).is_none_or(|(_, allocation)| allocation.space != Space::Managed) {
        let failure = Code::INVALID_VALUE.because(format!("is given {}", context.describe(address)));
        return Err(failure.help("it needs memory from `cudaMallocManaged`"));
    }
    context.check_fits(address, bytes, "covers")
}

impl Context {
    /// A pointer in words, to follow "is given".
    pub fn describe(&self, address: u64) -> String {
        if let Some((start, allocation)) = self.allocation_at(address) {
            let space = match allocation.space {
                Space::Device => "device",
                Space::Managed => "managed",
                Space::Pinned(_) => "pinned",
            };
            let within =
                if address == start { String::new() } else { format!("a pointer {} bytes into ", address - start) };
            return format!("{within}the {space} memory `{}`", allocation.label.name);
        }
        if let Some(variable) = self.variable_at(address) {
            return format!("the host's address for the device variable `{}`", self.name_at(variable.address));
        }
        match self.gpu.memory.extent(Address(address)) {
            _ if address == 0 => "a null pointer".into(),
            Ok(extent) => format!("a pointer outside `{}`", self.name_at(extent.start.0)),
            Err(MemoryError::Freed(name)) => format!("`{name}`, which has been freed"),
            Err(_) if self.host.read(address, &mut [0]).is_ok() => "a pointer to ordinary host memory".into(),
            Err(_) => "a pointer to nothing".into(),
        }
    }

    /// Checks that a range which starts in an allocation also ends in it.
    pub fn check_fits(&self, address: u64, bytes: u64, verb: &str) -> Answer {
        let Some((start, allocation)) = self.allocation_at(address) else { return Ok(()) };
        let offset = address - start;
        if bytes <= allocation.bytes - offset {
            return Ok(());
        }
        let from = if offset == 0 { String::new() } else { format!(", starting at byte {offset}") };
        let why =
            format!("{verb} {bytes} bytes of `{}`{from}, which has only {}", allocation.label.name, allocation.bytes);
        Err(Code::INVALID_VALUE.because(why).help("compare this size with the allocation's: both are in bytes"))
    }

    pub fn registered_at(&self, address: u64) -> Option<(u64, &Registered)> {
        let (&start, range) = self.registered.range(..=address).next_back()?;
        (address - start < range.bytes).then_some((start, range))
    }

    /// The device's address for a byte of registered memory.
    pub fn twin_of(&mut self, call: &Call, address: u64) -> Answer<Option<u64>> {
        let Some((start, &Registered { bytes, twin, .. })) = self.registered_at(address) else { return Ok(None) };
        let twin = twin.map_or_else(|| self.reserve(call, bytes, &Label::default()), Ok)?;
        if let Some(range) = self.registered.get_mut(&start).filter(|range| range.twin.is_none()) {
            range.twin = Some(twin);
            let holder = range.holder.clone();
            self.name(start, holder);
        }
        Ok(Some(twin + (address - start)))
    }

    /// The host's address for a byte of a twin. Any other address is left as it is.
    pub fn original_of(&self, address: u64) -> u64 {
        let mut twins = self.twins().filter(|_| DEVICE_ADDRESSES.contains(&address));
        let holder = twins.find(|&(_, twin, bytes)| (twin..twin + bytes).contains(&address));
        holder.map_or(address, |(start, twin, _)| start + (address - twin))
    }

    /// The start of each registered range that has a twin, the start of the twin, and their size.
    pub fn twins(&self) -> impl Iterator<Item = (u64, u64, u64)> {
        self.registered.iter().filter_map(|(&start, range)| Some((start, range.twin?, range.bytes)))
    }

    pub fn unregister(&mut self, start: u64) -> Option<()> {
        let range = self.registered.remove(&start)?;
        let _ = range.twin.map(|twin| self.gpu.memory.free(Address(twin)));
        self.open_all_pages();
        self.watch.remove_memory(start);
        Some(())
    }

    /// Runs `kernel` with the twins up to date, and gives the host the bytes that it changed, and no others.
    pub fn with_twins<T>(&mut self, kernel: impl FnOnce(&mut Self) -> T) -> T {
        let mut copies = Vec::new();
        for (start, twin, bytes) in self.twins().collect::<Vec<_>>() {
            let Ok(before) = self.read(start, bytes as usize) else { continue };
            let _ = self.gpu.memory.write(Address(twin), &before);
            copies.push((start, twin, before));
        }
        let result = kernel(self);
        for (start, twin, before) in copies {
            let after = self.gpu.memory.read(Address(twin), before.len() as u64).unwrap_or(&before);
            // The host's other threads may have written meanwhile.
            let Ok(mut now) = self.read(start, before.len()) else { continue };
            let changed = |&index: &usize| before[index] != after[index];
            let (Some(first), Some(last)) = ((0..now.len()).find(changed), (0..now.len()).rfind(changed)) else {
                continue;
            };
            (first..=last).filter(changed).for_each(|index| now[index] = after[index]);
            let _ = self.host.write(start + first as u64, &now[first..=last]);
        }
        result
    }
}
