//! `warplings course`: a teacher's commands for a course of their own.

mod check;
mod handout;
mod scaffold;

use std::path::{Path, PathBuf};

use super::judging::quoted;
use super::{Error, Exit, Global};
use crate::authoring;
use crate::lesson::{self, Course, Lesson};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Start a course, with one working lesson to build on
    New(Place),
    /// Add a working lesson to a course, for you to rewrite
    Add(scaffold::AddArgs),
    /// Prove that every stage gets the verdict that its manifest promises
    Check(check::Args),
    /// Copy a course for students, without its solutions
    Handout(handout::Args),
}

#[derive(clap::Args)]
struct Place {
    /// The course's folder [default: --course, or else this folder]
    dir: Option<PathBuf>,
}

/// Some or all of a course's lessons.
#[derive(clap::Args)]
struct Selection {
    #[command(flatten)]
    place: Place,
    /// Only these lessons
    #[arg(long = "lesson", value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    lessons: Vec<String>,
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    match &args.command {
        Command::New(place) => scaffold::new(place.folder(global)?),
        Command::Add(args) => scaffold::add(args, global),
        Command::Check(args) => check::run(args, global),
        Command::Handout(args) => handout::run(args, global),
    }
}

impl Place {
    fn folder<'a>(&'a self, global: &'a Global) -> Result<&'a Path, Error> {
        match (&self.dir, &global.course) {
            (Some(dir), Some(course)) if dir != course => {
                Err(Error::usage("two courses are named; leave out --course"))
            }
            (dir, course) => Ok(dir.as_deref().or(course.as_deref()).unwrap_or(Path::new("."))),
        }
    }
}

impl Selection {
    /// The course and the chosen lessons, each once and in the course's order.
    fn open(&self, folder: &Path) -> Result<(Course, Vec<Lesson>), Error> {
        let course = Course::open(folder)?;
        let names = if self.lessons.is_empty() { course.names() } else { &self.lessons };
        let mut lessons = names.iter().map(|name| course.lesson(name)).collect::<Result<Vec<_>, lesson::Error>>()?;
        lessons.sort_by_key(|lesson| course.names().iter().position(|name| name == lesson.name()));
        lessons.dedup_by(|a, b| a.name() == b.name());
        if lessons.is_empty() {
            return Err(Error::usage("the course has no lessons; add one with `warplings course add NAME`"));
        }
        Ok((course, lessons))
    }
}

/// The command that brings a course up to date and checks it.
fn refresh_command(folder: &Path) -> String {
    format!("warplings course check {} --refresh", quoted(&folder.to_string_lossy()))
}

impl From<authoring::Error> for Error {
    fn from(error: authoring::Error) -> Self {
        match error {
            authoring::Error::Lesson(error) => error.into(),
            other => Self::usage(other),
        }
    }
}
