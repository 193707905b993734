//! Gives a node's parameters back to the program.

use std::rc::Rc;

use super::Action;
use crate::program::cuda::Context;
use crate::program::cuda::calls::Handler;
use crate::program::cuda::calls::transfer::{Region, Shape};
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::{Call, DEVICE_ADDRESSES, Stack};
use crate::program::cuda::queue::Ticket;
use crate::program::cuda::work::{Use, Work};
use crate::sim::Dim3;

/// What a piece of work is as a node of a graph.
pub enum Parameters<'a> {
    Kernel {
        grid: Dim3,
        block: Dim3,
        shared_bytes: u32,
        arguments: &'a [Vec<u8>],
    },
    Copy {
        to: Region,
        from: Region,
        shape: Shape,
    },
    /// With `size` bytes of `value` in each element.
    Set {
        to: Region,
        value: u32,
        size: u64,
        shape: Shape,
    },
    Host {
        function: u64,
        data: u64,
    },
    /// A library's kernel.
    Hidden,
}

/// Repeats a value of `size` bytes over the bytes that `zeros` would clear.
pub struct Pattern {
    pub zeros: Rc<dyn Work>,
    pub value: u32,
    pub size: u64,
}

impl Work for Pattern {
    fn run(&self, context: &mut Context, _: Ticket, _: &Stack) -> Answer {
        for used in self.uses() {
            let (Use::Write(row) | Use::Read(row)) = used;
            let count = (row.end - row.start) / self.size;
            context.put(row.start, &self.value.to_le_bytes()[..self.size as usize].repeat(count as usize));
        }
        Ok(())
    }

    fn uses(&self) -> Vec<Use> {
        self.zeros.uses()
    }

    fn parameters(&self) -> Parameters<'_> {
        match self.zeros.parameters() {
            Parameters::Set { to, shape, .. } => Parameters::Set { to, value: self.value, size: self.size, shape },
            other => other,
        }
    }
}

pub fn family(name: &str) -> Option<Handler> {
    let (noun, rest) = name.strip_prefix("cudaGraph")?.split_once("NodeGet")?;
    let known = ["Kernel", "Memcpy", "Memset", "Host", "ChildGraph", "EventRecord", "EventWait", "MemAlloc", "MemFree"];
    (known.contains(&noun) && ["Params", "Graph", "Event"].contains(&rest)).then_some(get)
}

fn get(context: &mut Context, call: &Call) -> Answer {
    let [node, out] = call.args();
    let (action, is) = (context.graphs.node(node)?.action.clone(), |noun| call.name.contains(noun));
    let other_type = || Code::INVALID_VALUE.because("is given a node of another type");
    let words = match &action {
        Action::Child(handle) if is("Child") => vec![*handle],
        Action::RecordEvent(event) if is("Record") => vec![*event],
        Action::AwaitEvent(event) if is("Wait") => vec![*event],
        Action::Free(bytes) if is("Free") => vec![bytes.start],
        // The memory is pinned, and lies on the device.
        Action::Allocate(bytes) if is("Alloc") => {
            [&[1, 1][..], &[0; 11], &[bytes.end - bytes.start, bytes.start]].concat()
        }
        Action::Work(work, function) => match work.parameters() {
            Parameters::Kernel { grid, block, shared_bytes, arguments } if is("Kernel") => {
                let pairs = [(grid.x, grid.y), (grid.z, block.x), (block.y, block.z), (shared_bytes, 0)];
                let sizes = pairs.map(|(low, high)| u64::from(high) << 32 | u64::from(low));
                [&[*function], &sizes[..], &[lend_arguments(context, call, arguments)?, 0]].concat()
            }
            // All that can be done with a library's kernel is to tell it from one's own.
            Parameters::Hidden if is("Kernel") => vec![0; 7],
            Parameters::Copy { to, from, shape } if is("Memcpy") => {
                let side = |it: Region| {
                    [
                        0,
                        0,
                        0,
                        0,
                        it.address,
                        it.pitch.max(shape.width),
                        shape.width,
                        it.slice_pitch.checked_div(it.pitch).unwrap_or(1),
                    ]
                };
                let on_device =
                    |it: Region| u64::from(DEVICE_ADDRESSES.contains(&it.address) && !context.host_sees(it.address));
                [
                    &side(from)[..],
                    &side(to),
                    &[shape.width, shape.height, shape.depth, 2 * on_device(from) + on_device(to)],
                ]
                .concat()
            }
            Parameters::Set { to, value, size, shape } if is("Memset") => {
                vec![to.address, to.pitch, size << 32 | u64::from(value), shape.width / size, shape.height]
            }
            Parameters::Host { function, data } if is("Host") => vec![function, data],
            _ => return Err(other_type()),
        },
        _ => return Err(other_type()),
    };
    context.write(out, bytemuck::cast_slice(&words))
}

/// Lays out a list of pointers to the arguments, with the arguments after it.
fn lend_arguments(context: &mut Context, call: &Call, arguments: &[Vec<u8>]) -> Answer<u64> {
    let room = |bytes: usize| (bytes as u64 + 1).next_multiple_of(16);
    let list =
        context.lend(call, room(8 * arguments.len()) + arguments.iter().map(|it| room(it.len())).sum::<u64>())?;
    let mut next = list + room(8 * arguments.len());
    for (index, argument) in (0..).zip(arguments) {
        context.write_word(list + 8 * index, next).and(context.write(next, argument))?;
        next += room(argument.len());
    }
    Ok(list)
}
