//! `warplings doctor`: what is on this machine, what is missing, and what to do about it.

use std::process::Command;

use colored::Colorize;

use super::{Error, Exit, Global, print};
use crate::device::cuda::Gpu;
use crate::report::printable;
use crate::toolchain::{self, Cache, Choice, Toolchain};

#[derive(clap::Args)]
pub(super) struct Args {}

/// What is there, or else what to do.
type Check = Result<String, String>;

pub(super) fn run(_: &Args, _: &Global) -> Result<Exit, Error> {
    let cache = Cache::for_user();
    let mut checks = vec![("g++", first_line(&["g++", "--version"]).ok_or("nvcc needs it: install g++".into()))];
    let (mut ready, mut needs_setup) = (false, true);
    for nvcc in Toolchain::candidates(Choice::Any, &cache) {
        let probed = Toolchain::probe(&nvcc, &cache);
        needs_setup &= probed.as_ref().is_err_and(|error| !error.blames_host_compiler());
        let check = match probed {
            Ok(toolchain) => Ok(format!("{} at {}", toolchain.version(), nvcc.display())),
            Err(toolchain::Error::Broken { reason, .. }) => Err(format!("{} does not work: {reason}", nvcc.display())),
            Err(error) => Err(error.to_string()),
        };
        ready = check.is_ok();
        checks.push(("nvcc", check));
        if ready {
            break;
        }
    }
    if needs_setup {
        checks.push(("nvcc", Err("run `warplings setup` to install it".into())));
        let pip = first_line(&["python3", "-m", "pip", "--version"]);
        checks.push(("pip", pip.ok_or("`setup` needs it: install Python 3 with pip".into())));
    }
    checks.push(("cache", writable(&cache)));
    checks.push(("GPU", gpu()));

    let mut text = String::new();
    for (name, check) in checks {
        let (mark, detail) = check.map_or_else(|advice| ("missing".yellow(), advice), |found| ("ok".green(), found));
        text += &format!("{mark:8}{name:7}{}\n", printable(&detail).replace('\n', "\n               "));
    }
    text += if ready {
        "\nYou can edit kernels and run them on the simulator.\n"
    } else {
        "\nThe lessons run as they are, but editing a kernel needs nvcc.\n"
    };
    print(&text)?;
    Ok(if ready { Exit::Success } else { Exit::NoVerdict })
}

fn writable(cache: &Cache) -> Check {
    let folder = cache.folder().display();
    match cache.check_writable() {
        Ok(()) => Ok(folder.to_string()),
        Err(error) => Err(format!("{folder}: {error}; set WARPLINGS_CACHE to a writable folder")),
    }
}

fn gpu() -> Check {
    match (Gpu::open(), first_line(&["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"])) {
        (Ok(gpu), _) => Ok(gpu.card().to_string()),
        (Err(error), Some(card)) => Err(format!("{card}: {error}")),
        (Err(_), None) => Err("it is optional: the simulator needs none".into()),
    }
}

fn first_line(command: &[&str]) -> Option<String> {
    let output = Command::new(command[0]).args(&command[1..]).output().ok().filter(|output| output.status.success())?;
    String::from_utf8_lossy(&output.stdout).lines().next().map(Into::into)
}
