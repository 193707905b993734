//! The integration tests: one binary, since each costs a link, with a module for each area.

mod common;

mod toolchain;
mod usage;
