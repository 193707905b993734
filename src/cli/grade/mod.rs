//! `warplings grade`: grades one student's work or a whole class's, or merges the shards of one.

mod outputs;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub(super) use outputs::save;

use super::progress::Progress;
use super::{Error, Exit, Global, eprint};
use crate::grade::{self, Class, Grader, Grades, Overrides, Settings, Shard};
use crate::lesson::{Course, Lesson, PUBLIC_SEED};
use crate::report::table::counted;
use crate::toolchain::Cache;

#[derive(clap::Args)]
#[command(after_help = "Example: warplings grade submissions.zip --lesson histogram --output grades.csv")]
pub(super) struct Args {
    /// A file, a folder of students, or a zip as Canvas or Moodle gave it
    #[arg(value_name = "FILE|DIR|ZIP", required_unless_present = "merge", requires = "lessons")]
    submissions: Option<PathBuf>,
    /// The lessons to grade
    #[arg(long = "lesson", value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    lessons: Vec<String>,
    /// Take all of it as the work of one student, of this name
    #[arg(long, value_name = "NAME")]
    student: Option<String>,
    /// Picks the data; keep it from students [default: a random one, kept while the submissions stay the same]
    #[arg(long, value_name = "S", value_parser = secret_seed)]
    input_seed: Option<u64>,
    /// Give each student inputs of their own, drawn from the input seed and their name
    #[arg(long)]
    per_student: bool,
    /// Your changes to marks, your late policy and extensions [default: overrides.toml, if this folder has it]
    #[arg(long, value_name = "FILE.toml")]
    overrides: Option<PathBuf>,
    /// Also write a page of the submissions that are alike, side by side
    #[arg(long, value_name = "FILE.html", conflicts_with_all = ["shard", "merge"])]
    copying: Option<PathBuf>,
    /// Grade only part I of N, counted from 1, and write JSON for --merge
    #[arg(long, value_name = "I/N", requires = "input_seed")]
    shard: Option<Shard>,
    /// Grade nothing, and read the JSON of each shard, or of one whole run
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["submissions", "lessons", "student", "input_seed"])]
    merge: Vec<PathBuf>,
    /// Run students' host code even where this system cannot confine it
    #[arg(long)]
    unconfined: bool,
    /// How many submissions to grade at once [default: one a core, as far as memory goes]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How long one submission may take to compile before it is left ungraded
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=3600))]
    compile_time: u64,
    #[command(flatten, next_help_heading = "Output")]
    outputs: outputs::Args,
}

pub(super) fn secret_seed(text: &str) -> Result<u64, String> {
    match text.parse::<u64>().map_err(|error| error.to_string())? {
        PUBLIC_SEED => Err("that gives the public inputs, whose answers are published; choose any other".into()),
        seed => Ok(seed),
    }
}

pub(super) fn run(args: &Args, global: &Global) -> Result<Exit, Error> {
    let overrides = args.overrides.as_deref().or_else(|| usual_overrides(args));
    let inputs: Vec<_> = args.submissions.iter().chain(&args.merge).map(PathBuf::as_path).chain(overrides).collect();
    let outputs = args.outputs.settle(args.shard.is_some(), &inputs, args.copying.as_deref())?;
    let overrides = overrides.map(Overrides::read).transpose()?;
    let mut grades = match &args.submissions {
        Some(submissions) => grade(submissions, args, global)?,
        None => grade::merge(&args.merge)?,
    };
    let course = global.course()?;
    let warnings = overrides.map(|overrides| overrides.apply(&mut grades, course.names())).transpose()?;
    outputs.write(&grades, warnings.unwrap_or_default()).map(|()| Exit::Success)
}

/// The overrides in the working folder, unless that is among the submissions, where a student could have put them.
fn usual_overrides(args: &Args) -> Option<&'static Path> {
    let file = Path::new(Overrides::USUAL);
    let (real, submissions) =
        (file.canonicalize().ok()?, args.submissions.as_ref().and_then(|it| it.canonicalize().ok()));
    if submissions.is_some_and(|submissions| real.starts_with(submissions)) {
        eprint(&format!(
            "warning: {} is among the submissions, so it is used only if --overrides names it\n",
            file.display()
        ));
        return None;
    }
    eprint(&format!("Using {}.\n", file.display()));
    Some(file)
}

/// The lessons with these names, each once.
pub(super) fn lessons(course: &Course, names: &[String]) -> Result<Vec<Lesson>, Error> {
    let mut lessons: Vec<Lesson> = Vec::new();
    for name in names {
        let lesson = course.lesson(name)?;
        if lessons.iter().all(|known| known.name() != lesson.name()) {
            lessons.push(lesson);
        }
    }
    Ok(lessons)
}

fn grade(submissions: &Path, args: &Args, global: &Global) -> Result<Grades, Error> {
    let course = global.course()?;
    let lessons = lessons(&course, &args.lessons)?;
    lessons.iter().try_for_each(|lesson| grade::require_confinement(lesson, args.unconfined))?;
    let mut class = Class::read(submissions, &lessons, course.names(), args.student.as_deref())?;
    args.shard.into_iter().for_each(|shard| class.narrow(shard));

    let (toolchain, cache) = (super::setup::toolchain()?, Cache::for_user());
    if let Err(error) = cache.check_writable() {
        let folder = cache.folder().display();
        eprint(&format!("warning: {folder}: {error}; to be able to resume, set WARPLINGS_CACHE to another folder\n"));
    }
    let settings = Settings {
        toolchain: &toolchain,
        cache: &cache,
        input_seed: args.input_seed.unwrap_or_else(|| grade::input_seed_for(&class, &cache)),
        per_student: args.per_student,
        compile_time: Duration::from_secs(args.compile_time),
        unconfined: args.unconfined,
        jobs: args.jobs.map_or_else(grade::affordable_jobs, usize::from),
    };
    let grader = Grader::new(&course, &lessons, settings)?;
    let queue = grader.queue(&class);
    let (done, left) = (queue.done(), queue.left());
    if done > 0 {
        eprint(&format!("Kept from an earlier run: {}. Left to grade: {left}.\n", counted(done as u64, "mark")));
    }
    let progress = Progress::new("grading", left as u64);
    let grades = grader.run(&queue, &|| progress.step(), &|words| global.command(words));
    if let Some(path) = &args.copying {
        let matches = grade::matches(&class, &lessons, &grades)?;
        save(path, &grade::export::copying::render(&matches))?;
        eprint(&format!("wrote {}: {} to look at\n", path.display(), counted(matches.len() as u64, "pair")));
    }
    Ok(grades)
}

impl From<grade::Error> for Error {
    fn from(error: grade::Error) -> Self {
        match error {
            grade::Error::Lesson(error) => error.into(),
            grade::Error::Compiler(_) | grade::Error::WrongPlatform | grade::Error::CannotConfine(_) => {
                Self::no_verdict(error)
            }
            _ => Self::usage(error),
        }
    }
}
