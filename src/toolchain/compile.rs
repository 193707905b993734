//! What can be asked of the compiler, and the cache in front of it.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::cache::digest;
use super::job::{Job, header_search};
use super::names::STEM;
use super::{CompileError, Nearby, Toolchain, process};
use crate::finding::{Finding, Kind, Location};

const SOURCE_BYTES: u64 = 16 << 20;

/// A submission may have any host code that `run` accepts, though only its kernels are used.
const PRELUDE: &str = concat!("#include <cuda_runtime.h>\n", include_str!("../program/runtime/prelude.h"));
const LENIENT: [&str; 4] = ["--extended-lambda", "--expt-relaxed-constexpr", "--pre-include", "prelude.h"];

/// A CUDA source, read once, so that findings can be drawn on the very text that was compiled.
#[derive(Clone, Debug)]
pub struct Source {
    pub(super) name: String,
    pub(super) bytes: Vec<u8>,
    /// Where `#include "…"` looks first.
    pub(super) folder: Option<PathBuf>,
    pub(super) nearby: Nearby,
}

impl Source {
    /// A source that is in no folder. Findings and the PTX call it `name`.
    pub fn new(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        // A leading `<` marks library code, and a line break would end a PTX directive.
        let name = format!("{}{}", if name.starts_with('<') { "./" } else { "" }, name.replace(char::is_control, "?"));
        Self { name, bytes: bytes.into(), folder: None, nearby: Nearby::default() }
    }

    /// Reads a file, which keeps the name that it has here and may include the files beside it.
    pub fn read(path: &Path) -> Result<Self, CompileError> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(SOURCE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| CompileError::Unreadable { path: path.to_owned(), cause })?;
        Ok(Self { folder: path.parent().map(Path::to_owned), ..Self::new(&path.to_string_lossy(), bytes) })
    }

    /// The same source under another name.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { folder: self.folder, nearby: self.nearby, ..Self::new(name, self.bytes) }
    }

    /// The same source, which may include these files even when it is confined.
    pub(crate) fn among(self, nearby: Nearby) -> Self {
        Self { nearby, ..self }
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// What findings call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    /// The text of a file that a finding about this source names: its own, or a header's from the disk.
    pub fn text_of(&self, file: &str) -> Option<String> {
        Self::text_among(std::slice::from_ref(self), file)
    }

    /// As [`Self::text_of`], for a program of any number of sources.
    pub(crate) fn text_among(sources: &[Self], file: &str) -> Option<String> {
        if let Some(source) = sources.iter().find(|source| source.name == file) {
            return Some(source.text());
        }
        Self::read(Some(Path::new(file)).filter(|path| path.is_file())?).ok().map(|header| header.text())
    }

    fn check(&self, options: &Options) -> Result<(), CompileError> {
        let limit = options.source_bytes.min(SOURCE_BYTES);
        if self.bytes.len() as u64 > limit {
            return Err(CompileError::TooLarge { name: self.name.clone(), limit });
        }
        let what = match self.bytes.as_slice() {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "is saved as UTF-16, which nvcc cannot read",
            bytes if bytes.starts_with(b"%PDF") => "is a PDF, not CUDA source",
            bytes if bytes.starts_with(b"{\\rtf") => "is rich text, not CUDA source",
            bytes if bytes.contains(&0) => "is a binary file, not CUDA source",
            _ => return Ok(()),
        };
        let finding = Finding::error(Kind::CompileError, format!("{} {what}", self.name))
            .at(Location { file: self.name.clone(), line: 1, ..Location::default() })
            .help("save the code as plain UTF-8 text");
        Err(CompileError::Rejected(vec![finding]))
    }
}

/// How to compile, and under which limits.
#[derive(Clone, Debug)]
pub struct Options {
    /// Macros, each `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// More folders in which to look for headers.
    pub include_folders: Vec<PathBuf>,
    /// For other people's code: no file exists for the source but the standard and CUDA headers.
    pub confined: bool,
    /// How long the compiler may take.
    pub time: Duration,
    /// The address space of each of the compiler's processes.
    pub memory_bytes: u64,
    /// The largest source. The default, 16 MiB, is also the most.
    pub source_bytes: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            defines: Vec::new(),
            include_folders: Vec::new(),
            confined: false,
            time: Duration::from_secs(300),
            memory_bytes: 8 << 30,
            source_bytes: SOURCE_BYTES,
        }
    }
}

