//! The one device that programs see: its attributes, its settings, and resetting it.
//!
//! It has the compute capability that programs are compiled for, and the capacities of an H200, so that no launch
//! which a large GPU accepts is refused.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Handler, int};
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code, Failure};
use crate::program::cuda::host::Call;
use crate::sim::{Address, Gpu, MAX_SHARED_BYTES, Memory};

pub const PROCESSORS: u32 = crate::sim::MULTIPROCESSORS;
pub const THREADS_PER_BLOCK: u32 = 1024;
pub const THREADS_PER_PROCESSOR: u32 = 2048;
pub const BLOCKS_PER_PROCESSOR: u32 = 32;
/// What a block may have unless its kernel opts in to more.
pub const DEFAULT_SHARED_BYTES: u32 = 48 << 10;
pub const RESERVED_SHARED_BYTES: u32 = 1 << 10;
pub const SHARED_BYTES_PER_PROCESSOR: u32 = MAX_SHARED_BYTES + RESERVED_SHARED_BYTES;

const NAME: &[u8] = b"warplings simulator\0";
const LAST_ATTRIBUTE: i32 = 160;
/// By `cudaLimit`: stack, `printf` buffer, heap, launch depth, pending launches, L2 fetch size, persisting L2.
const DEFAULT_LIMITS: [u64; 7] = [1024, 8_650_752, Memory::DEFAULT_HEAP_BYTES, 2, 2048, 64, 0];
const HEAP: usize = 2;

/// What the program has set. It can read these back, and but for the size of the heap they change nothing else.
pub struct Settings {
    limits: [u64; 7],
    /// By the name of the call that gets each.
    options: FxHashMap<String, i32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { limits: DEFAULT_LIMITS, options: FxHashMap::default() }
    }
}

/// The calls that still work after a kernel has failed.
pub fn queries(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaGetDeviceCount" => |context, call| context.write_int(call.words[0], 1),
        "cudaGetDevice" | "cudaChooseDevice" => |context, call| context.write_int(call.words[0], 0),
        "cudaSetDevice" | "cudaInitDevice" => |_, call| check(call.words[0]),
        "cudaGetDeviceProperties" => properties,
        "cudaDeviceGetAttribute" => attribute,
        "cudaDriverGetVersion" | "cudaRuntimeGetVersion" => version,
        "cudaDeviceReset" | "cudaThreadExit" => reset,
        _ => return None,
    })
}

pub fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaDeviceSynchronize" | "cudaThreadSynchronize" => |context, _| context.wait_for_all(),
        "cudaDeviceGetLimit" => limit,
        "cudaDeviceSetLimit" => set_limit,
        "cudaSetDeviceFlags" | "cudaDeviceSetCacheConfig" | "cudaDeviceSetSharedMemConfig" => set_option,
        "cudaGetDeviceFlags" | "cudaDeviceGetCacheConfig" | "cudaDeviceGetSharedMemConfig" => option,
        "cudaDeviceCanAccessPeer" => can_access_peer,
        "cudaDeviceEnablePeerAccess" => enable_peer_access,
        _ => return None,
    })
}

pub fn check(device: u64) -> Answer {
    match int(device) {
        0 => Ok(()),
        other => Err(Code::INVALID_DEVICE
            .because(format!("is given device {other}, and there is only device 0"))
            .help("ask `cudaGetDeviceCount` how many there are")),
    }
}

/// The runtime fills in the rest of the struct from attributes.
fn properties(context: &mut Context, call: &Call) -> Answer {
    let [out, device, name, memory] = call.args();
    check(device)?;
    context.read(out, 1)?;
    context.write(name, NAME)?;
    context.write_word(memory, context.limits.memory_bytes)
}

