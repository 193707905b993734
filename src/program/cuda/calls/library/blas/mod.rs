//! cuBLAS: its handles, and how the name of a call says which routine it is.

mod arguments;
mod copy;
mod lt;
mod matrices;
mod product;
mod vectors;

use arguments::{Arguments, Form};
pub use lt::Descriptor;

use super::operand::Element;
use super::{Library, status, wait_for_device};
use crate::program::cuda::Context;
use crate::program::cuda::calls::stream::new_handle;
use crate::program::cuda::calls::{Handler, int};
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::Call;

const NOT_INITIALIZED: Code = status(1);
const INVALID_VALUE: Code = status(7);
const MAPPING_ERROR: Code = status(11);
const EXECUTION_FAILED: Code = status(13);
const NOT_SUPPORTED: Code = status(15);
const VERSION: i32 = 130_000;

pub const LIBRARY: Library = Library {
    prefix: "cublas",
    calls: family,
    statuses: &[
        (status(0), "CUBLAS_STATUS_SUCCESS", "success"),
        (NOT_INITIALIZED, "CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"),
        (status(3), "CUBLAS_STATUS_ALLOC_FAILED", "the resource allocation failed"),
        (INVALID_VALUE, "CUBLAS_STATUS_INVALID_VALUE", "an unsupported value or parameter was passed to the function"),
        (
            status(8),
            "CUBLAS_STATUS_ARCH_MISMATCH",
            "the function requires an architectural feature absent from the device",
        ),
        (MAPPING_ERROR, "CUBLAS_STATUS_MAPPING_ERROR", "an access to GPU memory space failed"),
        (EXECUTION_FAILED, "CUBLAS_STATUS_EXECUTION_FAILED", "the function failed to launch on the GPU"),
        (status(14), "CUBLAS_STATUS_INTERNAL_ERROR", "an internal operation failed"),
        (NOT_SUPPORTED, "CUBLAS_STATUS_NOT_SUPPORTED", "the requested functionality is not supported"),
        (status(16), "CUBLAS_STATUS_LICENSE_ERROR", "the license check failed"),
    ],
    device_failed: EXECUTION_FAILED,
    runtime_refused: MAPPING_ERROR,
};

#[derive(Clone, Copy, Default)]
pub struct Handle {
    stream: u64,
    /// 1 if factors and results are in device memory.
    pointer_mode: i32,
    /// These two are only kept: every result is at least as exact as any mode asks for.
    math_mode: i32,
    atomics_mode: i32,
}

/// Reads a call's arguments, and queues its work.
type Routine = fn(&mut Arguments<'_>) -> Answer;

/// The answer to a call that returns no status, if this is one.
pub fn constant(context: &Context, call: &Call) -> Option<u64> {
    let texts = || LIBRARY.texts(status(u32::from(call.words[0] as u16)));
    match call.name.as_str() {
        "cublasGetStatusName" | "cublasLtGetStatusName" => Some(context.host.intern(texts().0)),
        "cublasGetStatusString" | "cublasLtGetStatusString" => Some(context.host.intern(texts().1)),
        "cublasLtGetVersion" => Some(VERSION as u64),
        _ => None,
    }
}

fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "Create" | "LtCreate" => |context, call| {
            let made = new_handle(context, call.words[0])?;
            context.libraries.handles.insert(made, Handle::default());
            Ok(())
        },
        "Destroy" | "LtDestroy" => |context, call| {
            handle(context, call)?;
            context.libraries.handles.remove(&call.words[0]);
            wait_for_device(context)
        },
        "GetVersion" => |context, call| context.write_int(call.words[1], VERSION),
        "SetStream" => |context, call| handle(context, call).map(|handle| handle.stream = call.words[1]),
        "GetStream" => |context, call| {
            let stream = handle(context, call)?.stream;
            context.write_word(call.words[1], stream)
        },
        "SetPointerMode" | "SetMathMode" | "SetAtomicsMode" => set_mode,
        "GetPointerMode" | "GetMathMode" | "GetAtomicsMode" => |context, call| {
            let value = *mode(context, call)?;
            context.write_int(call.words[1], value)
        },
        "SetWorkspace" | "SetSmCountTarget" => |context, call| handle(context, call).map(drop),
        _ if parse(name).is_some() => compute,
        _ => return copy::family(name).or_else(|| lt::family(name)),
    })
}

/// The handle that is a call's first argument.
fn handle<'a>(context: &'a mut Context, call: &Call) -> Answer<&'a mut Handle> {
    context
        .libraries
        .handles
        .get_mut(&call.words[0])
        .ok_or_else(|| NOT_INITIALIZED.because("is given a handle that was never created, or has been destroyed"))
}

fn mode<'a>(context: &'a mut Context, call: &Call) -> Answer<&'a mut i32> {
    let handle = handle(context, call)?;
    Ok(match () {
        () if call.name.contains("Pointer") => &mut handle.pointer_mode,
        () if call.name.contains("Math") => &mut handle.math_mode,
        () => &mut handle.atomics_mode,
    })
}

fn set_mode(context: &mut Context, call: &Call) -> Answer {
    let (value, mode) = (int(call.words[1]), mode(context, call)?);
    if !call.name.contains("Math") && !matches!(value, 0 | 1) {
        return Err(INVALID_VALUE.because(format!("is given {value}, which is no such mode")));
    }
    *mode = value;
    Ok(())
}

/// Takes apart a name such as `SgemmStridedBatched_64` or `AxpyEx`.
fn parse(name: &str) -> Option<(Routine, Form)> {
    let mut rest = name;
    let [wide, _, typed, batched, strided] = ["_64", "_v2", "Ex", "Batched", "Strided"]
        .map(|ending| rest.strip_suffix(ending).map(|front| rest = front).is_some());
    let stem = rest.to_lowercase();
    let (element, routine) = match stem.split_at_checked(1)? {
        _ if typed && ["gemm", "axpy", "dot", "nrm2", "scal"].contains(&stem.as_str()) => (None, stem.as_str()),
        ("s", routine) if !typed || (routine == "gemm" && !batched) => (Some(Element::Single), routine),
        _ if typed => return None,
        ("d", routine) => (Some(Element::Double), routine),
        ("h", "gemm") => (Some(Element::Half), "gemm"),
        ("i", "samax" | "samin") => (Some(Element::Single), &stem[2..]),
        ("i", "damax" | "damin") => (Some(Element::Double), &stem[2..]),
        _ => return None,
    };
    let routine = product::routine(routine)
        .or_else(|| vectors::routine(routine).or(matrices::routine(routine)).filter(|_| !batched))?;
    Some((routine, Form { element, typed, batched, strided, wide }))
}

fn compute(context: &mut Context, call: &Call) -> Answer {
    let Some((routine, form)) = parse(&call.name[LIBRARY.prefix.len()..]) else { return Ok(()) };
    let handle = *handle(context, call)?;
    routine(&mut Arguments::new(context, call, handle, form))
}
