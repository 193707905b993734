//! Builds a whole program: compiles its host and device code, and links it against a runtime that is not cudart.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::cache::digest;
use super::compile::NO_CUDA_LIBRARIES;
use super::job::Job;
use super::{CompileError, Names, Options, Source, Toolchain};

/// What stands in for cudart. Files are names with their text.
pub(crate) struct Runtime {
    /// The first is compiled, and may include the others.
    pub sources: &'static [(&'static str, &'static str)],
    /// The first is included before the program, which finds the others if the toolchain lacks them.
    pub headers: &'static [(&'static str, &'static str)],
    /// C that defines `STUB(name)`, which is applied to each CUDA function that the program needs.
    pub stub: &'static str,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Linked {
    pub ptx: String,
    /// For the paths in the executable's line tables.
    pub names: Names,
    #[serde(skip)]
    pub executable: Vec<u8>,
}

impl Toolchain {
    pub(crate) fn link(&self, source: &Source, options: &Options, runtime: &Runtime) -> Result<Linked, CompileError> {
        let texts = runtime.sources.iter().chain(runtime.headers).map(|(_, text)| *text).chain([runtime.stub]);
        // The product is a line of JSON, and then the executable.
        let product = self.cached(&digest(texts.map(str::as_bytes)), source, options, |job| {
            let linked = self.build(job, runtime)?;
            Ok([serde_json::to_vec(&linked).map_err(std::io::Error::from)?, b"\n".into(), linked.executable].concat())
        })?;
        let mut parts = product.splitn(2, |&byte| byte == b'\n');
        let linked = serde_json::from_slice(parts.next().unwrap_or_default()).map_err(std::io::Error::from)?;
        Ok(Linked { executable: parts.next().unwrap_or_default().to_vec(), ..linked })
    }

    fn build(&self, job: &Job<'_>, runtime: &Runtime) -> Result<Linked, CompileError> {
        fs::create_dir(job.file(Names::OWN_HEADERS))?;
        for (name, text) in runtime.headers {
            fs::write(job.file(Names::OWN_HEADERS).join(name), text)?;
        }
        // Line tables and a fixed address let a return address be turned into a line.
        let host_flags = format!("-g1,-pthread,-idirafter,{}", Names::OWN_HEADERS);
        let language = ["--extended-lambda", "--expt-relaxed-constexpr", "--pre-include", runtime.headers[0].0];
        job.compile(&[&["-c", "-o", "program.o", "--keep", "-Xcompiler", &host_flags], &language[..]].concat())?;

        let undefined =
            Command::new("nm").args(["--undefined-only", "--portability"]).arg(job.file("program.o")).output()?;
        let undefined = String::from_utf8_lossy(&undefined.stdout);
        let symbols: BTreeSet<_> = undefined.lines().filter_map(|line| line.split(' ').next()).collect();
        let stubs: Vec<_> = symbols.iter().filter(|name| is_cuda(name)).map(|name| format!("STUB({name})\n")).collect();
        fs::write(job.file("stubs.c"), runtime.stub.to_owned() + &stubs.concat())?;
        fs::write(job.file("runtime.o"), self.host_build(runtime.sources, &["-c"])?)?;

        let mut flags =
            vec!["program.o", "runtime.o", "stubs.c", "-o", "program", "-Xcompiler", "-no-pie,-pthread", "-ldl"];
        flags.extend(NO_CUDA_LIBRARIES);
        flags.extend(symbols.iter().any(|name| name.starts_with("omp_")).then_some("-lgomp"));
        job.link(&flags)?;
        Ok(Linked { ptx: job.ptx()?, names: job.names.clone(), executable: fs::read(job.file("program"))? })
    }
}

/// Whether a symbol is a function of CUDA's runtime, its driver or one of its libraries.
fn is_cuda(symbol: &str) -> bool {
    let families =
        ["cuda", "__cuda", "cublas", "cufft", "curand", "cusparse", "cusolver", "cudnn", "nvrtc", "nvtx", "cu"];
    families.iter().any(|family| symbol.strip_prefix(family).is_some_and(|rest| rest.starts_with(char::is_uppercase)))
}
