//! Where `grade` writes its results, and in which formats.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Serialize;

use crate::cli::{Error, eprint, print};
use crate::grade::export::{Gradebook, canvas, feedback, gradescope, junit, moodle, page, prairielearn, text};
use crate::grade::{self, Grades};
use crate::lesson::write_atomically;
use crate::report::printable;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// The format of the results [default: as the ending of --output says, or else text]
    #[arg(long)]
    format: Option<Format>,
    /// Write the results here, and print the table
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// For Canvas: put the total in the assignment of this name, and not each lesson in its own
    #[arg(long, value_name = "NAME", conflicts_with = "worksheet")]
    assignment: Option<String>,
    /// For Canvas: the gradebook that you exported, to be filled in
    #[arg(long, value_name = "FILE.csv", conflicts_with = "worksheet")]
    gradebook: Option<PathBuf>,
    /// For Moodle: the grading worksheet that you downloaded, to be filled in
    #[arg(long, value_name = "FILE.csv", required_if_eq("format", "moodle"))]
    worksheet: Option<PathBuf>,
    /// Replace the grades that the gradebook or the worksheet already has [default: keep and list them]
    #[arg(long)]
    replace: bool,
    /// Also write a page about the whole class
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write a file of feedback for each student into this folder
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    #[value(alias = "canvas")]
    Csv,
    Moodle,
    Junit,
    Gradescope,
    Prairielearn,
    Html,
}

/// Flags that agree with each other.
pub(super) struct Outputs<'a> {
    args: &'a Args,
    format: Format,
}

impl Args {
    /// Chooses the format, before any time is spent on grading, and sees that no output would replace an input.
    pub(super) fn settle(
        &self,
        sharded: bool,
        inputs: &[&Path],
        also_written: Option<&Path>,
    ) -> Result<Outputs<'_>, Error> {
        let for_canvas = self.gradebook.is_some() || self.assignment.is_some();
        let implied = self.worksheet.as_ref().map(|_| Format::Moodle).or(for_canvas.then_some(Format::Csv));
        if implied.is_some() && self.format.is_some_and(|format| Some(format) != implied) {
            return Err(Error::usage("--worksheet is for --format moodle, and --gradebook and --assignment for csv"));
        }
        let written = || self.output.iter().chain(&self.html).map(PathBuf::as_path).chain(also_written);
        for given in self.gradebook.iter().chain(&self.worksheet).map(PathBuf::as_path).chain(inputs.iter().copied()) {
            // A pipe has no real path, and is read before anything is written.
            given.metadata().map_err(grade::Error::unreadable(given))?;
            let Ok(real) = given.canonicalize() else { continue };
            // In a folder of submissions, our own earlier results may be replaced.
            let is_ours = |path: &Path| {
                path.extension().is_some_and(|it| ["json", "csv", "xml", "html"].iter().any(|ours| it == *ours))
            };
            let is_given = |path: PathBuf| {
                path == real || (path.starts_with(&real) && !(path.parent() == Some(&real) && is_ours(&path)))
            };
            if let Some(output) = written().find(|output| output.canonicalize().is_ok_and(is_given)) {
                return Err(Error::usage(format!("that would overwrite {}; choose another output", output.display())));
            }
        }
        let ending = self.output.as_ref().and_then(|path| path.extension()).map(|ending| ending.to_ascii_lowercase());
        let by_ending = match ending.as_ref().and_then(|ending| ending.to_str()) {
            Some("json") => Format::Json,
            Some("csv") => Format::Csv,
            Some("xml") => Format::Junit,
            Some("html") => Format::Html,
            _ if sharded => Format::Json,
            _ => Format::Text,
        };
        Ok(Outputs { args: self, format: self.format.or(implied).unwrap_or(by_ending) })
    }
}

impl Outputs<'_> {
    pub(super) fn write(&self, grades: &Grades, mut warnings: Vec<String>) -> Result<(), Error> {
        let Args { output, html, feedback, .. } = self.args;
        let Gradebook { text: results, warnings: of_gradebook } = self.render(grades)?;
        warnings.extend(of_gradebook);
        if let Some(folder) = feedback {
            feedback::write(grades, folder)?;
        }
        if let Some(path) = html {
            save(path, &page::render(grades))?;
        }
        match output {
            Some(path) => save(path, &results).and_then(|()| print(&text::render(grades)))?,
            None => print(&results)?,
        }
        // A CSV has no room for what is ungraded or flagged, nor for the seed.
        if output.is_none() && matches!(self.format, Format::Csv | Format::Moodle) {
            eprint(&text::remarks(grades));
        }
        warnings.iter().for_each(|warning| eprint(&format!("warning: {}\n", printable(warning))));
        output.iter().chain(html).chain(feedback).for_each(|path| eprint(&format!("wrote {}\n", path.display())));
        Ok(())
    }

    fn render(&self, grades: &Grades) -> Result<Gradebook, Error> {
        let Args { assignment, gradebook, worksheet, output, replace, .. } = self.args;
        let text = match (self.format, gradebook.as_ref().or(worksheet.as_ref())) {
            (Format::Moodle, Some(worksheet)) => return Ok(moodle::fill(grades, worksheet, *replace)?),
            (Format::Csv, Some(gradebook)) => {
                return Ok(canvas::fill(grades, assignment.as_deref(), gradebook, *replace)?);
            }
            (Format::Csv | Format::Moodle, None) => canvas::render(grades, assignment.as_deref()),
            (Format::Text, _) if output.is_some() => without_colour(|| text::render(grades)),
            (Format::Text, _) => text::render(grades),
            (Format::Json, _) => json(grades)?,
            (Format::Junit, _) => junit::render(grades),
            (Format::Gradescope, _) => json(&gradescope::render(grades)?)?,
            (Format::Prairielearn, _) => json(&prairielearn::render(grades)?)?,
            (Format::Html, _) => page::render(grades),
        };
        Ok(Gradebook { text, warnings: Vec::new() })
    }
}

fn without_colour(render: impl Fn() -> String) -> String {
    colored::control::set_override(false);
    let text = render();
    colored::control::unset_override();
    text
}

fn json(value: &impl Serialize) -> Result<String, Error> {
    Ok(serde_json::to_string_pretty(value).map_err(Error::no_verdict)? + "\n")
}

/// A file is replaced in one step. What is there and is no file, such as a pipe, is written to.
pub(in crate::cli) fn save(path: &Path, text: &str) -> Result<(), Error> {
    let special = path.symlink_metadata().is_ok_and(|there| !there.is_file());
    let written = if special { std::fs::write(path, text) } else { write_atomically(path, text) };
    Ok(written.map_err(grade::Error::unwritable(path))?)
}
