//! `warplings mutate`: proves that a lesson's cases catch the small slips that can be made in its fixed kernel.

use serde_json::json;

use super::judging::{Format, print_json};
use super::progress::Progress;
use super::{Error, Exit, Global, print};
use crate::mutation::{MutantStatus, MutationResult, MutationTest};
use crate::report;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The lessons whose cases to test [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Try only this many mutants of each lesson
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// Picks the sample
    #[arg(long, value_name = "S", default_value_t = 0, requires = "sample")]
    seed: u64,
    /// How many sets of inputs a mutant must fail on: the public one, and others such as `grade` makes
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u64).range(1..=100))]
    input_seeds: u64,
    /// How to print the results
    #[arg(long, default_value = "text")]
    format: Format,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let course = global.course()?;
    let names = if args.names.is_empty() { course.names() } else { &args.names };
    let mut trials: Vec<_> = names.iter().map(|name| MutationTest::new(&course, name)).collect::<Result<_, _>>()?;
    if let Some(count) = args.sample {
        trials.iter_mut().for_each(|trial| trial.sample(count as usize, args.seed));
    }
    let toolchain = super::setup::toolchain()?;
    let progress = Progress::new("mutants", trials.iter().map(|trial| trial.mutants().len() as u64).sum());
    let outcomes = trials.iter().map(|trial| trial.run(&toolchain, args.input_seeds, &|| progress.step()));
    let outcomes: Vec<_> = outcomes.collect::<Result<_, _>>()?;
    drop(progress);
    match args.format {
        Format::Text => print(&report::mutation::render(&outcomes))?,
        Format::Json => print_json(&json!({ "schema": 1, "lessons": outcomes }))?,
    }
    Ok(outcomes.iter().map(exit).max().unwrap_or(Exit::Success))
}

fn exit(outcome: &MutationResult) -> Exit {
    let unexplained = outcome.count(MutantStatus::Survived) + outcome.count(MutantStatus::NotHarmless);
    if unexplained > 0 { Exit::Fault } else { outcome.unchanged.into() }
}