impl Toolchain {
    /// Compiles a source's device code to PTX. Its host code is checked for errors, and never run.
    ///
    /// The PTX calls the source by its name, and the standard and CUDA headers `<cuda>/NAME`.
    pub fn compile(&self, source: &Source, options: &Options) -> Result<String, CompileError> {
        let (prelude, lenient) = if options.confined { (PRELUDE, &LENIENT[..]) } else { ("", &[][..]) };
        let ptx = self.cached(&format!("ptx and annex{prelude}"), source, options, |job| {
            fs::write(job.file("prelude.h"), prelude)?;
            job.compile(STEM, &[&["-ptx", "--keep"], lenient].concat())?;
            Ok((job.ptx()? + &job.annex(STEM, lenient)?.line()).into_bytes())
        })?;
        Ok(String::from_utf8_lossy(&ptx).into_owned())
    }

    /// Builds a program with NVIDIA's own runtime, and with machine code for every card that this nvcc knows.
    pub(crate) fn build_for_gpu(&self, source: &Source) -> Result<Vec<u8>, CompileError> {
        // pip's packages keep the runtime in `lib`, where nvcc does not look.
        let runtime = format!("-L{}", self.nvcc.with_file_name("../lib").display());
        self.cached("program for a GPU", source, &Options::default(), |job| {
            job.compile(STEM, &["-arch=all-major", "-O2", &runtime, "-o", "program"])?;
            Ok(fs::read(job.file("program"))?)
        })
    }

    /// What `build` gave when the source, its headers and the options were last as they are now. An entry is a line
    /// of JSON, which lists the headers with their hashes, and then the product.
    pub(super) fn cached(
        &self,
        product: &str,
        source: &Source,
        options: &Options,
        build: impl FnOnce(&Job<'_>) -> Result<Vec<u8>, CompileError>,
    ) -> Result<Vec<u8>, CompileError> {
        source.check(options)?;
        let search = header_search(source, options).into_iter();
        let search: Vec<_> =
            search.map(|(_, folder)| (folder, Path::new(".").join(folder).canonicalize().ok())).collect();
        let request = (env!("CARGO_PKG_VERSION"), product, &source.name, &options.defines, search, options.confined);
        let key = digest([
            self.identity.as_bytes(),
            format!("{request:?}{:?}{:?}", self.flags, source.nearby).as_bytes(),
            &source.bytes,
        ]);
        if let Some(product) = self.cache.get(&key).and_then(fresh_product) {
            return Ok(product);
        }

        let started = SystemTime::now();
        let job = Job::new(self, source, options)?;
        let product = build(&job)?;
        let headers = if options.confined { Vec::new() } else { job.headers()? };
        // A header saved during the build may not be the one that the compiler read.
        let settled = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).is_ok_and(|at| at < started);
        let hashes: Option<Vec<_>> =
            headers.iter().map(|path| Some((path, hash_file(path).filter(|_| settled(path))?))).collect();
        if let Some(list) = hashes.and_then(|hashes| serde_json::to_vec(&hashes).ok()) {
            self.cache.put(&key, &[&list[..], b"\n", &product].concat());
        }
        Ok(product)
    }

    /// Builds C++ of our own with the host compiler, once. The first file is compiled, and may include the others.
    pub(super) fn host_build(&self, files: &[(&str, &str)], flags: &[&str]) -> Result<Vec<u8>, CompileError> {
        let parts = files.iter().map(|(_, text)| *text).chain(flags.iter().copied()).chain([self.identity.as_str()]);
        let key = digest(parts.map(str::as_bytes));
        if let Some(product) = self.cache.get(&key) {
            return Ok(product);
        }
        let (scratch, options) = (process::scratch()?, Options::default());
        for (name, text) in files {
            fs::write(scratch.path().join(name), text)?;
        }
        let mut nvcc = self.command(scratch.path(), &options);
        nvcc.args(["-std=c++17", "-O1", "-o", "product", "--cudart=none", "--cudadevrt=none"]).args(NO_DEVICE_LINK);
        nvcc.arg(files[0].0).args(flags);
        let done = process::run(nvcc, scratch.path(), options.time)?.ok_or(CompileError::TimedOut(options.time))?;
        if !done.status.success() {
            return Err(CompileError::Failed(process::last_words(&done.log)));
        }
        let product = fs::read(scratch.path().join("product"))?;
        self.cache.put(&key, &product);
        Ok(product)
    }
}

/// Spares nvcc's link a step that only `-rdc` needs.
pub(super) const NO_DEVICE_LINK: [&str; 2] = ["--no-device-link", "-Wno-deprecated-gpu-targets"];

fn fresh_product(mut entry: Vec<u8>) -> Option<Vec<u8>> {
    let product = entry.split_off(entry.iter().position(|&byte| byte == b'\n')? + 1);
    let headers: Vec<(PathBuf, String)> = serde_json::from_slice(&entry).ok()?;
    headers.iter().all(|(path, hash)| hash_file(path).as_ref() == Some(hash)).then_some(product)
}

fn hash_file(path: &Path) -> Option<String> {
    Some(digest([fs::read(path).ok()?.as_slice()]))
}
