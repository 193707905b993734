//! The steps by which threads wait for asynchronous copies, and for each other at an `mbarrier`.

/// It touches no memory itself. Where it uses an `mbarrier`, that object's address is its first source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AsyncOp {
    /// Makes a group of the thread's copies that are in none yet.
    Commit,
    /// Waits for all of the thread's groups except this many of the newest.
    Wait(usize),
    /// Its second source is how many arrivals each phase needs.
    Init,
    /// Gives the address of the word through which the current phase's arrivals release.
    ReleaseWord,
    /// Makes the current phase wait for the thread's copies so far.
    AwaitCopies,
    /// Its second source is a count. It gives a token: the phase's parity in bit 63, below it the pending count.
    Arrive { leaves: bool },
    /// Says whether the phase whose parity is its second source is over.
    Test,
}
