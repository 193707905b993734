//! The runtime calls. Each family has a file, with a function that finds its handlers and a row in the table here.
//!
//! Where CUDA's documentation leaves a code open, it is the one that a GPU gave: see `tests/corpus/runtime`.

mod allocate;
mod array;
mod array_copy;
mod callback;
mod copy;
mod device;
mod graph;
mod launch;
mod library;
mod module;
mod pointer;
mod stream;
mod symbol;
mod texture;
mod transfer;

pub(super) use allocate::Allocation;
pub(super) use device::Settings;
pub(super) use graph::{Graphs, Parameters};
pub(super) use launch::Kernel;
pub(super) use library::Libraries;
pub(super) use pointer::Registered;
pub(super) use stream::{Event, StreamSettings};
pub(super) use symbol::Variable;
pub(super) use texture::Textures;

use super::Context;
use super::code::{Answer, Code, Failure};
use super::host::Call;

type Handler = fn(&mut Context, &Call) -> Answer;
/// Finds the handler of a call by its name, if the call is one of the family's.
type Family = fn(&str) -> Option<Handler>;

/// The calls that still work after a kernel has failed.
const WITHOUT_DEVICE: &[Family] = &[registration, device::queries];
const WITH_DEVICE: &[Family] = &[
    allocate::family,
    array::family,
    array_copy::family,
    callback::family,
    copy::family,
    device::family,
    graph::family,
    launch::family,
    pointer::family,
    stream::family,
    symbol::family,
    texture::family,
    hints,
];

/// The usual calls by which a host thread waits for the device.
const WAITS: [&str; 4] = ["cudaDeviceSynchronize", "cudaStreamSynchronize", "cudaEventSynchronize", "cudaMemcpy"];

/// Serves a call, and gives the word that it returns.
pub(super) fn dispatch(context: &mut Context, call: &Call) -> Answer<u64> {
    if let Some(text) = context.error_text(call) {
        return Ok(text);
    }
    if let Some(answer) = library::serve(context, call) {
        return answer;
    }
    let code = |code: Option<Code>| Ok(code.unwrap_or(Code::SUCCESS).0.into());
    let find = |families: &[Family]| families.iter().find_map(|family| family(&call.name));
    let handler = match call.name.as_str() {
        "cudaGetLastError" => return code(context.last_errors.remove(&call.thread)),
        "cudaPeekAtLastError" => return code(context.last_errors.get(&call.thread).copied()),
        // A module is ready as soon as it has been loaded.
        "__cudaInitModule" => return Ok(1),
        _ => match (find(WITHOUT_DEVICE), find(WITH_DEVICE), context.sticky) {
            (Some(handler), ..) | (_, Some(handler), None) => handler,
            (_, Some(_), Some(code)) => return Err(Failure::Quiet(code)),
            (None, None, _) => return Err(unsupported(context, call)),
        },
    };
    if WAITS.contains(&call.name.as_str()) {
        context.give_way(call)?;
    }
    graph::guard(context, call, handler).map(|()| 0)
}

impl Context {
    /// The answer to a call that returns a string, if this is one.
    pub fn error_text(&self, call: &Call) -> Option<u64> {
        let code = Code(call.words[0] as u32);
        match call.name.as_str() {
            "cudaGetErrorName" => Some(self.host.intern(code.name())),
            "cudaGetErrorString" => Some(self.host.intern(code.description())),
            _ => None,
        }
    }
}

/// The calls that the compiler adds, to say what kernels and variables the program has.
fn registration(name: &str) -> Option<Handler> {
    Some(match name {
        "__cudaRegisterFatBinaryEnd" | "__cudaUnregisterFatBinary" => |_, _| Ok(()),
        "__cudaRegisterFunction" => launch::register,
        "__cudaRegisterVar" | "__cudaRegisterManagedVar" => symbol::register,
        _ => return None,
    })
}

/// Hints about speed, which change no result.
fn hints(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaFuncSetCacheConfig" | "cudaFuncSetSharedMemConfig" | "cudaStreamAttachMemAsync" => |_, _| Ok(()),
        "cudaStreamSetAttribute" | "cudaCtxResetPersistingL2Cache" => |_, _| Ok(()),
        "cudaMemPoolSetAttribute" | "cudaMemPoolTrimTo" | "cudaProfilerStart" | "cudaProfilerStop" => |_, _| Ok(()),
        _ if name.starts_with("nvtx") => |_, _| Ok(()),
        _ => return None,
    })
}

fn unsupported(context: &mut Context, call: &Call) -> Failure {
    let has = |words: &[&str]| words.iter().any(|word| call.name.contains(word));
    let help = if has(&["Graphics", "GL"]) {
        "the simulator has no link to graphics; copy the results to the host instead"
    } else if !has(&["cuda", "cublas", "curand"]) {
        "the simulator serves the runtime API (`cuda…`), cuBLAS and cuRAND, not the driver API or other libraries"
    } else {
        "the manual's page \"What is supported\" lists the calls that the simulator has"
    };
    context.refuse(call, format!("`{}` is not supported", call.name), help)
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
