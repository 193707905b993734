//! What a memory access is for, as far as the kernel's data flow shows. `decode/flow` finds these facts, and the race
//! analysis decides what they excuse.

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Purpose {
    pub address: Symbolic,
    /// What a store or an atomic writes or combines.
    pub operand: Symbolic,
    /// What the thread goes on to do with the value that it reads.
    pub uses: Uses,
    /// It reads data atomically or through `volatile`, and only because a [flag](Uses::is_flag) said so.
    pub behind_flag: bool,
    /// Its value may be thrown away, so each use of it has an [`Action::Consume`](super::Action::Consume).
    pub speculative: bool,
}

/// A value as an expression: two that are equal are the same expression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Symbolic {
    /// A hash of all but the constant term. It is 0 for a constant, and small for a place in a frame.
    pub base: u64,
    /// The constant term. It has 32 bits so that a shared address equals its generic form.
    pub offset: u32,
    /// Whether it can differ from one thread or moment of a launch to another.
    pub varies: bool,
}

/// The ways in which a value that was read, or one computed from it, can matter.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Uses {
    /// It goes into a store that is not atomic, is printed, or decides such a store to its own address.
    pub stored: bool,
    /// It goes into such a store to its own address.
    pub written_back: bool,
    /// It goes into an address.
    pub addresses: bool,
    /// It is an operand of an atomic, and not as a guess.
    pub feeds_atomic: bool,
    /// It is what a compare-and-swap expects. If that fails it is retried, with values that owe nothing to this one.
    pub guessed: bool,
    /// It decides whether the thread tries an atomic on the same address which makes the same check again.
    pub guards: bool,
    /// It decides something that leads to no such atomic.
    pub decides: bool,
    /// It decides whether the thread reads the same address again, atomically or through `volatile`.
    pub polled: bool,
    /// It is polled in a loop that stays at one address.
    pub waits: bool,
    /// It decides whether the thread makes a plain access to the same address.
    pub revisits: bool,
    /// It decides whether the thread changes the same address.
    pub changes: bool,
}

impl Uses {
    pub fn is_data(self) -> bool {
        self.stored || self.addresses || self.feeds_atomic
    }

    /// It is only the first guess of a compare-and-swap loop.
    pub fn is_guess(self) -> bool {
        self.guessed && !self.is_data() && !self.guards && !self.decides
    }

    /// It only saves an atomic that would change nothing.
    pub fn is_guard(self) -> bool {
        self.guards && !self.is_data() && !self.decides
    }

    /// It is the check of a check-then-act.
    pub fn checks_first(self) -> bool {
        self.changes && !self.polled
    }

    /// It only tells the thread whether to go on, as a flag, a lock or the last block's ticket does.
    pub fn is_flag(self) -> bool {
        (self.decides || self.polled) && !self.is_data()
    }
}
