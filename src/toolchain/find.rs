//! Finds an nvcc that works. What a trial compilation shows is cached, so later searches start no process.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::cache::digest;
use super::install::pinned_nvcc;
use super::{Architecture, Cache, Error, Flags, process};

/// What every compilation asks for: source lines, and no remarks about old architectures.
pub(super) const FLAGS: [&str; 2] = ["-lineinfo", "-Wno-deprecated-gpu-targets"];
const OLDEST_MAJOR: u32 = 12;
const HOST_TOO_NEW: &str = "your g++ is too new for it";
const TRIAL: &str = "#include <cmath>\n__global__ void trial(float* x) { *x = sqrtf(*x); }\n";

/// Which compilers will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// The one that `$WARPLINGS_NVCC` names (a path, or `pinned`); else the user's own if it works; else the pinned one.
    #[default]
    Any,
    /// Only the one that `setup` installs, so that the PTX is the same on every machine.
    Pinned,
}

/// A working nvcc, and the cache for what it builds.
#[derive(Clone, Debug)]
pub struct Toolchain {
    pub(super) nvcc: PathBuf,
    pub(super) cache: Cache,
    /// Changes when nvcc or the host compiler does.
    pub(super) identity: String,
    pub(super) facts: Facts,
    /// The user's own flags, for every compilation.
    pub(super) flags: Flags,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Facts {
    version: String,
    /// Where the standard and CUDA headers lie, spelt as the preprocessor spells them, outer folders first.
    pub header_folders: Vec<String>,
}

impl Toolchain {
    /// The first compiler of the choice that works.
    pub fn find(choice: Choice, cache: &Cache) -> Result<Self, Error> {
        let mut failure = Error::Missing;
        for nvcc in Self::candidates(choice, cache) {
            let known = cache.get(&identity(&nvcc)).and_then(|entry| serde_json::from_slice(&entry).ok());
            match known.map(|facts| Self::new(nvcc.clone(), cache, facts)) {
                Some(toolchain) => return Ok(toolchain),
                None => match Self::probe(&nvcc, cache) {
                    Ok(toolchain) => return Ok(toolchain),
                    Err(error) => failure = error,
                },
            }
        }
        Err(failure)
    }

    /// The compilers that [`find`](Self::find) would try, in order.
    pub fn candidates(choice: Choice, cache: &Cache) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        match env::var_os("WARPLINGS_NVCC").filter(|named| !named.is_empty()) {
            _ if choice == Choice::Pinned => {}
            Some(named) if named == "pinned" => {}
            Some(named) => return vec![std::path::absolute(&named).unwrap_or_else(|_| named.into())],
            None => {
                paths.extend(on_path("nvcc"));
                let homes = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os);
                paths.extend(homes.chain(["/usr/local/cuda".into()]).map(|home| Path::new(&home).join("bin/nvcc")));
            }
        }
        paths.push(pinned_nvcc(cache));
        let mut found = Vec::new();
        // nvcc finds its other parts from the path that it was started by, so links are resolved.
        for path in paths.iter().filter_map(|path| path.canonicalize().ok()) {
            if !found.contains(&path) {
                found.push(path);
            }
        }
        found
    }

    /// Compiles a trivial kernel with this nvcc, whatever the cache says of it.
    pub fn probe(nvcc: &Path, cache: &Cache) -> Result<Self, Error> {
        let broken = |reason: String| Error::Broken { nvcc: nvcc.to_owned(), reason };
        let nvcc = nvcc.canonicalize().map_err(|error| broken(error.to_string()))?;
        let facts = trial(&nvcc).map_err(|error| broken(error.to_string()))?;
        let toolchain = Self::new(nvcc, cache, facts);
        if toolchain.major() < OLDEST_MAJOR {
            return Err(broken(format!(
                "it is version {}, and {OLDEST_MAJOR}.0 is the oldest that will do",
                toolchain.version()
            )));
        }
        cache.put(&toolchain.identity, &serde_json::to_vec(&toolchain.facts).unwrap_or_default());
        Ok(toolchain)
    }

    fn new(nvcc: PathBuf, cache: &Cache, facts: Facts) -> Self {
        Self { identity: identity(&nvcc), nvcc, cache: cache.clone(), facts, flags: Flags::default() }
    }

    /// The same compiler, which passes these flags to every compilation.
    pub(crate) fn with_flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// What it compiles device code for.
    pub(super) fn architecture(&self) -> Architecture {
        self.flags.architecture
    }

    /// The compiler's version, such as `13.2.86`.
    pub fn version(&self) -> &str {
        &self.facts.version
    }

    /// Where the compiler is.
    pub fn nvcc(&self) -> &Path {
        &self.nvcc
    }

    pub(super) fn major(&self) -> u32 {
        self.version().split('.').next().and_then(|major| major.parse().ok()).unwrap_or(0)
    }
}

