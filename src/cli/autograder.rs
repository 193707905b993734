//! `warplings autograder`: writes what Gradescope or GitHub needs to grade each submission as it comes in.

use std::path::{Path, PathBuf};

use super::grade::{lessons, save, secret_seed};
use super::{Error, Exit, Global, eprint, print};
use crate::grade::autograder::{github, gradescope};
use crate::lesson::{FIXED, Lesson, PUBLIC_SEED, Points};
use crate::runner::{Options, Runner};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    platform: Platform,
}

#[derive(clap::Subcommand)]
enum Platform {
    /// Write a zip that is ready to upload to Gradescope
    Gradescope {
        #[command(flatten)]
        what: Assignment,
        /// Where to write it
        #[arg(long, short, value_name = "FILE", default_value = "autograder.zip")]
        output: PathBuf,
        /// Run students' host code even if Gradescope's machines cannot confine it
        #[arg(long)]
        unconfined: bool,
    },
    /// Write a GitHub Actions workflow for the repository that students start from
    Github {
        #[command(flatten)]
        what: Assignment,
        /// The git repository from which the workflow installs warplings
        #[arg(long, value_name = "URL")]
        git: String,
        /// The commit to install [default: the newest, when a repository's cache is first filled]
        #[arg(long, value_name = "COMMIT")]
        rev: Option<String>,
        /// Where to write it
        #[arg(long, short, value_name = "FILE", default_value = ".github/workflows/grade.yml")]
        output: PathBuf,
    },
}

#[derive(clap::Args)]
struct Assignment {
    /// The lessons to grade
    #[arg(long = "lesson", value_name = "NAME", required = true, num_args = 1.., value_delimiter = ',')]
    lessons: Vec<String>,
    /// Give every submission the same data, which its feedback then gives away [default: new data each time]
    #[arg(long, value_name = "S", value_parser = secret_seed)]
    input_seed: Option<u64>,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let (Platform::Gradescope { what, output, .. } | Platform::Github { what, output, .. }) = &args.platform;
    let course = global.course()?;
    let lessons = lessons(&course, &what.lessons)?;
    // Better to hear now than from a student that the course cannot give the answers for secret inputs.
    for lesson in &lessons {
        Runner::new(lesson, Options { input_seed: what.input_seed.unwrap_or(PUBLIC_SEED + 1), ..Options::default() })?;
    }
    let next = match &args.platform {
        Platform::Gradescope { unconfined, .. } => {
            gradescope::write(&course, &lessons, what.input_seed, *unconfined, output)?;
            let points: Points = lessons.iter().map(crate::grade::max_score).sum();
            format!("Upload it under Configure Autograder, in a programming assignment of {points} points.")
        }
        Platform::Github { git, rev, .. } => {
            let folder = global.course.as_deref().map(|folder| students_copy(folder, &lessons)).transpose()?;
            let origin = github::Origin { git, rev: rev.as_deref(), course: folder };
            if [Some(origin.git), origin.rev, folder].iter().flatten().any(|text| text.contains("${{")) {
                return Err(Error::usage("GitHub would work out the `${{` in --git, --rev or --course; take it out"));
            }
            save(output, &github::workflow(&origin, &lessons, what.input_seed))?;
            "Commit it to the repository that students start from.".into()
        }
    };
    print(&format!("wrote {}\n{next}\n", output.display())).map(|()| Exit::Success)
}

/// The course's folder as a workflow names it.
fn students_copy<'a>(folder: &'a Path, lessons: &[Lesson]) -> Result<&'a str, Error> {
    if lessons.iter().any(|lesson| lesson.stages().any(|stage| stage.name == FIXED)) {
        let folder = folder.display();
        eprint(&format!("warning: {folder} holds solutions; give students what `warplings course handout` writes\n"));
    }
    folder.to_str().filter(|_| folder.is_relative() && !folder.starts_with("..")).ok_or_else(|| {
        Error::usage("the course must be in the students' repository; run this there, with a relative --course")
    })
}
