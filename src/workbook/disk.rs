//! Writes files whole or not at all, and reads the workbook's own versioned ones.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Error;
use crate::lesson::{draft, write_atomically};

/// The version of the files in the workbook's own folder.
const VERSION: u32 = 1;

/// Writes a file unless something has its name, and says whether it did.
pub(super) fn create(file: &Path, bytes: &[u8]) -> Result<bool, Error> {
    if file.symlink_metadata().is_ok() {
        return Ok(false);
    }
    let write = || match draft(file, bytes)?.persist_noclobber(file) {
        Err(refused) if refused.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        other => Ok(other.map(|_| true)?),
    };
    write().map_err(|source| Error::Write { file: file.into(), source })
}

/// Writes a file in one step, so that an interruption or a full disk leaves the old one.
pub(super) fn replace(file: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_atomically(file, bytes).map_err(|source| Error::Write { file: file.into(), source })
}

/// A file's bytes, if it is there.
pub(super) fn read(file: &Path) -> Result<Option<Vec<u8>>, Error> {
    match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(|source| Error::Read { file: file.into(), source }),
    }
}

pub(super) fn store(file: &Path, value: &impl Serialize) -> Result<(), Error> {
    let body = toml::to_string(value).map_err(|why| Error::Write { file: file.into(), source: io::Error::other(why) });
    replace(file, format!("version = {VERSION}\n{}", body?).as_bytes())
}

/// What [`store`] wrote, or the default if there is no file. `advice` says what to do about a damaged one.
pub(super) fn load<T: DeserializeOwned + Default>(file: &Path, advice: &'static str) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Some(bytes) = read(file)? else { return Ok(T::default()) };
    let text = String::from_utf8_lossy(&bytes);
    let damaged = |why: toml::de::Error| Error::Damaged { file: file.into(), problem: why.message().into(), advice };
    match toml::from_str::<Versioned>(&text).map_err(damaged)?.version {
        ..=VERSION => toml::from_str(&text).map_err(damaged),
        version => Err(Error::Newer { file: file.into(), version }),
    }
}
