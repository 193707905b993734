//! Host functions that a stream calls.

use std::rc::Rc;

use super::{Handler, Parameters};
use crate::finding::{Finding, Kind};
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::{Call, Stack};
use crate::program::cuda::queue::Ticket;
use crate::program::cuda::work::{Sort, Work};

pub fn family(name: &str) -> Option<Handler> {
    matches!(name, "cudaLaunchHostFunc" | "cudaStreamAddCallback").then_some(host_function)
}

fn host_function(context: &mut Context, call: &Call) -> Answer {
    let [handle, function, data] = call.args();
    let words = if call.name == "cudaLaunchHostFunc" { [function, data, 0, 0] } else { [function, handle, 0, data] };
    context.enqueue(call, context.stream(call, handle)?, &[], Rc::new(HostFunction(words))).map(drop)
}

/// A function of the program's, and its arguments.
pub struct HostFunction(pub [u64; 4]);

impl Work for HostFunction {
    fn parameters(&self) -> Parameters<'_> {
        Parameters::Host { function: self.0[0], data: self.0[1] }
    }

    fn sort(&self) -> Sort {
        Sort::HostFunction
    }

    fn run(&self, context: &mut Context, _: Ticket, _: &Stack) -> Answer {
        context.flush_output();
        Rc::clone(&context.host).call_back(self.0, &mut |call| match call.name.as_str() {
            "fault" => context.fault(call).unwrap_or(false).into(),
            "expose" | "stepped" => 0,
            _ => context.error_text(call).unwrap_or_else(|| {
                let message = format!("a host function in a stream calls `{}`", call.name);
                let finding = Finding::error(Kind::ApiError, message).help("such a function may make no CUDA call");
                context.report(finding, &call.stack, "fails with cudaErrorNotPermitted");
                Code::NOT_PERMITTED.0.into()
            }),
        });
        Ok(())
    }
}
