//! Runs whatever a text holds, with made-up arguments. The `ptx` fuzz target shares this.

use std::sync::Arc;

use warplings::analysis::{Analysis, Recording, TraceFilter};
use warplings::finding::Finding;
use warplings::sim::{Dim3, Gpu, Label, Launch, Limits, Program};

const BUFFER_BYTES: u64 = 1024;

/// Launches each kernel on two blocks of 40 threads. A pointer gets a buffer whose second half is unwritten, and a number is 5.
pub fn run(text: &str) -> Result<Vec<Finding>, Box<dyn std::error::Error>> {
    let program = Arc::new(Program::new(warplings::ptx::parse(text)?));
    let (steps, bytes) = (5000, 16 << 20);
    let limits = Limits {
        steps_per_block: steps,
        steps_per_launch: steps,
        memory_bytes: bytes,
        thread_bytes: bytes,
        output_bytes: 1 << 16,
        call_depth: 64,
    };
    let mut gpu = Gpu::new(Arc::clone(&program), text.len() as u64 % 4, limits)?;
    let trace = text.len().is_multiple_of(3).then(|| TraceFilter { max_events: 200, ..TraceFilter::default() });
    let mut analysis = Analysis::new(Recording { profile: true, trace });
    for kernel in program.kernels() {
        let mut args = Vec::new();
        for &size in &kernel.param_bytes {
            let buffer = gpu.memory.allocate(BUFFER_BYTES, Label::default())?;
            gpu.memory.fill(buffer, 0, BUFFER_BYTES / 2)?;
            let mut arg = if size == 8 { buffer.0 } else { 5 }.to_le_bytes().to_vec();
            arg.resize(size.min(1 << 16) as usize, 0);
            args.push(arg);
        }
        let (grid, block) = (Dim3::linear(2), Dim3::linear(40));
        let _ =
            gpu.launch(&Launch { kernel: &kernel.symbol, grid, block, shared_bytes: 256, args: &args }, &mut analysis);
    }
    Ok(analysis.findings())
}
