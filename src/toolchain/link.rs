//! Builds a whole program from its sources with a toolkit, and caches each object and the executable.

use std::fs;
use std::path::Path;

use rayon::prelude::*;

use super::cache::digest;
use super::compile::NO_DEVICE_LINK;
use super::{Argument, CompileError, Names, Options, Source, Toolkit, messages, process};

pub(crate) struct Linked {
    /// For the paths in the executable's PTX and line tables.
    pub names: Names,
    pub executable: Vec<u8>,
}

impl Toolkit {
    /// Compiles the sources, and links them with whatever the toolchain's flags name.
    pub fn build(&self, sources: &[Source], options: &Options) -> Result<Linked, CompileError> {
        let compile = |source| self.object(source, sources.len() == 1, options);
        let compiled: Vec<_> = sources.par_iter().map(compile).collect();
        let (mut names, mut objects) = (self.names(), Vec::new());
        for entry in compiled {
            let mut entry = entry?;
            objects.push(entry.split_off(entry.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1)));
            names.absorb(serde_json::from_slice(&entry).map_err(std::io::Error::from)?);
        }

        let (cache, flags) = (&self.toolchain.cache, &self.toolchain.flags);
        let key = digest(objects.iter().map(Vec::as_slice).chain([self.toolchain.identity.as_bytes()]));
        // The user's own objects and libraries may have changed since.
        let is_foreign = |it: &_| matches!(it, Argument::File(_) | Argument::Setting("L" | "Xlinker", _));
        let executable = match cache.get(&key).filter(|_| !flags.arguments.iter().any(is_foreign)) {
            Some(executable) => executable,
            None => self.link(&objects, &names, options).inspect(|executable| cache.put(&key, executable))?,
        };
        Ok(Linked { names, executable })
    }

    /// A line of JSON with the object's [`Names`], and then the object.
    fn object(&self, source: &Source, is_alone: bool, options: &Options) -> Result<Vec<u8>, CompileError> {
        let ending = Path::new(source.name()).extension().and_then(|ending| ending.to_str());
        let language = match ending.filter(|_| !is_alone) {
            Some("c") => "c",
            Some("cpp" | "cc" | "cxx") => "c++",
            _ => "cu",
        };
        let language = self.toolchain.flags.values("x").last().unwrap_or(language);
        self.toolchain.cached(&format!("{language} object"), source, options, |job| {
            let ours = self.flags();
            let mut flags =
                vec!["-x", language, "-c", "-o", "object.o", "--extended-lambda", "--expt-relaxed-constexpr"];
            flags.extend(ours.iter().map(String::as_str));
            job.compile(&digest([source.name().as_bytes()])[..16], &flags)?;
            let names = serde_json::to_vec(&job.names).map_err(std::io::Error::from)?;
            Ok([names, b"\n".into(), fs::read(job.file("object.o"))?].concat())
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
