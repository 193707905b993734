//! Gives every run of a program the same standard input.

use std::io::{self, Read, Write};
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

/// Our own standard input, passed on to the first run as it arrives and kept for the later ones.
/// Reading it all beforehand would wait for ever on a terminal, or on a pipe that nobody closes.
#[derive(Debug)]
pub(super) enum Input {
    /// There will be no later run.
    Inherited,
    Unread,
    Kept(Arc<Mutex<Vec<u8>>>),
}

impl Input {
    /// The standard input for one more run.
    pub fn stdio(&mut self) -> io::Result<Stdio> {
        let (reader, mut writer) = io::pipe()?;
        match self {
            Self::Inherited => return Ok(Stdio::inherit()),
            Self::Unread => {
                let kept = Arc::default();
                *self = Self::Kept(Arc::clone(&kept));
                thread::spawn(move || pass_on(&mut writer, &kept))
            }
            Self::Kept(kept) => {
                let bytes = kept.lock().unwrap_or_else(PoisonError::into_inner).clone();
                thread::spawn(move || writer.write_all(&bytes))
            }
        };
        Ok(reader.into())
    }
}

fn pass_on(to: &mut impl Write, kept: &Mutex<Vec<u8>>) -> io::Result<()> {
    let mut buffer = [0; 8192];
    while let count @ 1.. = io::stdin().read(&mut buffer)? {
        kept.lock().unwrap_or_else(PoisonError::into_inner).extend(&buffer[..count]);
        to.write_all(&buffer[..count])?;
    }
    Ok(())
}
