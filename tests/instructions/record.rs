//! Runs every form on a GPU and prints the results, one form a line. From the root of the checkout:
//!
//! ```sh
//! cargo run --features cuda --example record-instructions | gzip -9n > tests/instructions/recorded.txt.gz
//! ```
//!
//! An argument gives another number of cases for each form, and the test then runs that many.

mod forms;
mod matrices;
#[expect(dead_code, reason = "only the test looks inside results")]
mod operands;

use std::error::Error;
use std::io::{self, BufWriter, Write};

use cust::error::CudaResult;
use cust::prelude::{CopyDestination, Device, DeviceBuffer, Module, Stream, StreamFlags};
use forms::{BLOCK, WORDS};

const CASES: usize = 384;

fn main() -> Result<(), Box<dyn Error>> {
    let count = std::env::args().nth(1).map_or(Ok(CASES), |count| count.parse())?.next_multiple_of(BLOCK);
    let _context = cust::quick_init()?;
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "# format 1, recorded on {}", Device::get_device(0)?.name()?)?;
    let mut record = |text: &str, results: Vec<u64>| {
        writeln!(out, "{text}\t{}", results.iter().map(|bits| format!("{bits:x}")).collect::<Vec<_>>().join(" "))
    };

    let forms = forms::all();
    let module = Module::from_ptx(forms::module(&forms), &[])?;
    for (index, form) in forms.iter().enumerate() {
        let cases = run(&module, index, form.cases(count), count / BLOCK, BLOCK)?;
        record(&form.text, cases.chunks(WORDS).flat_map(|case| form.results(case)).map(|(_, bits)| bits).collect())?;
    }
    for form in matrices::all() {
        let cases = run(&Module::from_ptx(form.module(), &[])?, 0, form.cases(), matrices::CASES, 32)?;
        record(&form.text, matrices::digests(&cases))?;
    }
    Ok(out.flush()?)
}

/// The memory that a form's kernel leaves.
fn run(module: &Module, form: usize, mut cases: Vec<u64>, blocks: usize, threads: usize) -> CudaResult<Vec<u64>> {
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let buffer = DeviceBuffer::from_slice(&cases)?;
    let (kernel, pointer) = (module.get_function(format!("form{form}"))?, buffer.as_device_ptr());
    let (blocks, threads) = (blocks as u32, threads as u32);
    #[expect(unsafe_code, reason = "the GPU boundary")]
    // SAFETY: the kernel takes one pointer, and each thread stays within its own case.
    unsafe { cust::launch!(kernel<<<blocks, threads, 0, stream>>>(pointer)) }?;
    stream.synchronize()?;
    buffer.copy_to(&mut cases)?;
    Ok(cases)
}
