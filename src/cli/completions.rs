//! `warplings completions`: prints the script with which a shell completes commands, flags and lesson names.

use clap::builder::PossibleValuesParser;
use clap::{Arg, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Error, Exit, Global, print};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    // clap wants names that outlive it, and this command ends in a moment.
    let lessons = PossibleValuesParser::new(global.course_here()?.names().iter().map(|name| &*name.clone().leak()));
    let offer = |arg: Arg| {
        let names_a_lesson = matches!(arg.get_id().as_str(), "name" | "names" | "lesson" | "lessons");
        if names_a_lesson { arg.value_parser(lessons.clone()) } else { arg }
    };
    let mut command = Cli::command().mut_subcommands(|command| command.mut_args(offer));
    // The generator panics if it cannot write, so it is kept away from stdout.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "warplings", &mut script);
    print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Success)
}
