//! The headers of NVIDIA's libraries. Their packages are large, so each is fetched only when a program first needs it.

use std::fs;
use std::path::PathBuf;

use super::install::Staging;
use super::{Cache, Error};
use crate::finding::{Finding, Kind};

#[derive(Debug)]
pub(crate) struct Headers {
    pub library: &'static str,
    package: &'static str,
    /// That of CUDA 13.0, which every later nvcc compiles too.
    version: &'static str,
    pub megabytes: u32,
    /// What their names start with.
    prefix: &'static str,
}

impl Headers {
    pub const ALL: [Self; 3] = [
        Self { library: "cuBLAS", package: "nvidia-cublas", version: "13.0.0.19", megabytes: 420, prefix: "cublas" },
        Self { library: "cuRAND", package: "nvidia-curand", version: "10.4.0.35", megabytes: 60, prefix: "curand" },
        Self { library: "NVTX", package: "nvidia-nvtx", version: "13.0.39", megabytes: 1, prefix: "nvtx3/" },
    ];

    /// The finding for a compilation that lacks this header, if it is one of these libraries'.
    pub(super) fn explain(header: &str) -> Option<Finding> {
        let headers = Self::ALL.iter().find(|headers| header.starts_with(headers.prefix))?;
        let help = "check its spelling; `run` and `exec` can use this library, and the kernel of a lesson cannot";
        Some(Finding::error(Kind::Unsupported, format!("<{header}>{}", headers.absence())).help(help))
    }

    fn absence(&self) -> String {
        format!(" is not among the headers of {} that are available here", self.library)
    }

    /// The headers for want of which a compilation gave these findings.
    pub fn missed_in(findings: &[Finding]) -> Option<&'static Self> {
        Self::ALL.iter().find(|headers| findings.iter().any(|finding| finding.message.ends_with(&headers.absence())))
    }

    /// The same, from what a host compiler has said.
    pub fn missed_in_log(log: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|headers| log.contains(&format!("fatal error: {}", headers.prefix)))
    }

    pub(super) fn folder(&self, cache: &Cache) -> PathBuf {
        cache.folder().join(format!("{}-{}", self.package, self.version))
    }

    pub fn is_installed(&self, cache: &Cache) -> bool {
        self.folder(cache).exists()
    }

    /// Downloads the package and keeps only its headers, unless they are there. A second caller waits for the first.
    pub fn install(&self, cache: &Cache) -> Result<(), Error> {
        let staging = Staging::new(cache)?;
        if self.is_installed(cache) {
            return Ok(());
        }
        let unpacked =
            staging.pip_install(&["--no-cache-dir".into(), format!("{}=={}", self.package, self.version)])?;
        fs::rename(unpacked.join("nvidia/cu13/include"), self.folder(cache))
            .map_err(|error| Error::Install(error.to_string()))
    }
}
