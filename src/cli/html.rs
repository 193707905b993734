//! `--html FILE`, as `lesson`, `check` and `run` share it.

use std::path::PathBuf;

use super::{Error, eprint};
use crate::lesson::{Lesson, write_atomically};
use crate::replay::{self, Entry};
use crate::report::page;
use crate::runner::Options;

#[derive(clap::Args)]
pub(super) struct HtmlArgs {
    /// Also write one self-contained page that steps through the first error
    #[arg(long, value_name = "FILE.html", value_parser = page_path)]
    html: Option<PathBuf>,
}

impl HtmlArgs {
    pub(super) fn wanted(&self) -> bool {
        self.html.is_some()
    }

    /// Makes the page and writes it, if one was asked for. `page` is given the terminal's `report` without its colours.
    pub(super) fn write(
        &self,
        report: &str,
        page: impl FnOnce(&str) -> Result<String, replay::Error>,
    ) -> Result<(), Error> {
        let Some(path) = &self.html else { return Ok(()) };
        let report = anstream::adapter::strip_str(report).to_string();
        let (page, name) = (page(&report).map_err(Error::no_verdict)?, path.display());
        write_atomically(path, page)
            .map_err(|error| Error::usage(format!("cannot write {name}: {error}; choose another place")))?;
        eprint(&format!("Wrote {name}: open it in a browser.\n"));
        Ok(())
    }

    /// The same for kernels that a lesson has judged with these options.
    pub(super) fn write_kernels(
        &self,
        report: &str,
        lesson: &Lesson,
        options: &Options,
        entries: &[Entry<'_>],
    ) -> Result<(), Error> {
        self.write(report, |report| {
            Ok(page::of_kernels(lesson, entries, &replay::of_lesson(lesson, options, entries)?, report))
        })
    }
}

/// Insists on the ending, since `--html kernel.cu` is an easy slip that would cost the kernel.
fn page_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_page = [".html", ".htm"].iter().any(|ending| text.to_lowercase().ends_with(ending));
    if is_page { Ok(text.into()) } else { Err("this is the page to write, so give it a name that ends in .html") }
}
