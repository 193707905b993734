//! Installs the pinned nvcc, from NVIDIA's Python packages, into the user's cache.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use super::{Cache, Choice, Error, Toolchain, process};

/// The version of nvcc that `setup` installs, and that the committed PTX comes from.
pub const PINNED_VERSION: &str = "13.2.86";

const PACKAGES: [&str; 5] =
    ["nvidia-cuda-nvcc", "nvidia-nvvm", "nvidia-cuda-crt", "nvidia-cuda-runtime", "nvidia-cuda-cccl"];
const TIME_LIMIT: Duration = Duration::from_secs(3600);

fn home(cache: &Cache) -> PathBuf {
    cache.folder().join(format!("nvcc-{PINNED_VERSION}"))
}

pub(super) fn pinned_nvcc(cache: &Cache) -> PathBuf {
    home(cache).join("nvidia/cu13/bin/nvcc")
}

/// Installs the pinned compiler, unless a working copy is there. A second caller waits for the first.
pub fn install(cache: &Cache) -> Result<Toolchain, Error> {
    match Toolchain::probe(&pinned_nvcc(cache), cache) {
        Err(error) if !error.blames_host_compiler() => {}
        installed => return installed,
    }
    if !cfg!(target_os = "linux") {
        return Err(Error::Install("NVIDIA's compiler needs Linux; use WSL2 or the dev container".into()));
    }
    require(&["g++", "--version"], "nvcc needs g++; install it first (Debian, Ubuntu: `apt install g++`)")?;
    let staging = Staging::new(cache)?;
    if let Ok(toolchain) = Toolchain::probe(&pinned_nvcc(cache), cache) {
        return Ok(toolchain);
    }
    let target = staging.pip_install(&PACKAGES.map(|package| format!("{package}=={PINNED_VERSION}")))?;
    let _ = fs::rename(home(cache), staging.folder.path().join("damaged"));
    fs::rename(target, home(cache)).map_err(|error| unwritable(cache, &error))?;
    Toolchain::find(Choice::Pinned, cache)
}

/// A folder for one download at a time. It is in the cache, so that one rename makes the whole download appear.
pub(super) struct Staging<'a> {
    cache: &'a Cache,
    folder: TempDir,
    _lock: File,
}

impl<'a> Staging<'a> {
    pub fn new(cache: &'a Cache) -> Result<Self, Error> {
        require(
            &["python3", "-m", "pip", "--version"],
            "the download needs Python 3 with pip; install it first (Debian, Ubuntu: `apt install python3-pip`)",
        )?;
        let make = || {
            fs::create_dir_all(cache.folder())?;
            let lock = File::create(cache.folder().join("setup.lock"))?;
            lock.lock()?;
            Ok(Self {
                cache,
                folder: tempfile::Builder::new().prefix("setup-").tempdir_in(cache.folder())?,
                _lock: lock,
            })
        };
        make().map_err(|error| unwritable(cache, &error))
    }

    /// Gives the folder that the packages have been unpacked into.
    pub fn pip_install(&self, arguments: &[String]) -> Result<PathBuf, Error> {
        let target = self.folder.path().join("new");
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--no-input", "--no-user"]);
        pip.args(["--disable-pip-version-check", "--target"]).arg(&target).args(arguments);
        match process::run(pip, self.folder.path(), TIME_LIMIT).map_err(|error| unwritable(self.cache, &error))? {
            Some(pip) if pip.status.success() => Ok(target),
            failed => {
                let said = failed.map_or("it took more than an hour".into(), |pip| process::last_words(&pip.log));
                Err(Error::Install(format!("pip failed: {said}\ncheck the network and the disk, then try again")))
            }
        }
    }
}

fn unwritable(cache: &Cache, error: &io::Error) -> Error {
    let folder = cache.folder().display();
    Error::Install(format!("{folder}: {error}; set WARPLINGS_CACHE to a writable folder with 700 MB free"))
}

fn require(command: &[&str], advice: &str) -> Result<(), Error> {
    let works = Command::new(command[0]).args(&command[1..]).output().is_ok_and(|output| output.status.success());
    if works { Ok(()) } else { Err(Error::Install(advice.into())) }
}
