//! The runtime calls, by family, and the table that finds one by its name.
//!
//! Where CUDA's documentation leaves a code open, it is the one that a GPU gave: see `tests/corpus/runtime`.

mod allocate;
mod copy;
mod device;
mod launch;
mod pointer;
mod stream;
mod symbol;
mod transfer;

pub(super) use allocate::Allocation;
pub(super) use device::Settings;
pub(super) use launch::{Kernel, KernelLaunch};
pub(super) use pointer::Registered;
pub(super) use stream::{Event, StreamSettings};
pub(super) use symbol::Variable;
pub(super) use transfer::{Fill, Transfer};

use super::code::{Answer, Code, Failure};
use super::host::Call;
use super::server::Server;

type Handler = fn(&mut Server<'_>, &Call) -> Answer;

/// Serves a call, and gives the word that it returns.
pub(super) fn dispatch(server: &mut Server<'_>, call: &Call) -> Answer<u64> {
    if let Some(text) = server.error_text(call) {
        return Ok(text);
    }
    let code = |code: Option<Code>| Ok(code.unwrap_or(Code::SUCCESS).0.into());
    let handler = match call.name.as_str() {
        "cudaGetLastError" => return code(server.last_errors.remove(&call.thread)),
        "cudaPeekAtLastError" => return code(server.last_errors.get(&call.thread).copied()),
        // Any handle will do for the program's one module, and it is always ready.
        "__cudaRegisterFatBinary" | "__cudaInitModule" => return Ok(1),
        name => match (without_device(name), with_device(name), server.sticky) {
            (Some(handler), ..) | (_, Some(handler), None) => handler,
            (_, Some(_), Some(code)) => return Err(Failure::Quiet(code)),
            (None, None, _) => return Err(unsupported(server, call)),
        },
    };
    handler(server, call).map(|()| 0)
}

impl Server<'_> {
    /// The answer to a call that returns a string, if this is one.
    pub fn error_text(&mut self, call: &Call) -> Option<u64> {
        let code = Code(call.words[0] as u32);
        match call.name.as_str() {
            "cudaGetErrorName" => Some(self.host.intern(code.name())),
            "cudaGetErrorString" => Some(self.host.intern(code.description())),
            _ => None,
        }
    }
}

/// The calls that still work after a kernel has failed.
fn without_device(name: &str) -> Option<Handler> {
    Some(match name {
        "__cudaRegisterFatBinaryEnd" | "__cudaUnregisterFatBinary" => |_, _| Ok(()),
        "__cudaRegisterFunction" => launch::register,
        "__cudaRegisterVar" | "__cudaRegisterManagedVar" => symbol::register,
        "cudaGetDeviceCount" => |server, call| server.write_int(call.words[0], 1),
        "cudaGetDevice" | "cudaChooseDevice" => |server, call| server.write_int(call.words[0], 0),
        "cudaSetDevice" | "cudaInitDevice" => |_, call| device::check(call.words[0]),
        "cudaGetDeviceProperties" => device::properties,
        "cudaDeviceGetAttribute" => device::attribute,
        "cudaDriverGetVersion" | "cudaRuntimeGetVersion" => device::version,
        "cudaDeviceReset" | "cudaThreadExit" => device::reset,
        _ => return None,
    })
}

