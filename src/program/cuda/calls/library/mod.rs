//! NVIDIA's libraries. Their calls queue [routines](routine), which the CPU computes, and return statuses of their own.

mod blas;
mod matrix;
mod operand;
mod rand;
mod routine;

use rustc_hash::FxHashMap;

use super::Family;
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code, Failure};
use crate::program::cuda::host::Call;

/// What the program has created, by handle.
#[derive(Default)]
pub struct Libraries {
    handles: FxHashMap<u64, blas::Handle>,
    descriptors: FxHashMap<u64, blas::Descriptor>,
    generators: FxHashMap<u64, rand::Generator>,
}

struct Library {
    /// What the names of its calls start with.
    prefix: &'static str,
    calls: Family,
    /// Each status with its name and description.
    statuses: &'static [(Code, &'static str, &'static str)],
    /// The status of a call that cannot use the device, and of one whose use of the runtime is invalid.
    device_failed: Code,
    runtime_refused: Code,
}

/// A library's statuses travel as codes from here on, apart from the runtime's.
const FIRST_STATUS: u32 = 1 << 16;

const fn status(number: u32) -> Code {
    Code(FIRST_STATUS + number)
}

impl Library {
    fn texts(&self, status: Code) -> (&'static str, &'static str) {
        let row = self.statuses.iter().find(|row| row.0 == status);
        row.map_or(("unrecognized status", "unrecognized status"), |row| (row.1, row.2))
    }
}

/// Serves a call if it is one that a library has here, and gives the word that it returns.
pub fn serve(context: &mut Context, call: &Call) -> Option<Answer<u64>> {
    if let Some(word) = blas::constant(context, call) {
        return Some(Ok(word));
    }
    let library = [blas::LIBRARY, rand::LIBRARY].into_iter().find(|library| call.name.starts_with(library.prefix))?;
    let handler = (library.calls)(&call.name[library.prefix.len()..])?;
    let own = |code: Code, otherwise| if code.0 >= FIRST_STATUS { code } else { otherwise };
    let code = match handler(context, call) {
        Ok(()) => status(0),
        Err(Failure::Quiet(code)) => own(code, library.device_failed),
        Err(Failure::Reported(code, mut finding)) => {
            let code = own(code, library.runtime_refused);
            finding.message = format!("`{}` {}", source_name(call), finding.message);
            context.report(*finding, &call.stack, &format!("fails with {}", library.texts(code).0));
            code
        }
        Err(other) => return Some(Err(other)),
    };
    Some(Ok((code.0 - FIRST_STATUS).into()))
}

/// A library waits for the device before it frees its own memory, and does not mind if a kernel has failed.
fn wait_for_device(context: &mut Context) -> Answer {
    match context.wait_for_all() {
        Err(Failure::Quiet(_)) => Ok(()),
        other => other,
    }
}

/// A call's name as the source spells it, before the headers' macros.
fn source_name(call: &Call) -> String {
    call.name.replace("_v2", "")
}

/// Ends the program because a call is asked for something that the library has and we lack.
fn lacks(context: &mut Context, call: &Call, what: &str) -> Failure {
    let message = format!("`{}` with {what} is not supported", source_name(call));
    context.refuse(call, message, "the manual's page \"What is supported\" says what the libraries can do here")
}
