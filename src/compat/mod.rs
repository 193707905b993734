//! Thin views that keep released items working after the code behind them has changed.
//!
//! A released struct with public fields cannot get a new field, and a released enum cannot get a new variant. The type
//! that grows lives in its own module. The released one moves here, is made from the new one, and is exported again from
//! its released path with `pub use crate::compat::…`. That line is the only use of this module: new code never calls it.

mod manifest;
mod memory;
pub mod player;

/// These were released as part of `program`, and now belong to the runner.
#[cfg(unix)]
pub mod program {
    pub use crate::runner::series::{Change, Series, Summary};
}
