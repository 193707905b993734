//! Kernels: launching them, their attributes, and how many of their blocks fit on the device.

use std::rc::Rc;
use std::sync::Arc;

use super::device::{
    BLOCKS_PER_PROCESSOR, DEFAULT_SHARED_BYTES, PROCESSORS, RESERVED_SHARED_BYTES, SHARED_BYTES_PER_PROCESSOR,
    THREADS_PER_BLOCK, THREADS_PER_PROCESSOR,
};
use super::{Handler, Parameters, int};
use crate::analysis::Analysis;
use crate::finding::Actor;
use crate::program::cuda::code::{Answer, Code, Failure};
use crate::program::cuda::host::{Call, Stack};
use crate::program::cuda::queue::Ticket;
use crate::program::cuda::work::{Sort, Work};
use crate::program::cuda::{Context, Launched};
use crate::sim::{Dim3, Gpu, Halt, Launch, LaunchError, MAX_SHARED_BYTES, Signature};

const MAX_DYNAMIC_SHARED_ATTRIBUTE: i32 = 8;
/// PTX has no count of registers. This many never limits how many blocks fit.
const REGISTERS: u32 = 32;

pub struct Kernel {
    /// Its place among the program's kernels.
    index: usize,
    /// What `cudaFuncSetAttribute` has allowed it.
    pub dynamic_shared_limit: Option<u32>,
}

#[derive(Clone)]
pub struct KernelLaunch {
    name: String,
    index: usize,
    grid: Dim3,
    block: Dim3,
    shared_bytes: u32,
    args: Vec<Vec<u8>>,
    cooperative: bool,
}

impl KernelLaunch {
    fn start(&self, gpu: &mut Gpu, analysis: &mut Analysis) -> Result<(), Halt> {
        let program = Arc::clone(&gpu.program);
        let start = if self.cooperative { Gpu::launch_cooperative } else { Gpu::launch };
        start(gpu, &self.request(program.kernels()), analysis)
    }

    fn request<'a>(&'a self, kernels: &'a [Signature]) -> Launch<'a> {
        let Self { index, grid, block, shared_bytes, ref args, .. } = *self;
        Launch { kernel: &kernels[index].symbol, grid, block, shared_bytes, args }
    }
}

/// What limits a kernel's launches.
struct Resources {
    index: usize,
    signature: Signature,
    max_threads: u32,
    static_shared: u32,
    max_dynamic_shared: u32,
}

impl Resources {
    fn of(context: &Context, function: u64) -> Answer<Self> {
        let kernel = context.kernels.get(&function);
        let kernel =
            kernel.ok_or_else(|| Code::INVALID_HANDLE.because("is given a function that is not `__global__`"))?;
        let code = &context.gpu.program;
        let signature = &code.kernels()[kernel.index];
        let static_shared = code.static_shared_bytes(&signature.symbol).unwrap_or(0);
        Ok(Self {
            index: kernel.index,
            signature: signature.clone(),
            max_threads: signature.max_threads.map_or(THREADS_PER_BLOCK, |most| most.min(THREADS_PER_BLOCK)),
            static_shared,
            max_dynamic_shared: kernel
                .dynamic_shared_limit
                .unwrap_or(DEFAULT_SHARED_BYTES.saturating_sub(static_shared)),
        })
    }

    fn blocks_per_processor(&self, threads: u64, dynamic_shared: u64) -> u64 {
        if threads > self.max_threads.into() || dynamic_shared > self.max_dynamic_shared.into() {
            return 0;
        }
        let shared = (dynamic_shared + u64::from(self.static_shared + RESERVED_SHARED_BYTES)).next_multiple_of(128);
        let by_threads = u64::from(THREADS_PER_PROCESSOR) / threads.next_multiple_of(32);
        by_threads.min(u64::from(SHARED_BYTES_PER_PROCESSOR) / shared).min(BLOCKS_PER_PROCESSOR.into())
    }

    fn refusal(&self, code: Code, why: impl std::fmt::Display) -> Failure {
        code.because(format!("the launch of `{}` is invalid, so it never runs: {why}", self.signature.name))
    }
}