fn attribute(context: &mut Context, call: &Call) -> Answer {
    let [out, attribute, device] = call.args();
    check(device)?;
    let value = match int(attribute) {
        1..=3 => THREADS_PER_BLOCK,         // threads in a block: in all, along x, along y
        4 => 64,                            // and along z
        5 | 11 => i32::MAX.cast_unsigned(), // blocks along x; pitch
        6 | 7 => 65_535,                    // blocks along y and z
        8 => DEFAULT_SHARED_BYTES,
        9 => 64 << 10,       // constant memory
        10 | 51 => 32,       // warp size; pitch alignment
        12 | 82 => 64 << 10, // registers for a block, and for a multiprocessor
        13 => 1_980_000,     // clock, in kHz
        14 => 512,           // texture alignment
        16 => PROCESSORS,
        21 | 22 | 70 => 131_072,          // a texture's width: in 1D, in 2D, and with a pitch
        23 => 65_536,                     // and its height
        24..=26 => 16_384,                // a 3D texture's sizes
        27 | 28 | 42 | 52 | 53 => 32_768, // the sides of layered textures and of cubemaps
        29 | 43 => 2048,                  // layers
        69 => 1 << 28,                    // the width of a texture on linear memory
        71 => 65_000,                     // the height of one with a pitch
        36 => 3_201_000,                  // memory clock, in kHz
        37 => 6016,                       // memory bus, in bits
        38 => 60 << 20,                   // L2 cache
        39 => THREADS_PER_PROCESSOR,
        40 | 87 => 2,                      // copy engines; single to double precision ratio
        75 => context.architecture() / 10, // compute capability, major
        76 => context.architecture() % 10, // and minor
        81 => SHARED_BYTES_PER_PROCESSOR,
        97 => MAX_SHARED_BYTES,
        106 => BLOCKS_PER_PROCESSOR,
        111 => RESERVED_SHARED_BYTES,
        // It has: overlapping copies, mapped memory, concurrent kernels, unified addresses, priorities, L1 caches,
        // managed memory, concurrent access to that, pre-emption, cooperative launch, registering, and pools.
        15 | 19 | 31 | 41 | 78..=80 | 83 | 89 | 90 | 95 | 99 | 115 => 1,
        other if (1..=LAST_ATTRIBUTE).contains(&other) => 0,
        other => return Err(Code::INVALID_VALUE.because(format!("is given {other}, which is no attribute"))),
    };
    context.write_int(out, value.cast_signed())
}

fn version(context: &mut Context, call: &Call) -> Answer {
    context.write_int(call.words[0], context.version)
}

fn limit(context: &mut Context, call: &Call) -> Answer {
    let value = *limit_slot(context, call.words[1])?;
    context.write_word(call.words[0], value)
}

fn set_limit(context: &mut Context, call: &Call) -> Answer {
    context.wait_for_all()?;
    *limit_slot(context, call.words[0])? = call.words[1];
    context.gpu.memory.heap_bytes = context.settings.limits[HEAP];
    Ok(())
}

fn limit_slot(context: &mut Context, limit: u64) -> Answer<&mut u64> {
    let slot = context.settings.limits.get_mut(limit as u32 as usize);
    slot.ok_or_else(|| Code::INVALID_VALUE.because(format!("is given {}, which is no limit", int(limit))))
}

fn set_option(context: &mut Context, call: &Call) -> Answer {
    context.settings.options.insert(call.name.replace("Set", "Get"), int(call.words[0]));
    Ok(())
}

fn option(context: &mut Context, call: &Call) -> Answer {
    context.write_int(call.words[0], context.settings.options.get(&call.name).copied().unwrap_or(0))
}

fn can_access_peer(context: &mut Context, call: &Call) -> Answer {
    let [out, device, peer] = call.args();
    check(device).and(check(peer))?;
    context.write_int(out, 0)
}

fn enable_peer_access(_: &mut Context, call: &Call) -> Answer {
    check(call.words[0])?;
    Err(Code::PEER_ACCESS_UNSUPPORTED.because("is given the device itself as its peer"))
}

fn reset(context: &mut Context, call: &Call) -> Answer {
    if let Err(Failure::Stop) = context.wait_for_all() {
        return Err(Failure::Stop);
    }
    let fresh = Gpu::new(Arc::clone(&context.gpu.program), 0, context.limits);
    for (start, bytes, permanent) in context
        .allocations
        .iter()
        .map(|(&start, found)| (start, found.bytes, found.made_at.is_none()))
        .collect::<Vec<_>>()
    {
        if !permanent {
            context.release(start, &call.stack);
        } else if let Some(initial) = fresh.as_ref().ok().and_then(|gpu| gpu.memory.read(Address(start), bytes).ok()) {
            let _ = context.gpu.memory.write(Address(start), initial);
        }
    }
    context.registered.keys().copied().collect::<Vec<_>>().into_iter().for_each(|start| _ = context.unregister(start));
    context.kernels.values_mut().for_each(|kernel| kernel.dynamic_shared_limit = None);
    context.gpu.memory.heap_bytes = Memory::DEFAULT_HEAP_BYTES;
    context.streams.clear();
    context.events.clear();
    (context.graphs, context.libraries) = Default::default();
    context.last_errors.clear();
    context.settings = Settings::default();
    // A process whose kernel has failed gets no new context.
    context.sticky = context.sticky.map(|_| Code::DEVICES_UNAVAILABLE);
    Ok(())
}
