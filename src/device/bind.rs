//! Matches a workload's launches to the kernels of a module, by their names in the source and their parameters.

use super::{Arg, Call, Step, Workload};
use crate::finding::{Finding, Kind};
use crate::sim::Signature;

impl Workload {
    /// The same workload with each kernel's symbol in place of its name, or the `api-error` that says why there is none.
    pub fn bind(&self, kernels: &[Signature]) -> Result<Self, Box<Finding>> {
        let mut bound = self.clone();
        for step in &mut bound.steps {
            if let Step::Launch(call) = step {
                call.kernel = self.choose(call, kernels)?.symbol.clone();
            }
        }
        Ok(bound)
    }

    fn choose<'a>(&self, call: &Call, kernels: &'a [Signature]) -> Result<&'a Signature, Box<Finding>> {
        let name = &call.kernel;
        let named: Vec<_> = kernels.iter().filter(|kernel| kernel.name == *name).collect();
        let fitting: Vec<_> = named.iter().filter(|kernel| mismatch(call, kernel).is_none()).collect();
        let finding = match (named.first(), &fitting[..]) {
            (_, [only]) => return Ok(only),
            (None, _) => {
                let others: Vec<_> = kernels.iter().map(|kernel| format!("`{}`", kernel.name)).collect();
                Finding::error(Kind::ApiError, format!("there is no kernel named `{name}`"))
                    .note(match others[..] {
                        [] => "the file has no `__global__` function (a template counts only once it is used)".into(),
                        _ => format!("the file's kernels are {}", others.join(", ")),
                    })
                    .help(format!("the lesson launches `{name}`, so the kernel must have that name"))
            }
            (Some(kernel), []) => Finding::error(Kind::ApiError, format!("the parameters of `{name}` have changed"))
                .note(mismatch(call, kernel).unwrap_or_default())
                .help(format!("the lesson passes ({}), so use the parameters that the task gives", self.spell(call))),
            (Some(_), _) => Finding::error(Kind::ApiError, format!("{} kernels are named `{name}`", fitting.len()))
                .help("keep one, and rename the others"),
        };
        Err(Box::new(finding))
    }

    fn spell(&self, call: &Call) -> String {
        let spell = |arg: &Arg| match *arg {
            Arg::Buffer(buffer) => format!("a pointer to `{}`", self.buffers[buffer].name),
            _ => describe(*arg).into(),
        };
        call.args.iter().map(spell).collect::<Vec<_>>().join(", ")
    }
}

fn describe(arg: Arg) -> &'static str {
    match arg {
        Arg::Buffer(_) => "a pointer",
        Arg::Int(_) => "an `int`",
        Arg::Long(_) => "a `long long`",
        Arg::Float(_) => "a `float`",
    }
}

/// The first way in which a kernel's parameters do not take a call's arguments.
fn mismatch(call: &Call, kernel: &Signature) -> Option<String> {
    if call.args.len() != kernel.param_bytes.len() {
        return Some(format!("it takes {}, and the lesson passes {}", kernel.param_bytes.len(), call.args.len()));
    }
    let takes = |arg: Arg, bytes: u32, ty: &str| match arg {
        Arg::Buffer(_) | Arg::Long(_) => bytes == 8 && !ty.starts_with('f'),
        Arg::Int(_) => bytes == 4 && !ty.starts_with('f'),
        Arg::Float(_) => bytes == 4 && !ty.starts_with(['u', 's']),
    };
    let mut parameters = call.args.iter().zip(&kernel.param_bytes).zip(&kernel.param_types);
    let index = parameters.position(|((&arg, &bytes), ty)| !takes(arg, bytes, ty))?;
    Some(format!("parameter {} should be {}", index + 1, describe(call.args[index])))
}
