//! Times the simulator with every check on, and says how much memory it takes: `cargo bench --bench simulator`.
//!
//! Each job runs in a process of its own, so that the peak is that job's. It needs nvcc (`warplings setup`).

use std::error::Error;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use warplings::analysis::{Analysis, Recording};
use warplings::sim::{Dim3, Gpu, Label, Launch, Limits, Program};
use warplings::toolchain::{Cache, Choice, Options, Source, Toolchain};

const BLOCK: u32 = 256;
const REPEATS: usize = 5;
const MEBI: u32 = 1 << 20;

struct Job {
    kernel: &'static str,
    threads: u32,
    /// The kernel's last argument.
    size: u32,
    /// How many integers the input holds.
    elements: u32,
    launches: u32,
}

const fn over(kernel: &'static str, threads: u32) -> Job {
    Job { kernel, threads, size: threads, elements: threads, launches: 1 }
}

const JOBS: [Job; 17] = [
    over("histogram", MEBI),
    over("histogram", 10 * MEBI),
    over("reduce", MEBI),
    over("reduce", 10 * MEBI),
    over("gather", MEBI / 4),
    over("gather", 10 * MEBI / 4),
    over("last_block", MEBI / 4),
    over("last_block", 10 * MEBI / 4),
    over("rounds", 50 * BLOCK),
    over("rounds", 500 * BLOCK),
    over("scatter", MEBI),
    Job { size: 256, ..over("matmul", 256 * 256) },
    Job { size: 256, launches: 1000, ..over("matmul", 256 * 256) },
    over("last_sum", MEBI / 4),
    Job { launches: 1000, ..over("last_sum", MEBI / 4) },
    Job { launches: 1000, ..over("histogram", BLOCK) },
    Job { launches: 1000, elements: 64 * MEBI, ..over("histogram", BLOCK) },
];

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(job) = std::env::args().nth(1).and_then(|index| JOBS.get(index.parse::<usize>().ok()?)) {
        return measure(job);
    }
    println!("| Kernel | Threads | Input | Launches | Median of {REPEATS} | Peak memory |\n|---|--:|--:|--:|--:|--:|");
    for index in 0..JOBS.len() {
        if !Command::new(std::env::current_exe()?).arg(index.to_string()).status()?.success() {
            return Err("a job failed".into());
        }
    }
    Ok(())
}

fn measure(job: &Job) -> Result<(), Box<dyn Error>> {
    let source = Source::new("kernels.cu", include_str!("kernels.cu"));
    let ptx = Toolchain::find(Choice::Pinned, &Cache::for_user())?.compile(&source, &Options::default())?;
    let program = Arc::new(Program::new(warplings::ptx::parse(&ptx)?));
    let mut times = (0..REPEATS).map(|_| run(job, &program)).collect::<Result<Vec<_>, _>>()?;
    times.sort();
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok());
    let Job { kernel, threads, elements, launches, .. } = job;
    let (input, time, peak) =
        (f64::from(*elements) * 4.0 / f64::from(MEBI), times[REPEATS / 2].as_millis(), peak.ok_or("no peak")? >> 10);
    println!("| `{kernel}` | {threads} | {input:.2} MiB | {launches} | {time} ms | {peak} MiB |");
    Ok(())
}

fn run(job: &Job, program: &Arc<Program>) -> Result<Duration, Box<dyn Error>> {
    let mut gpu = Gpu::new(Arc::clone(program), 0, Limits::default())?;
    let bytes = 4 * u64::from(job.elements);
    let (input, output) =
        (gpu.memory.allocate(bytes, Label::default())?, gpu.memory.allocate(bytes + 4, Label::default())?);
    let values = (0..job.elements).flat_map(|index| (index.wrapping_mul(0x9e37_79b9) >> 8).to_le_bytes());
    gpu.memory.write(input, &values.collect::<Vec<_>>())?;
    let written =
        if matches!(job.kernel, "histogram" | "reduce" | "last_sum") { 4 * u64::from(BLOCK) } else { bytes + 4 };
    gpu.memory.fill(output, 0, written)?;

    let args = &[input.0.to_le_bytes().to_vec(), output.0.to_le_bytes().to_vec(), job.size.to_le_bytes().to_vec()];
    let (grid, block) = (Dim3::linear(job.threads / BLOCK), Dim3::linear(BLOCK));
    let mut analysis = Analysis::new(Recording::default());
    let launch = if job.kernel == "rounds" { Gpu::launch_cooperative } else { Gpu::launch };
    let start = Instant::now();
    for _ in 0..job.launches {
        launch(&mut gpu, &Launch { kernel: job.kernel, grid, block, shared_bytes: 0, args }, &mut analysis)?;
    }
    let time = start.elapsed();
    analysis.findings().pop().map_or(Ok(time), |finding| Err(finding.message.into()))
}
