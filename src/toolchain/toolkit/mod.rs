//! A CUDA toolkit whose libraries lead to the simulator.
//!
//! It is a folder in the cache, laid out as NVIDIA's is, so that make and CMake take it for one:
//!
//! | Path | What it is |
//! |---|---|
//! | `bin` | Scripts in place of `nvcc`, `g++` and `nvidia-smi`, and links to nvcc's own tools |
//! | `libexec` | A link to the real nvcc, and a profile that tells it that this folder is its home |
//! | `include` | Links to the real headers and to those of the libraries that have been fetched, and the runtime's own |
//! | `lib64` | One shared library, under the name of each of NVIDIA's |

mod layout;
mod library;
mod wrapper;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use tempfile::TempDir;

use super::cache::digest;
use super::{CompileError, Headers, Names, Toolchain, process};

/// What stands in for NVIDIA's libraries. Files are names with their text.
#[derive(Debug)]
pub(crate) struct Runtime {
    /// The first is compiled, and may include the others.
    pub sources: &'static [(&'static str, &'static str)],
    /// C that defines `STUB(name)`, which is applied to each function that NVIDIA's headers declare.
    pub stub: &'static str,
    /// Included after the real `cuda_runtime.h` and `cuda_runtime_api.h`.
    pub prelude: &'static str,
    /// Headers to supply if the real toolkit lacks them.
    pub headers: &'static [(&'static str, &'static str)],
    /// What the host compiler must be told, for the runtime to make sense of the program.
    pub host_flags: &'static [&'static str],
}

#[derive(Debug)]
pub(crate) struct Toolkit {
    folder: PathBuf,
    runtime: &'static Runtime,
    /// The real compiler, at home in this folder.
    pub(super) toolchain: Toolchain,
    /// Holds the folder if the cache cannot.
    _scratch: Option<TempDir>,
}

impl Runtime {
    /// Changes with what the runtime says to warplings, so that no program reaches another version by mistake.
    pub fn version(&self) -> String {
        digest(self.sources.iter().map(|(_, text)| text.as_bytes()))[..16].into()
    }
}

impl Toolkit {
    /// The toolkit of this compiler and this runtime, which the first caller makes.
    pub fn of(real: &Toolchain, runtime: &'static Runtime) -> Result<Self, CompileError> {
        let scratch = real.cache.check_writable().is_err().then(process::scratch).transpose()?;
        let parent = scratch.as_ref().map_or(real.cache.folder(), TempDir::path);
        let recipe = format!("{}{runtime:?}{:?}", real.identity, (layout::SCRIPTS, library::NAMES));
        let folder = parent.join(format!("toolkit-{}", &digest([recipe.as_bytes()])[..12]));
        if !folder.exists() {
            let staging = tempfile::Builder::new().prefix("toolkit-").tempdir_in(parent)?;
            let made = staging.path().join("new");
            layout::make(real, runtime, &made, &folder)?;
            library::make(real, runtime, &made, &folder)?;
            // Another warplings may have been quicker.
            fs::rename(made, &folder).or_else(|error| if folder.exists() { Ok(()) } else { Err(error) })?;
        }
        let mut toolchain = real.clone();
        for headers in Headers::ALL.iter().filter(|headers| headers.is_installed(&real.cache)) {
            library::add(real, runtime, &folder, &headers.folder(&real.cache))?;
        }
        // A command that is started now may fetch any of them.
        toolchain.facts.header_folders.extend(Headers::ALL.map(|it| it.folder(&real.cache).display().to_string()));
        toolchain.nvcc = folder.join("libexec/nvcc");
        toolchain.identity = folder.display().to_string();
        toolchain.facts.header_folders.push(folder.join("include").display().to_string());
        Ok(Self { folder, runtime, toolchain, _scratch: scratch })
    }

    /// The variables that lead a build to this toolkit. `real` is the compiler that it was made of.
    pub fn environment(&self, real: &Toolchain) -> io::Result<Vec<(&'static str, OsString)>> {
        let nvcc = self.folder.join("bin/nvcc");
        let mut variables = vec![
            ("CUDACXX", nvcc.into()),
            ("WARPLINGS_COMMAND", env::current_exe()?.into()),
            ("WARPLINGS_NVCC", real.nvcc.clone().into()),
            ("WARPLINGS_CACHE", real.cache.folder().into()),
        ];
        let homes = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"];
        variables.extend(homes.map(|name| (name, self.folder.clone().into())));
        // The last three serve builds that count on finding CUDA in the system's folders, or in /usr/local/cuda.
        let searches = [
            ("PATH", "bin"),
            ("LIBRARY_PATH", "lib64"),
            ("C_INCLUDE_PATH", "include"),
            ("CPLUS_INCLUDE_PATH", "include"),
        ];
        for (name, ours) in searches {
            let others = env::var_os(name).filter(|others| !others.is_empty());
            let folders = std::iter::once(self.folder.join(ours)).chain(others.iter().flat_map(env::split_paths));
            variables.push((name, env::join_paths(folders).map_err(io::Error::other)?));
        }
        Ok(variables)
    }

    /// The folder of the libraries that its programs load.
    pub fn libraries(&self) -> PathBuf {
        self.folder.join("lib64")
    }

    /// For the files of whatever is built with it.
    pub fn names(&self) -> Names {
        Names::in_place(&self.toolchain.facts.header_folders)
    }

    /// The flags that make nvcc's output fit for the simulator.
    pub(super) fn flags(&self) -> [String; 2] {
        ["--no-compress".into(), format!("-Xcompiler={}", self.runtime.host_flags.join(","))]
    }
}

/// Makes a link, unless its name is taken.
fn link(target: impl AsRef<Path>, name: &Path) -> io::Result<()> {
    match std::os::unix::fs::symlink(target, name) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        done => done,
    }
}