pub fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "__cudaLaunchKernel" | "cudaLaunchKernel" | "cudaLaunchCooperativeKernel" => launch,
        "cudaGetKernel" => |context, call| context.write_word(call.words[0], call.words[1]),
        "cudaFuncGetAttributes" => attributes,
        "cudaFuncSetAttribute" => set_attribute,
        "cudaOccupancyMaxActiveBlocksPerMultiprocessor" | "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags" => {
            occupancy
        }
        _ => return None,
    })
}

pub fn register(context: &mut Context, call: &Call) -> Answer {
    let [module, function, _, name] = call.args();
    let symbol = context.symbol(module, name);
    if let Some(index) = context.gpu.program.kernels().iter().position(|kernel| kernel.symbol == symbol) {
        context.kernels.insert(function, Kernel { index, dynamic_shared_limit: None });
    }
    Ok(())
}

fn launch(context: &mut Context, call: &Call) -> Answer {
    let [function, arguments, grid, block, shared, stream] = call.args();
    let kernel = Resources::of(context, function)?;
    let stream = context.stream(call, stream)?;
    let mut launch = KernelLaunch {
        name: kernel.signature.name.clone(),
        index: kernel.index,
        grid: read_dim3(context, grid)?,
        block: read_dim3(context, block)?,
        shared_bytes: 0,
        args: read_arguments(context, call, arguments, &kernel.signature)?,
        cooperative: call.name.contains("Cooperative"),
    };
    context.gpu.validate(&launch.request(context.gpu.program.kernels())).map_err(|error| {
        let help = match error {
            LaunchError::Shape(_) if launch.grid.count() == 0 => {
                "integer division rounds down: `(n + threads - 1) / threads` gives enough blocks for n elements"
            }
            LaunchError::Shape(_) => "the order is `<<<blocks, threads>>>`: keep blocks small, and use more of them",
            LaunchError::Declared(_) => "make the arrays smaller, or keep them in global memory",
            LaunchError::LaunchBounds(_) => "launch smaller blocks, or raise the kernel's `__launch_bounds__`",
            _ => "call `cudaGetLastError()` after a launch to see such errors",
        };
        // CUDA 13 changed the code for a wrong shape.
        let is_older = matches!(error, LaunchError::Shape(_)) && context.version < 13_000;
        kernel.refusal(if is_older { Code::INVALID_CONFIGURATION } else { Code::INVALID_VALUE }, error).help(help)
    })?;
    if shared > kernel.max_dynamic_shared.into() {
        let most = kernel.max_dynamic_shared;
        let why = format!("it asks for {shared} bytes of dynamic shared memory, and may have {most}");
        return Err(kernel.refusal(Code::INVALID_VALUE, why).help(
            "use less, or allow more with `cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)`",
        ));
    }
    launch.shared_bytes = shared as u32;
    if launch.cooperative {
        let room = kernel.blocks_per_processor(launch.block.count(), shared) * u64::from(PROCESSORS);
        if launch.grid.count() > room {
            let why = format!("its {} blocks must all run at once, and only {room} fit", launch.grid.count());
            let help = "size the grid with `cudaOccupancyMaxActiveBlocksPerMultiprocessor`, and loop within it";
            return Err(kernel.refusal(Code::COOPERATIVE_LAUNCH_TOO_LARGE, why).help(help));
        }
    }

    context.enqueue(call, stream, &[], Rc::new(launch)).map(drop)
}

fn read_dim3(context: &Context, address: u64) -> Answer<Dim3> {
    let bytes = context.read(address, 12)?;
    let [x, y, z] = std::array::from_fn(|index| u32::from_ne_bytes(bytes.as_chunks().0[index]));
    Ok(Dim3 { x, y, z })
}

fn read_arguments(context: &mut Context, call: &Call, list: u64, signature: &Signature) -> Answer<Vec<Vec<u8>>> {
    let mut arguments = Vec::new();
    for (index, &bytes) in (0..).zip(&signature.param_bytes) {
        let [address] = context.read_words(list + 8 * index)?;
        let mut argument = context.read(address, bytes as usize)?;
        // A GPU can use the host's own pointer to registered memory.
        for word in argument.as_chunks_mut().0 {
            *word = context.twin_of(call, u64::from_ne_bytes(*word))?.map_or(*word, u64::to_ne_bytes);
        }
        arguments.push(argument);
    }
    Ok(arguments)
}

