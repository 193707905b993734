//! Writes to the terminal without the panic that `println!` has for a closed pipe.

use std::io::{self, ErrorKind, Write};

use super::Error;

/// Writes results to stdout. A reader that has left is no error: the command still ends with its own exit code.
pub(super) fn print(text: &str) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::no_verdict(format!("cannot write the results: {error}; send them somewhere else")))
        }
        _ => Ok(()),
    }
}

/// Writes progress or a complaint to stderr. If that fails there is nowhere left to say so.
pub(super) fn eprint(text: &str) {
    let _ = io::stderr().lock().write_all(text.as_bytes());
}
