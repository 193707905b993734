//! `warplings refresh`: brings a course's stored PTX and snapshots up to date with its sources and manifests.

use super::{Error, Exit, Global, print};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The lessons to refresh [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let course = global.course()?;
    let mut changed = false;
    for name in if args.names.is_empty() { course.names() } else { &args.names } {
        let lesson = course.lesson(name)?;
        let mut written = Vec::new();
        if !lesson.stale_sources()?.is_empty() {
            written = lesson.refresh_ptx(&super::setup::toolchain()?)?;
        }
        written.extend(lesson.refresh_snapshot()?);
        changed |= !written.is_empty();
        written.iter().try_for_each(|path| print(&format!("wrote {path}\n")))?;
    }
    if !changed {
        print("Everything is up to date.\n")?;
    }
    Ok(Exit::Success)
}
