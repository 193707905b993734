//! `warplings list`: the lessons of the course.

use super::{Error, Exit, Global, print};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: &Args, global: &Global) -> Result<Exit, Error> {
    if global.course.is_some() {
        return Err(Error::usage("this build has no course format yet; leave out --course"));
    }
    print("There are no lessons yet.\n")?;
    Ok(Exit::Success)
}
