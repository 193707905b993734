//! Builds a whole program from its sources with a toolkit, and caches each object and the executable.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::digest;
use super::compile::NO_DEVICE_LINK;
use super::names::STEM;
use super::{Argument, CompileError, Names, Options, Source, Toolkit, fingerprint, messages, process};
use crate::ptx::Annex;

pub(crate) struct Linked {
    /// For the paths in the executable's PTX and line tables.
    pub names: Names,
    /// By the [`fingerprint`] of the PTX that each belongs to.
    pub annexes: Vec<(String, Annex)>,
    pub executable: Vec<u8>,
}

/// What is cached with an object.
#[derive(Serialize, Deserialize)]
struct Header {
    names: Names,
    annex: Option<(String, Annex)>,
}

impl Toolkit {
    /// Compiles the sources, and links them with whatever the toolchain's flags name.
    pub fn build(&self, sources: &[Source], options: &Options) -> Result<Linked, CompileError> {
        let compile = |source| self.object(source, sources.len() == 1, options);
        let compiled: Vec<_> = sources.par_iter().map(compile).collect();
        let (mut names, mut annexes, mut objects) = (self.names(), Vec::new(), Vec::new());
        for entry in compiled {
            let mut entry = entry?;
            objects.push(entry.split_off(entry.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1)));
            let header: Header = serde_json::from_slice(&entry).map_err(std::io::Error::from)?;
            names.absorb(header.names);
            annexes.extend(header.annex);
        }

        let (cache, flags) = (&self.toolchain.cache, &self.toolchain.flags);
        let key = digest(objects.iter().map(Vec::as_slice).chain([self.toolchain.identity.as_bytes()]));
        // The user's own objects and libraries may have changed since.
        let is_foreign = |it: &_| matches!(it, Argument::File(_) | Argument::Setting("L" | "Xlinker", _));
        let executable = match cache.get(&key).filter(|_| !flags.arguments.iter().any(is_foreign)) {
            Some(executable) => executable,
            None => self.link(&objects, &names, options).inspect(|executable| cache.put(&key, executable))?,
        };
        Ok(Linked { names, annexes, executable })
    }

    /// A line of JSON with the object's [`Header`], and then the object.
    fn object(&self, source: &Source, is_alone: bool, options: &Options) -> Result<Vec<u8>, CompileError> {
        let ending = Path::new(source.name()).extension().and_then(|ending| ending.to_str());
        let language = match ending.filter(|_| !is_alone) {
            Some("c") => "c",
            Some("cpp" | "cc" | "cxx") => "c++",
            _ => "cu",
        };
        let language = self.toolchain.flags.values("x").last().unwrap_or(language);
        self.toolchain.cached(&format!("{language} object and annex"), source, options, |job| {
            let ours = self.flags();
            let (origin, dialect) =
                (&digest([source.name().as_bytes()])[..16], ["--extended-lambda", "--expt-relaxed-constexpr"]);
            let mut flags = vec!["-x", language, "-c", "-o", "object.o", "--keep"];
            flags.extend(dialect.into_iter().chain(ours.iter().map(String::as_str)));
            job.compile(origin, &flags)?;
            let mut header = Header { names: job.names.clone(), annex: None };
            if language == "cu"
                && let annex = job.annex(origin, &dialect)?
                && !annex.is_empty()
            {
                header.annex = Some((fingerprint(&fs::read_to_string(job.file(&format!("{STEM}.ptx")))?), annex));
            }
            let header = serde_json::to_vec(&header).map_err(std::io::Error::from)?;
            Ok([header, b"\n".into(), fs::read(job.file("object.o"))?].concat())
        })
    }

    fn link(&self, objects: &[Vec<u8>], names: &Names, options: &Options) -> Result<Vec<u8>, CompileError> {
        let (scratch, flags) = (process::scratch()?, &self.toolchain.flags);
        let mut nvcc = self.toolchain.command(scratch.path(), options);
        for (index, object) in objects.iter().enumerate() {
            fs::write(scratch.path().join(format!("{index}.o")), object)?;
            nvcc.arg(format!("{index}.o"));
        }
        let for_linker = flags.arguments.iter().filter(|argument| !matches!(argument, Argument::Setting("x", _)));
        nvcc.args(for_linker.flat_map(Argument::words)).arg(flags.architecture.flag());
        nvcc.args(if flags.values("rdc").last() == Some("true") { &[][..] } else { &NO_DEVICE_LINK });
        // A program may call `omp_get_thread_num` without asking for OpenMP.
        nvcc.args(["-Xlinker", "--as-needed", "-lgomp", "-o", "program"]);
        let done = process::run(nvcc, scratch.path(), options.time)?.ok_or(CompileError::TimedOut(options.time))?;
        if done.status.success() {
            Ok(fs::read(scratch.path().join("program"))?)
        } else {
            Err(messages::explain_link(&done.log, names))
        }
    }
}
