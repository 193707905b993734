//! Writes the host code that calls a student's function, which makes a whole program of it.
//!
//! That program's arguments are the bytes of each buffer, and then the call's numbers. It reads each input from
//! `NAME.in`, and afterwards writes every buffer to `NAME.out`. So one build serves all the cases.

use crate::device::{Arg, Call, Step, Workload};
use crate::lesson::{Lesson, Memory, Type, Unrolled};

const PREAMBLE: &str = r#"// The lesson's own code, which calls your function.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void* read_input(const char* name, void* to, size_t bytes) {
    FILE* file = fopen(name, "rb");
    if (!file || fread(to, 1, bytes, file) != bytes) exit(2);
    return fclose(file), to;
}

static void write_output(const char* name, const void* from, size_t bytes) {
    FILE* file = fopen(name, "wb");
    if (!file || fwrite(from, 1, bytes, file) != bytes || fclose(file)) exit(2);
}
"#;

pub(crate) struct Caller<'a> {
    lesson: &'a Lesson,
    unrolled: &'a Unrolled,
    pub call: &'a Call,
}

impl<'a> Caller<'a> {
    pub fn of(lesson: &'a Lesson, unrolled: &'a Unrolled) -> Option<Self> {
        let Some(Step::Launch(call)) = unrolled.workload.steps.last() else { return None };
        Some(Self { lesson, unrolled, call })
    }

    pub fn arguments(&self) -> Vec<String> {
        let number = |arg: &Arg| match *arg {
            Arg::Buffer(_) => String::new(),
            Arg::Int(value) => value.to_string(),
            Arg::Long(value) => value.to_string(),
            Arg::Float(value) => value.to_string(),
        };
        let sizes = self.unrolled.workload.buffers.iter().map(|buffer| buffer.bytes.to_string());
        sizes.chain(self.call.args.iter().map(number)).collect()
    }

    /// The types that the function is passed.
    pub fn types(&self) -> Vec<String> {
        let spell = |arg: &Arg| match *arg {
            Arg::Buffer(at) => format!("{}*", self.unrolled.types[at].in_cuda()),
            Arg::Int(_) => Type::I32.in_cuda().into(),
            Arg::Long(_) => Type::I64.in_cuda().into(),
            Arg::Float(_) => Type::F32.in_cuda().into(),
        };
        self.call.args.iter().map(spell).collect()
    }

    /// What goes after the student's source. From there, the function may be `extern "C"`, a template, or take `const`.
    pub fn bridge(&self) -> String {
        let names = (0..self.call.args.len()).map(|at| format!("warplings_{at}"));
        let parameters: Vec<_> =
            self.types().iter().zip(names.clone()).map(|(ty, name)| format!("{ty} {name}")).collect();
        let (parameters, names) = (parameters.join(", "), names.collect::<Vec<_>>().join(", "));
        format!("\n\nvoid warplings_call_function({parameters}) {{ {}({names}); }}\n", self.call.kernel)
    }

    /// The source of `main`. What is in the host's memory is read as soon as the function returns.
    pub fn main(&self) -> String {
        let Workload { buffers, steps, .. } = &self.unrolled.workload;
        let (mut before, mut at_once, mut after_wait) = (String::new(), String::new(), String::new());
        for (at, (buffer, ty)) in buffers.iter().zip(&self.unrolled.types).enumerate() {
            let declared = self.lesson.manifest.buffers.iter().find(|it| it.name == buffer.name);
            let (name, ty, memory) = (&buffer.name, ty.in_cuda(), declared.map_or(Memory::Device, |it| it.memory));
            let (bytes, copy) = (format!("{name}_size_"), format!("{name}_copy_"));
            before += &format!("    size_t {bytes} = atoll(argv_[{}]);\n    {ty}* {name};\n", at + 1);
            before += &match memory {
                Memory::Host => format!("    {name} = ({ty}*)memset(malloc({bytes}), 0xff, {bytes});\n"),
                Memory::Pinned => format!("    cudaMallocHost(&{name}, {bytes});\n"),
                Memory::Managed => format!("    cudaMallocManaged(&{name}, {bytes});\n"),
                Memory::Device | Memory::Constant => format!("    cudaMalloc(&{name}, {bytes});\n"),
            };
            before += &format!("    void* {copy} = calloc({bytes}, 1);\n");
            let is_zeroed = steps.contains(&Step::Zero(at));
            let is_input = declared.is_some_and(|it| it.input.is_some()) && !is_zeroed;
            if is_input {
                before += &format!("    read_input(\"{name}.in\", {copy}, {bytes});\n");
            }
            let transfer = |to: &str, from: &str| match memory {
                Memory::Device => format!("    cudaMemcpy({to}, {from}, {bytes}, cudaMemcpyDefault);\n"),
                _ => format!("    memcpy({to}, {from}, {bytes});\n"),
            };
            before.extend((is_input || is_zeroed).then(|| transfer(name, &copy)));
            let saved = declared
                .map(|_| transfer(&copy, name) + &format!("    write_output(\"{name}.out\", {copy}, {bytes});\n"));
            if memory == Memory::Device { &mut after_wait } else { &mut at_once }.extend(saved);
        }
        let spell = |(place, arg): (usize, &Arg)| match *arg {
            Arg::Buffer(at) => buffers[at].name.clone(),
            Arg::Float(_) => format!("atof(argv_[{}])", 1 + buffers.len() + place),
            _ => format!("atoll(argv_[{}])", 1 + buffers.len() + place),
        };
        let (types, args) =
            (self.types().join(", "), self.call.args.iter().enumerate().map(spell).collect::<Vec<_>>().join(", "));
        let wait = "    cudaDeviceSynchronize();\n";
        format!(
            "{PREAMBLE}\nvoid warplings_call_function({types});\n\nint main(int, char** argv_) {{\n\
             {before}{wait}    warplings_call_function({args});\n{at_once}{wait}{after_wait}}}\n"
        )
    }
}