fn with_device(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaMalloc" => allocate::device,
        "cudaMallocAsync" | "cudaMallocFromPoolAsync" => allocate::in_stream,
        "cudaMallocManaged" => allocate::managed,
        "cudaMallocHost" | "cudaHostAlloc" => allocate::pinned,
        "cudaMallocPitch" => allocate::pitched,
        "cudaMalloc3D" => allocate::volume,
        "cudaFree" | "cudaFreeHost" | "cudaFreeAsync" => allocate::free,
        "cudaMemGetInfo" => allocate::info,
        "cudaDeviceGetDefaultMemPool" | "cudaDeviceGetMemPool" => |server, call| server.write_word(call.words[0], 1),

        "cudaHostRegister" => pointer::register,
        "cudaHostUnregister" => pointer::unregister,
        "cudaHostGetDevicePointer" => pointer::on_device,
        "cudaHostGetFlags" => pointer::flags,
        "cudaPointerGetAttributes" => pointer::attributes,
        "cudaMemPrefetchAsync" | "cudaMemAdvise" => pointer::advise,

        "cudaMemcpy" | "cudaMemcpyAsync" => copy::linear,
        "cudaMemcpyPeer" | "cudaMemcpyPeerAsync" => copy::peer,
        "cudaMemcpy2D" | "cudaMemcpy2DAsync" => copy::rectangle,
        "cudaMemcpy3D" | "cudaMemcpy3DAsync" => copy::volume,
        "cudaMemset" | "cudaMemsetAsync" => copy::set_linear,
        "cudaMemset2D" | "cudaMemset2DAsync" => copy::set_rectangle,
        "cudaMemset3D" | "cudaMemset3DAsync" => copy::set_volume,

        "cudaMemcpyToSymbol" | "cudaMemcpyToSymbolAsync" => symbol::copy_to,
        "cudaMemcpyFromSymbol" | "cudaMemcpyFromSymbolAsync" => symbol::copy_from,
        "cudaGetSymbolAddress" => symbol::address,
        "cudaGetSymbolSize" => symbol::size,

        "__cudaLaunchKernel" | "cudaLaunchKernel" | "cudaLaunchCooperativeKernel" => launch::launch,
        "cudaGetKernel" => |server, call| server.write_word(call.words[0], call.words[1]),
        "cudaFuncGetAttributes" => launch::attributes,
        "cudaFuncSetAttribute" => launch::set_attribute,
        "cudaOccupancyMaxActiveBlocksPerMultiprocessor" | "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags" => {
            launch::occupancy
        }

        "cudaStreamCreate" | "cudaStreamCreateWithFlags" | "cudaStreamCreateWithPriority" => stream::create,
        "cudaStreamDestroy" => stream::destroy,
        "cudaStreamSynchronize" => stream::synchronize,
        "cudaStreamQuery" => stream::query,
        "cudaStreamWaitEvent" => stream::wait_event,
        "cudaStreamGetFlags" | "cudaStreamGetPriority" | "cudaStreamGetDevice" | "cudaStreamGetId" => stream::property,
        "cudaStreamIsCapturing" => stream::property,
        "cudaDeviceGetStreamPriorityRange" => stream::priority_range,
        "cudaLaunchHostFunc" | "cudaStreamAddCallback" => stream::host_function,
        "cudaEventCreate" | "cudaEventCreateWithFlags" => stream::create_event,
        "cudaEventDestroy" => stream::destroy_event,
        "cudaEventRecord" | "cudaEventRecordWithFlags" => stream::record,
        "cudaEventSynchronize" => stream::synchronize_event,
        "cudaEventQuery" => stream::query_event,
        "cudaEventElapsedTime" => stream::elapsed,

        "cudaDeviceSynchronize" | "cudaThreadSynchronize" => |server, _| server.wait_for_all(),
        "cudaDeviceGetLimit" => device::limit,
        "cudaDeviceSetLimit" => device::set_limit,
        "cudaSetDeviceFlags" | "cudaDeviceSetCacheConfig" | "cudaDeviceSetSharedMemConfig" => device::set_option,
        "cudaGetDeviceFlags" | "cudaDeviceGetCacheConfig" | "cudaDeviceGetSharedMemConfig" => device::option,
        "cudaDeviceCanAccessPeer" => device::can_access_peer,
        "cudaDeviceEnablePeerAccess" => device::enable_peer_access,

        // Hints about speed, which change no result.
        "cudaFuncSetCacheConfig" | "cudaFuncSetSharedMemConfig" | "cudaStreamAttachMemAsync" => |_, _| Ok(()),
        "cudaStreamSetAttribute" | "cudaCtxResetPersistingL2Cache" => |_, _| Ok(()),
        "cudaMemPoolSetAttribute" | "cudaMemPoolTrimTo" | "cudaProfilerStart" | "cudaProfilerStop" => |_, _| Ok(()),
        _ => return None,
    })
}

fn unsupported(server: &mut Server<'_>, call: &Call) -> Failure {
    let has = |words: &[&str]| words.iter().any(|word| call.name.contains(word));
    let help = if has(&["Texture", "Surface", "Array", "ChannelDesc"]) {
        "the simulator has no textures, surfaces or CUDA arrays; read through a plain pointer instead"
    } else if has(&["Graphics", "GL"]) {
        "the simulator has no link to graphics; copy the results to the host instead"
    } else if has(&["Graph", "Capture"]) {
        "the simulator has no graphs; launch the work in a stream instead"
    } else if !call.name.trim_start_matches('_').starts_with("cuda") {
        "the simulator serves the runtime API (`cuda…`), not the driver API or NVIDIA's libraries"
    } else {
        "the manual's page on `run` lists the calls that are supported"
    };
    server.refuse(call, format!("`{}` is not supported", call.name), help)
}

/// An `int` argument.
fn int(word: u64) -> i32 {
    word as i32
}

/// Checks that an `unsigned` argument has no bit outside `allowed`.
fn flags(word: u64, allowed: u32) -> Answer<u32> {
    match word as u32 {
        flags if flags & !allowed == 0 => Ok(flags),
        flags => Err(Code::INVALID_VALUE.because(format!("does not take the flags {flags:#x}"))),
    }
}