/// Gives a compiler no more of the environment than it needs: variables such as `CPATH` would change what it
/// builds behind the cache's back, and a locale would change the messages that we read.
pub(super) fn clean_environment(command: &mut Command) {
    let kept = ["PATH", "LD_LIBRARY_PATH", "NVCC_CCBIN"].map(|name| Some((name, env::var_os(name)?)));
    command.env_clear().envs(kept.into_iter().flatten());
}

fn on_path(program: impl AsRef<Path>) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(&program)).find(|path| path.is_file())
}

fn identity(nvcc: &Path) -> String {
    let host = on_path(env::var_os("NVCC_CCBIN").unwrap_or("g++".into())).unwrap_or_default();
    let stamp = |path: &Path| fs::metadata(path).ok().map(|file| (file.len(), file.modified().ok()));
    digest([nvcc.as_os_str().as_bytes(), format!("{:?}", (stamp(nvcc), stamp(&host))).as_bytes()])
}

/// nvcc's own words, unless it refuses the host compiler as too new.
fn why_it_failed(log: &str) -> String {
    let newest = log.split_once("gcc versions later than ").and_then(|(_, rest)| rest.split(' ').next());
    newest.map_or_else(
        || process::last_words(log),
        |newest| {
            format!(
                "{HOST_TOO_NEW}: it takes up to g++ {newest}; install that one beside yours, and set NVCC_CCBIN=g++-{newest}"
            )
        },
    )
}

impl Error {
    /// Whether nvcc is whole, so that installing it again would not help.
    pub(crate) fn blames_host_compiler(&self) -> bool {
        matches!(self, Self::Broken { reason, .. } if reason.starts_with(HOST_TOO_NEW))
    }
}

fn trial(nvcc: &Path) -> Result<Facts, Box<dyn std::error::Error>> {
    let scratch = process::scratch()?;
    fs::write(scratch.path().join("trial.cu"), TRIAL)?;
    let attempt = |flags: &[&str]| -> Result<String, Box<dyn std::error::Error>> {
        let mut command = Command::new(nvcc);
        clean_environment(&mut command);
        command.args(FLAGS).arg(Architecture::default().flag()).args(flags).arg("trial.cu").current_dir(scratch.path());
        let done = process::run(command, scratch.path(), Duration::from_secs(120))?.ok_or("it did not finish")?;
        if done.status.success() { Ok(done.log) } else { Err(why_it_failed(&done.log).into()) }
    };
    attempt(&["-ptx"])?;
    let ptx = fs::read_to_string(scratch.path().join("trial.ptx"))?;
    let version = ptx.lines().find_map(|line| line.strip_prefix("// Cuda compilation tools")?.rsplit_once(", V"));

    let log = attempt(&["-E", "-o", "trial.ii", "-Xcompiler", "-v"])?;
    let listed = log.lines().skip_while(|line| !line.starts_with("#include <...>")).skip(1);
    let mut header_folders: Vec<String> = listed.map_while(|line| line.strip_prefix(' ')).map(Into::into).collect();
    // The preprocessor names a system header by its real path where that is shorter.
    let real: Vec<_> = header_folders.iter().filter_map(|folder| fs::canonicalize(folder).ok()).collect();
    header_folders.extend(real.iter().map(|folder| folder.to_string_lossy().into_owned()));
    header_folders.sort();
    header_folders.dedup();
    Ok(Facts { version: version.ok_or("its PTX names no version")?.1.into(), header_folders })
}
