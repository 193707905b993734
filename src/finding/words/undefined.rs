//! Words the values that nobody wrote. Each finding points first at the read that the value came from.

use super::Words;
use crate::finding::{Element, Fate, Location, Storage, Undefined, Unset, Usage};

pub(super) fn words(Undefined { source, read_at, fate }: &Undefined) -> Words {
    match fate {
        Fate::Used(site, usage) => {
            origin(source, read_at).at(&site.place, format!("in {}, it {}", site.name, used(*usage)))
        }
        Fate::Output(element) => origin(source, read_at).note(format!("it ends up in `{}`", element.name)),
        Fate::NeverWritten(element) => Words::new(format!("nothing is ever written to `{}`", element.name))
            .help("check that the threads' indices and bounds reach every element")
            .about(Some(element)),
    }
}

fn used(usage: Usage) -> &'static str {
    match usage {
        Usage::Branch => "decides a branch",
        Usage::Address => "goes into an address",
        Usage::Atomic => "goes into an atomic",
        Usage::Mask => "is used as a mask of lanes",
        Usage::Printed => "is printed",
        Usage::Stored => "goes into what is stored to global memory",
    }
}

fn origin(source: &Unset, read_at: &Option<Location>) -> Words {
    match source {
        Unset::Memory(storage, element) => {
            unwritten(*storage, element.as_ref()).at(read_at, "this reads a value that nobody wrote")
        }
        Unset::AbsentLane { lane, active_mask } => {
            let help = if *active_mask {
                "`__activemask()` names only the lanes that happen to be together just then: name the lanes that must \
                 take part, with `0xffffffff` or with a mask from `__ballot_sync` before the branch or loop"
            } else {
                "let every lane call the shuffle, and let a lane with no data bring a value that changes nothing: 0 for \
                 a sum, or the lowest value for a maximum"
            };
            Words::new("a shuffle takes its value from a lane that took no part")
                .at(read_at, format!("lane {lane} is not here, so what comes from it is undefined"))
                .help(help)
        }
        Unset::Variable => Words::new("a variable is used before it is given a value")
            .at(read_at, "on some path, nothing has set this")
            .help("give the variable a value where it is declared"),
    }
}

fn unwritten(storage: Storage, element: Option<&Element>) -> Words {
    let what = element.map_or("an element of a local array".to_owned(), |element| format!("`{}`", element.name));
    let help = match storage {
        Storage::Global => {
            "new device memory is not zeroed: write it first, with a kernel, `cudaMemset` or `cudaMemcpy`"
        }
        Storage::Shared | Storage::DynamicShared => {
            "shared memory starts with junk in every block: write each element, then `__syncthreads()`, then read"
        }
        Storage::Local => "local arrays start with junk: initialise it where it is declared",
    };
    Words::new(format!("{what} is read before anything is written to it")).help(help).about(element)
}
