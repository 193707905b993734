//! Words the findings about values that nobody wrote. Each points first at the read that the value came from.

use super::naming::{self, Array};
use crate::finding::{Element, Finding, Kind};
use crate::sim::address::{self, Zone};
use crate::sim::bytes::{Origin, Reason};
use crate::sim::observer::{Scene, Usage, Witness};
use crate::sim::{Address, Gpu, Memory, Program};

/// An `uninitialized` error if a range of global memory holds a value that nobody wrote. It points at the read
/// that the value was copied from, and has no location where the range was simply never written.
pub fn undefined_in(gpu: &Gpu, start: Address, bytes: u64) -> Option<Finding> {
    let unreported = |(_, origin): &(u64, Option<Origin>)| origin.is_none_or(|origin| origin.cause != Reason::Reported);
    let mut poisoned = gpu.memory.poisoned(start, bytes).filter(unreported);
    let (address, origin) = poisoned.next()?;
    let array = Array::near(&gpu.memory, None, address, 1)?;
    let mut indices: Vec<_> =
        [address].into_iter().chain(poisoned.map(|(at, _)| at)).map(|at| array.index(at)).collect();
    indices.dedup();
    let element = array.element(address);
    let finding = match origin {
        Some(origin) => source(&gpu.program, &gpu.memory, origin).note(format!("it ends up in `{}`", element.name)),
        None => Finding {
            element: Some(element.clone()),
            ..Finding::error(Kind::Uninitialized, format!("nothing is ever written to `{}`", element.name))
                .help("check that the threads' indices and bounds reach every element")
        },
    };
    Some(Finding { count: indices.len() as u64, seed: Some(gpu.seed()), ..finding })
}

/// Poison has come to matter.
pub(super) fn used(scene: &Scene<'_>, who: Witness, origin: Origin, usage: Usage) -> Finding {
    let fate = match usage {
        Usage::Branch => "decides a branch",
        Usage::Address => "goes into an address",
        Usage::Atomic => "goes into an atomic",
        Usage::Mask => "is used as a mask of lanes",
        Usage::Printed => "is printed",
        Usage::Stored => "goes into what is stored to global memory",
    };
    let mut finding = source(scene.program, scene.memory, origin);
    let label = format!("in {}, it {fate}", naming::thread(scene, who.thread));
    finding.locations.extend(naming::place(scene, who.pc, label));
    finding
}

fn source(program: &Program, memory: &Memory, origin: Origin) -> Finding {
    let kernel = program.kernel(origin.kernel as usize).as_ref().ok();
    let (mut finding, label) = match origin.cause {
        Reason::Unpublished { address, bytes, written } => {
            let element = Array::near(memory, kernel, address, bytes.into()).map(|array| array.element(address));
            let write =
                kernel.and_then(|kernel| naming::location(program, kernel.ops[written as usize].at, "its first write"));
            (
                Finding { locations: write.into_iter().collect(), ..unpublished(element) },
                "another thread reads it".to_owned(),
            )
        }
        Reason::Memory { address, bytes } => {
            let element = Array::near(memory, kernel, address, bytes.into()).map(|array| array.element(address));
            (unwritten(element, address::zone(address)), "this reads a value that nobody wrote".to_owned())
        }
        Reason::AbsentLane(lane) => {
            let finding = Finding::error(Kind::WarpSync, "a shuffle takes its value from a lane that took no part")
                .help("let every lane call the shuffle, those with no data bringing a neutral value such as 0");
            (finding, format!("lane {lane} is not here, so what comes from it is undefined"))
        }
        Reason::Variable | Reason::Reported => {
            let finding = Finding::error(Kind::Uninitialized, "a variable is used before it is given a value")
                .help("give the variable a value where it is declared");
            (finding, "on some path, nothing has set this".to_owned())
        }
    };
    finding.locations.splice(..0, naming::location(program, origin.at, label));
    finding
}

fn unpublished(element: Option<Element>) -> Finding {
    let name = element.as_ref().map_or("memory", |element| &element.name);
    let finding = Finding::error(Kind::DataRace, format!("`{name}` may be read before its first value has arrived"))
        .note("`volatile` and atomics make one access whole, but do not order it with the signal that follows")
        .help("call `__threadfence()` between writing the data and signalling that it is there");
    Finding { element, ..finding }
}

fn unwritten(element: Option<Element>, zone: Zone) -> Finding {
    let what =
        element.as_ref().map_or("an element of a local array".to_owned(), |element| format!("`{}`", element.name));
    let help = match zone {
        Zone::Global => "new device memory is not zeroed: write it first, with a kernel, `cudaMemset` or `cudaMemcpy`",
        Zone::Shared(_) => {
            "shared memory starts with junk in every block: write each element, then `__syncthreads()`, then read"
        }
        _ => "local arrays start with junk: initialise it where it is declared",
    };
    Finding {
        element,
        ..Finding::error(Kind::Uninitialized, format!("{what} is read before anything is written to it")).help(help)
    }
}
