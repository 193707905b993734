//! `warplings course new` and `course add`: each leaves a lesson that already works.

use std::path::Path;

use super::{Place, refresh_command};
use crate::authoring::{EXAMPLE, add_lesson, new_course};
use crate::cli::{Error, Exit, Global, print, setup};
use crate::lesson::{Course, FIXED, Form, STARTER, manifest_path};
use crate::report::printable;
use crate::report::table::table;
use crate::toolchain::Toolchain;

#[derive(clap::Args)]
pub(super) struct AddArgs {
    /// The new lesson's name: lower-case letters, digits, `-` and `_`
    #[arg(value_name = "NAME")]
    new_name: String,
    #[command(flatten)]
    place: Place,
    /// Start from a lesson of this course or of the built-in one [default: the example]
    #[arg(long = "from", value_name = "LESSON")]
    lesson: Option<String>,
    /// What the student writes
    #[arg(long, value_enum, default_value = "kernels", conflicts_with = "lesson")]
    form: FormName,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormName {
    /// Kernels, which the lesson launches
    Kernels,
    /// A host function too, which the lesson calls
    Function,
    /// A whole program, which reads and writes files
    Program,
}

pub(super) fn new(folder: &Path) -> Result<Exit, Error> {
    // Asked for first, so that no course is left half made for want of it.
    let toolchain = setup::toolchain()?;
    finish(&new_course(folder)?, folder, EXAMPLE, &toolchain)
}

pub(super) fn add(args: &AddArgs, global: &Global) -> Result<Exit, Error> {
    let folder = args.place.folder(global)?;
    let own = Course::open(folder)?;
    let is_own = args.lesson.as_ref().is_none_or(|name| own.names().contains(&name.to_lowercase()));
    let source = if is_own { own } else { Course::built_in()? };
    let model = args.lesson.as_ref().map(|name| source.lesson(name)).transpose()?;
    let toolchain = setup::toolchain()?;
    let form = match args.form {
        FormName::Kernels => Form::Kernels,
        FormName::Function => Form::Function,
        FormName::Program => Form::Program,
    };
    let course = add_lesson(folder, &args.new_name, model.as_ref().map(|lesson| (&source, lesson)), form)?;
    finish(&course, folder, &args.new_name, &toolchain)
}

/// Builds a new lesson's PTX and snapshot, and says which files are the teacher's to edit.
fn finish(course: &Course, folder: &Path, name: &str, toolchain: &Toolchain) -> Result<Exit, Error> {
    let lesson = course.lesson(name)?;
    lesson.refresh_ptx(toolchain)?;
    lesson.refresh_snapshot()?;
    let mut files = vec![(manifest_path(name), "the task, the hints, the cases and what each stage promises")];
    for stage in lesson.stages() {
        let role = match stage.name.as_str() {
            STARTER => "what learners start from",
            FIXED => "the solution",
            _ => "optional: another version, to show in class",
        };
        files.push((lesson.source_path(stage), role));
    }
    files.extend(lesson.reference_path().map(|path| (path, "gives the right answers")));
    files.extend(lesson.supporting_files(true).into_iter().map(|path| (path.into(), "a header or data of the course")));
    let shown = folder.strip_prefix(".").unwrap_or(folder);
    let row = |(path, role): (String, &str)| {
        vec![printable(&shown.join(path).to_string_lossy()).as_str().into(), role.into()]
    };
    let files = table(&["file", "what it is"], files.into_iter().map(row).collect());
    let next = printable(&refresh_command(folder));
    print(&format!("The lesson `{name}` is ready. Make it your own:\n\n{files}\nAfter each edit, run:\n  {next}\n"))?;
    Ok(Exit::Success)
}