fn attributes(context: &mut Context, call: &Call) -> Answer {
    let [out, function] = call.args();
    let kernel = Resources::of(context, function)?;
    // `cudaFuncAttributes`: shared, constant and local bytes; then its `int`s, of which the carve-out is unset.
    let sizes = [kernel.static_shared.into(), 0, 0].map(u64::to_ne_bytes);
    let architecture = context.architecture();
    let numbers = [kernel.max_threads, REGISTERS, architecture, architecture, 0, kernel.max_dynamic_shared, u32::MAX];
    context.write(out, &[sizes.as_flattened(), numbers.map(u32::to_ne_bytes).as_flattened()].concat())
}

fn set_attribute(context: &mut Context, call: &Call) -> Answer {
    let [function, attribute, value] = call.args();
    let most = MAX_SHARED_BYTES.saturating_sub(Resources::of(context, function)?.static_shared);
    if int(attribute) != MAX_DYNAMIC_SHARED_ATTRIBUTE {
        return Ok(());
    }
    if value as u32 > most {
        let why = format!("asks for {} bytes of dynamic shared memory, and there is room for {most}", int(value));
        return Err(Code::INVALID_VALUE.because(why));
    }
    context.kernels.entry(function).and_modify(|kernel| kernel.dynamic_shared_limit = Some(value as u32));
    Ok(())
}

fn occupancy(context: &mut Context, call: &Call) -> Answer {
    let [out, function, threads, shared] = call.args();
    let kernel = Resources::of(context, function)?;
    match int(threads) {
        threads @ 1.. => context.write_int(out, kernel.blocks_per_processor(threads as u64, shared) as i32),
        threads => Err(Code::INVALID_VALUE.because(format!("is given blocks of {threads} threads"))),
    }
}

impl Work for KernelLaunch {
    fn parameters(&self) -> Parameters<'_> {
        Parameters::Kernel {
            grid: self.grid,
            block: self.block,
            shared_bytes: self.shared_bytes,
            arguments: &self.args,
        }
    }

    fn sort(&self) -> Sort {
        Sort::Kernel
    }

    fn actor(&self, _: &Call) -> Actor {
        Actor::Kernel(self.name.clone())
    }

    fn run(&self, context: &mut Context, ticket: Ticket, stack: &Stack) -> Answer {
        let (program, steps) = (Arc::clone(&context.gpu.program), context.gpu.steps());
        let kernel = program.kernel(self.index).as_ref().ok();
        if context.queue.get(ticket).is_none_or(|queued| queued.paused.is_none()) {
            let lacks_grid_barrier = !self.cooperative && kernel.is_some_and(|kernel| kernel.syncs_grid());
            context.launches.push(Launched { stack: stack.clone(), lacks_grid_barrier });
        }
        let result = context.with_twins(|context| {
            if kernel.is_some_and(|kernel| kernel.has_polling) && context.may_pause(ticket, self) {
                let launch = self.clone();
                context.run_pausable(
                    ticket,
                    kernel.is_some_and(|kernel| kernel.listens()),
                    Box::new(move |gpu, analysis| launch.start(gpu, analysis)),
                )
            } else {
                Ok(self.start(&mut context.gpu, &mut context.analysis))
            }
        })?;
        context.clock += context.gpu.steps().saturating_sub(steps);
        context.sticky = match result {
            Ok(()) => None,
            Err(Halt::IllegalAddress) => Some(Code::ILLEGAL_ADDRESS),
            Err(Halt::Misaligned) => Some(Code::MISALIGNED_ADDRESS),
            Err(Halt::Assert) => Some(Code::ASSERT),
            Err(Halt::Trap) => Some(Code::LAUNCH_FAILURE),
            Err(Halt::Invalid(error)) => {
                return Err(Code::INVALID_VALUE.because(format!("runs an invalid launch: {error}")));
            }
            Err(Halt::Hang | Halt::OverLimit | Halt::Unsupported) => return Err(Failure::Stop),
        };
        Ok(())
    }
}
