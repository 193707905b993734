//! One run of nvcc on one source, in a scratch folder.
//!
//! nvcc passes its arguments through a shell, so nothing that a user chose is among them: the source is copied
//! under a fixed name, and folders and macros reach the host compiler in a response file.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::find::{FLAGS, clean_environment};
use super::names::{self, LIBRARY, Names, STEM};
use super::{Architecture, Argument, CompileError, Options, Source, Toolchain, confine, messages, process};

pub(super) struct Job<'a> {
    toolchain: &'a Toolchain,
    source: &'a Source,
    options: &'a Options,
    scratch: TempDir,
    pub names: Names,
}

impl<'a> Job<'a> {
    pub fn new(toolchain: &'a Toolchain, source: &'a Source, options: &'a Options) -> Result<Self, CompileError> {
        let scratch = process::scratch()?;
        fs::write(scratch.path().join(format!("{STEM}.cu")), &source.bytes)?;

        let mut flags = vec!["-fno-diagnostics-show-caret".to_owned(), "-fmax-errors=20".to_owned()];
        flags.extend(options.defines.iter().map(|define| format!("-D{define}")));
        let mut renames = names::library(&toolchain.facts.header_folders);
        for (flag, folder) in header_search(source, options) {
            let Ok(real) = Path::new(".").join(folder).canonicalize() else { continue };
            flags.push(format!("{flag}{}", real.display()));
            renames.push((real.join("").display().to_string(), folder.join("").display().to_string()));
        }
        let (searched, renamed) = source.nearby.write(scratch.path())?;
        flags.extend(searched);
        renames.extend(renamed);
        let names = Names::new(scratch.path().join("").display().to_string(), renames, &source.name, options.confined);
        flags.extend(names.flags());
        let quoted: Vec<_> = flags.iter().map(|flag| quote(flag)).collect();
        fs::write(scratch.path().join("flags"), quoted.join("\n"))?;
        Ok(Self { toolchain, source, options, scratch, names })
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Compiles the source, with these flags beside the usual ones. Symbols that belong to this source alone are named
    /// after `origin`.
    pub fn compile(&self, origin: &str, flags: &[&str]) -> Result<(), CompileError> {
        let architecture = self.toolchain.architecture();
        let done = self.compile_for(architecture, origin, flags)?;
        if done.status.success() {
            return Ok(());
        }
        let error = messages::explain(&done.log, self.source, self.options, &self.names);
        let compiles_for = |newer| self.compile_for(newer, origin, flags).is_ok_and(|done| done.status.success());
        Err(architecture.excuse(error, compiles_for))
    }

    fn compile_for(
        &self,
        architecture: Architecture,
        origin: &str,
        flags: &[&str],
    ) -> Result<process::Finished, CompileError> {
        let mut nvcc = self.command(architecture, origin, flags);
        nvcc.args(["-Xcompiler", "@flags", "-MD", "-MF", "headers"]).arg(format!("{STEM}.cu"));
        self.finish(nvcc)
    }

    /// The PTX of a text that was made from the preprocessed source, with the same symbols. `None` if nvcc rejects it.
    pub fn compile_again(&self, origin: &str, text: &str, flags: &[&str]) -> Result<Option<String>, CompileError> {
        fs::write(self.file("again.cup"), text)?;
        let mut nvcc = self.command(self.toolchain.architecture(), origin, flags);
        nvcc.args(["-ptx", "-w", "-Xcicc", &format!("--orig_src_file_name,{STEM}.cu"), "again.cup"]);
        self.finish(nvcc)?.status.success().then(|| self.read_ptx("again")).transpose()
    }

    fn command(&self, architecture: Architecture, origin: &str, flags: &[&str]) -> Command {
        let mut nvcc = self.toolchain.command(self.scratch.path(), self.options);
        let own = &self.toolchain.flags;
        nvcc.args(FLAGS).arg(architecture.flag()).args(own.values("std").next().is_none().then_some("-std=c++17"));
        let for_compiler =
            own.arguments.iter().filter(|argument| !matches!(argument, Argument::File(_) | Argument::Setting("x", _)));
        nvcc.args(for_compiler.flat_map(Argument::words));
        nvcc.args(flags);
        // Otherwise the names of `static` functions hold a hash of the scratch folder's path, and a random number.
        let origin = format!("--orig_src_path_name={origin}.cu");
        nvcc.args(["-Xcicc", &origin.replace('=', ","), "-Xcudafe", &origin]);
        if self.toolchain.major() >= 13 {
            nvcc.args(["-frandom-seed", "1"]);
        }
        nvcc
    }

    fn finish(&self, mut nvcc: Command) -> Result<process::Finished, CompileError> {
        if self.options.confined {
            confine::apply(self.toolchain, &mut nvcc, self.scratch.path())?;
        }
        // Plain C and C++ do not pass through the front end.
        let is_cuda = !nvcc.get_args().any(|word| word == "c" || word == "c++");
        let time = self.options.time;
        let done = process::run(nvcc, self.scratch.path(), time)?.ok_or(CompileError::TimedOut(time))?;
        if self.options.confined {
            confine::verify(self.scratch.path(), done.status.success() && is_cuda)?;
        }
        Ok(done)
    }

    /// The PTX that the compiler left, with its files renamed.
    pub fn ptx(&self) -> Result<String, CompileError> {
        self.read_ptx(STEM)
    }

    fn read_ptx(&self, stem: &str) -> Result<String, CompileError> {
        Ok(self.names.in_ptx(&String::from_utf8_lossy(&fs::read(self.file(&format!("{stem}.ptx")))?)))
    }

    /// The user's own headers that the preprocessor read.
    pub fn headers(&self) -> Result<Vec<PathBuf>, CompileError> {
        let rule = String::from_utf8_lossy(&fs::read(self.file("headers"))?).into_owned();
        let paths = rule.lines().skip(1).map(|line| line.trim_end_matches('\\').trim().replace("\\ ", " "));
        let own = paths.filter(|path| path.starts_with('/') && !self.names.of(path).starts_with(LIBRARY));
        Ok(own.map(PathBuf::from).collect())
    }
}

impl Toolchain {
    pub(super) fn command(&self, scratch: &Path, options: &Options) -> Command {
        let mut nvcc = process::capped(&self.nvcc, options.memory_bytes);
        clean_environment(&mut nvcc);
        // The fixed date keeps `__DATE__` and `__TIME__` from making one submission's grade differ.
        nvcc.current_dir(scratch).envs(options.confined.then_some(("SOURCE_DATE_EPOCH", "0")));
        nvcc
    }
}

/// The user's folders in which headers are looked for, each with the host compiler's flag for it.
pub(super) fn header_search<'a>(source: &'a Source, options: &'a Options) -> Vec<(&'static str, &'a Path)> {
    let beside = source.folder.iter().map(|folder| ("-iquote", folder.as_path()));
    let named = options.include_folders.iter().map(|folder| ("-I", folder.as_path()));
    beside.chain(named).filter(|_| !options.confined).collect()
}

/// A word of a response file, or a string in PTX.
pub(super) fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
