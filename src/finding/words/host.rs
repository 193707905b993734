//! Words the mistakes of host code.

use super::Words;
use crate::finding::{HostFault, Mistake, Unchecked};

const CRASHES: &str = "the program crashes here";

pub(super) fn words(HostFault { mistake, places }: &HostFault) -> Words {
    let at = |message: String, label: &str| {
        Words::new(message).at(places.first(), label).at(places.get(1), "called from here")
    };
    match mistake {
        Mistake::DevicePointer(name) => at(format!("host code uses the device pointer `{name}`"), CRASHES)
            .note("memory from `cudaMalloc` is on the GPU, where only kernels and runtime calls can reach it")
            .help("copy it with `cudaMemcpy`, release it with `cudaFree`, or allocate it with `cudaMallocManaged`"),
        Mistake::UseAfterFree(name, freed) => at(format!("host code uses `{name}` after it was freed"), CRASHES)
            .at(freed, "it was freed here")
            .help("free it after its last use"),
        Mistake::PastTheEnd(name, bytes) => at(format!("host code runs off the end of `{name}`"), CRASHES)
            .note(format!("it has {bytes} bytes"))
            .help("an allocation's size is in bytes: multiply the count by `sizeof` the element"),
        Mistake::BufferOverrun { call, operation, bytes, buffer, room } => {
            let verb = if operation.writes() { "writes" } else { "reads" };
            let (buffer, help) = match buffer {
                Some(name) => (format!("`{name}`, which"), "make the array larger, or copy less: the size is in bytes"),
                None => (
                    "a host buffer that".into(),
                    "compare this size with the buffer's: `malloc` takes bytes, and `new` and `vector` a count",
                ),
            };
            at(format!("`{call}` {verb} {bytes} bytes of {buffer} has only {room}"), "runs off the end of the buffer")
                .help(help)
        }
        Mistake::SecondFree { call, memory, first } => {
            at(format!("`{call}` is given `{memory}`, which has been freed"), "fails with cudaErrorInvalidValue")
                .at(first, "it was first freed here")
                .help("free each allocation once: set the pointer to `nullptr` after that, and give it one owner")
        }
        Mistake::WideValue { call, value } => {
            let label = format!("sets every byte to {:#04x}", *value as u8);
            at(format!("`{call}` is given {value}, which does not fit in a byte"), &label)
                .note(format!("each `int` becomes {}", i32::from_ne_bytes([*value as u8; 4])))
                .help("it sets bytes and not elements: fill the array in a kernel, or copy the values from the host")
        }
        Mistake::Leak { memory, allocations, bytes } => {
            at(format!("`{memory}` is allocated again and again, and never freed"), "allocated here")
                .note(format!("{allocations} allocations of {bytes} bytes in all were left"))
                .help("free it before the pointer is given a new value, or allocate it once before the loop")
        }
        Mistake::NeverWaited => at("the program ended without waiting for a kernel".into(), "launched here")
            .note("a launch only queues the kernel: what it prints, and any error in it, is lost")
            .help("call `cudaDeviceSynchronize()` after the launch"),
        Mistake::Unchecked(why) => {
            let (what, reason) = unchecked(*why);
            at(format!("not checked: {what}"), "queued here").note(reason)
        }
    }
}

fn unchecked(why: Unchecked) -> (&'static str, &'static str) {
    match why {
        Unchecked::Signals => (
            "data that this kernel shares, while it runs, with the host or with another stream",
            "they signal to each other through memory, so warplings assumes that the signals order the data",
        ),
        Unchecked::BusyPage => (
            "some of the host's accesses before it waited for this work",
            "the host made too many accesses to other bytes of the same memory page; none of those raced",
        ),
        Unchecked::UnwatchedPage => (
            "some of the host's accesses to the registered memory that this work uses",
            "the memory shares a page with other data of the program's; memory from `cudaMallocHost` does not",
        ),
        Unchecked::HostFunction => (
            "the accesses that this host function makes",
            "work in another stream may use managed or pinned memory at the same time",
        ),
        Unchecked::Forgotten => (
            "races between this work and much later work",
            "over a thousand calls were queued after it before anything waited for it",
        ),
    }
}
