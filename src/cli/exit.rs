//! How a command ends: its exit code, and the one error type that carries a message with it.

use std::fmt::Display;

/// The exit codes. They are a contract with scripts and graders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    /// No error was found, or every stage behaved as its lesson says.
    Success = 0,
    /// The kernel or the program is at fault, or a stage did not behave as its lesson says.
    Fault = 1,
    /// Bad usage or input.
    Usage = 2,
    /// No compiler, no GPU, or something unsupported. Never a pass, and never the learner's fault.
    NoVerdict = 3,
}

/// Why a command stopped. The message says what to do next; `main` prints it after `error:`.
#[derive(Debug)]
pub(super) struct Error {
    pub(super) exit: Exit,
    pub(super) message: String,
}

impl Error {
    /// Bad usage or input.
    pub(super) fn usage(message: impl Display) -> Self {
        Self { exit: Exit::Usage, message: message.to_string() }
    }

    /// Something is missing that a verdict needs.
    pub(super) fn no_verdict(message: impl Display) -> Self {
        Self { exit: Exit::NoVerdict, message: message.to_string() }
    }
}
