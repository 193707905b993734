//! The `warplings` command.

fn main() {}
