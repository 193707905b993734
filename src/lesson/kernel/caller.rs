//! Writes the host code that calls a student's function, which makes a whole program of it.
//!
//! That program's arguments are the bytes of each buffer, and then the call's numbers. It reads each input from
//! `NAME.in`, and afterwards writes every buffer to `NAME.out`. So one build serves all the cases.

use std::path::Path;
use std::{fs, io};

use crate::device::{Arg, Call, Step, Workload};
use crate::lesson::{Form, Lesson, Memory, Problem, Submission, Type, Unrolled};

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
    /// `None` unless the student writes a host function.
    pub fn of(lesson: &'a Lesson, unrolled: &'a Unrolled) -> Option<Self> {
        let Some(Step::Launch(call)) = unrolled.workload.steps.last() else { return None };
        (lesson.form() == Form::Function).then_some(Self { lesson, unrolled, call })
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

    pub fn write_inputs(&self, problem: &Problem, folder: &Path) -> io::Result<()> {
        problem.inputs.iter().try_for_each(|(name, array)| fs::write(folder.join(format!("{name}.in")), array.bytes()))
    }

    /// A buffer as the function left it, unless the program did not get that far.
    pub fn read_back(name: &str, folder: &Path) -> Option<Vec<u8>> {
        fs::read(folder.join(format!("{name}.out"))).ok()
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
        self.bridge_around(|call| call)
    }

    fn bridge_around(&self, wrap: fn(String) -> String) -> String {
        let names = (0..self.call.args.len()).map(|at| format!("warplings_{at}"));
        let parameters: Vec<_> =
            self.types().iter().zip(names.clone()).map(|(ty, name)| format!("{ty} {name}")).collect();
        let (parameters, names) = (parameters.join(", "), names.collect::<Vec<_>>().join(", "));
        let call = wrap(format!("{}({names});", self.call.kernel));
        format!("\n\nvoid warplings_call_function({parameters}) {{ {call} }}\n")
    }

    /// All of an answer as one source for a real GPU. `repeat.cu` says how that program is driven.
    pub fn repeating(&self, sources: &Submission) -> String {
        let units: String = sources.units.iter().map(|path| format!("#include \"{path}\"\n")).collect();
        format!(
            "{}#define main warplings_students_main\n{units}{}{}#undef main\n#define main warplings_run\n{}",
            include_str!("repeat.cu"),
            String::from_utf8_lossy(&sources.main),
            self.bridge_around(|call| format!("warplings::call([&] {{ {call} }});")),
            self.main(),
        )
    }

    /// The source of `main`. What is in the host's memory is read as soon as the function returns.
    pub fn main(&self) -> String {
        let Workload { buffers, steps, .. } = &self.unrolled.workload;
        let (mut before, mut at_once, mut after_wait) = (String::new(), String::new(), String::new());
        let mut frees = String::new();
        for (at, (buffer, ty)) in buffers.iter().zip(&self.unrolled.types).enumerate() {
            let declared = self.lesson.manifest.buffers.iter().find(|it| it.name == buffer.name);
            let (name, ty, memory) = (&buffer.name, ty.in_cuda(), declared.map_or(Memory::Device, |it| it.memory));
            let (bytes, copy) = (format!("{name}_size_"), format!("{name}_copy_"));
            before += &format!("    size_t {bytes} = atoll(argv_[{}]);\n    {ty}* {name};\n", at + 1);
            let (allocate, free) = match memory {
                Memory::Host => (format!("{name} = ({ty}*)malloc({bytes})"), "free"),
                Memory::Pinned => (format!("cudaMallocHost(&{name}, {bytes})"), "cudaFreeHost"),
                Memory::Managed => (format!("cudaMallocManaged(&{name}, {bytes})"), "cudaFree"),
                Memory::Device | Memory::Constant => (format!("cudaMalloc(&{name}, {bytes})"), "cudaFree"),
            };
            before += &format!("    {allocate};\n    void* {copy} = calloc({bytes}, 1);\n");
            before.extend((memory != Memory::Device).then(|| format!("    memset({name}, 0xff, {bytes});\n")));
            frees += &format!("    {free}({name}), free({copy});\n");
            let is_zeroed = steps.contains(&Step::Zero(at));
            let is_input = declared.is_some_and(|it| it.input.is_some()) && !is_zeroed;
            if is_input {
                before += &format!("    read_input(\"{name}.in\", {copy}, {bytes});\n");
            }
            let transfer = |to: &str, from: &str| match memory {
                Memory::Device => format!("    cudaMemcpy({to}, {from}, {bytes}, cudaMemcpyDefault);\n"),
                _ => format!("    memcpy({to}, {from}, {bytes});  // The lesson's own code, which calls yours.\n"),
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
             {before}{wait}    warplings_call_function({args});\n{at_once}{wait}{after_wait}{frees}    return 0;\n}}\n"
        )
    }
}
