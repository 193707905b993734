//! Runs every form on a GPU and prints the results, one form a line. From the root of the checkout:
//!
//! ```sh
//! cargo run --features cuda --example record-instructions | gzip -9n > tests/instructions/recorded.txt.gz
//! ```
//!
//! An argument gives another number of cases for each form, and the test then runs that many.

mod forms;
#[expect(dead_code, reason = "only the test looks inside results")]
mod operands;

use std::error::Error;
use std::io::{self, BufWriter, Write};

use cust::prelude::{CopyDestination, Device, DeviceBuffer, Module, Stream, StreamFlags};
use forms::{BLOCK, WORDS};

const CASES: usize = 384;

fn main() -> Result<(), Box<dyn Error>> {
    let count = std::env::args().nth(1).map_or(Ok(CASES), |count| count.parse())?.next_multiple_of(BLOCK);
    let _context = cust::quick_init()?;
    let stream = Stream::new(StreamFlags::DEFAULT, None)?;
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "# format 1, recorded on {}", Device::get_device(0)?.name()?)?;

    let forms = forms::all();
    let module = Module::from_ptx(forms::module(&forms), &[])?;
    for (index, form) in forms.iter().enumerate() {
        let mut cases = form.cases(count);
        let buffer = DeviceBuffer::from_slice(&cases)?;
        let (kernel, pointer) = (module.get_function(format!("form{index}"))?, buffer.as_device_ptr());
        let (blocks, threads) = ((count / BLOCK) as u32, BLOCK as u32);
        #[expect(unsafe_code, reason = "the GPU boundary")]
        // SAFETY: the kernel takes one pointer, and each thread stays within its own case.
        unsafe { cust::launch!(kernel<<<blocks, threads, 0, stream>>>(pointer)) }?;
        stream.synchronize()?;
        buffer.copy_to(&mut cases)?;
        let results = cases.chunks(WORDS).flat_map(|case| form.results(case)).map(|(_, bits)| format!("{bits:x}"));
        writeln!(out, "{}\t{}", form.text, results.collect::<Vec<_>>().join(" "))?;
    }
    Ok(out.flush()?)
}
