//! Fills a kernel's `__constant__` arrays from a case's inputs. They go into the PTX, so every device has them.

use std::borrow::Cow;

use super::KernelFile;
use crate::finding::{Finding, Kind};
use crate::lesson::{Buffer, Lesson, Memory, Problem};

impl Lesson {
    /// The kernel with its constant memory filled. Fails with the finding that says which array it lacks.
    pub(crate) fn with_constants<'k>(
        &self,
        kernel: &'k KernelFile,
        problem: &Problem,
    ) -> Result<Cow<'k, KernelFile>, Box<Finding>> {
        let constants = self.manifest.buffers.iter().filter(|buffer| buffer.memory == Memory::Constant);
        let mut filled = Cow::Borrowed(kernel);
        for buffer in constants.filter(|_| kernel.program().is_ok()) {
            let values = problem.inputs[&buffer.name].bytes();
            let ptx = initialised(kernel, &filled.ptx, &buffer.name, values).ok_or_else(|| lack(buffer, values))?;
            filled = Cow::Owned(KernelFile::of(kernel.sources.clone(), ptx));
        }
        Ok(filled)
    }
}

/// The PTX with new first values for a variable, if that is in constant memory and has room for them.
fn initialised(kernel: &KernelFile, ptx: &str, name: &str, values: &[u8]) -> Option<String> {
    let bytes = kernel.program().ok()?.variable(name)?.bytes;
    let declares = |line: &&str| {
        let words = || line.split([' ', '\t', '[', ';']);
        words().take(2).any(|word| word == ".const") && words().any(|word| word == name)
    };
    let declaration = ptx.lines().find(declares).filter(|_| values.len() as u64 <= bytes)?;
    let values: Vec<_> = values.iter().map(u8::to_string).collect();
    Some(ptx.replace(declaration, &format!(".const .align 16 .b8 {name}[{bytes}] = {{{}}};", values.join(", "))))
}

fn lack(Buffer { name, ty, .. }: &Buffer, values: &[u8]) -> Box<Finding> {
    let count = values.len() / ty.bytes();
    let finding =
        Finding::error(Kind::ApiError, format!("there is no `__constant__` array `{name}` of {count} elements"));
    Box::new(finding.help(format!("the lesson fills it, so declare `__constant__ {} {name}[{count}];`", ty.in_cuda())))
}
