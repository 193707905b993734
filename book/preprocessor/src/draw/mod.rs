//! What each directive draws. `book/src/manual/writing-a-chapter.md` describes them for authors.

mod access;
mod code;
mod course;
mod exercise;
mod figure;
mod gpu;
mod image;
mod outputs;
mod parts;
mod runs;

use anyhow::{Result, bail};

use crate::directive::Directive;

/// The directives that show a stage's code, which for a correct stage is the exercise's answer.
pub const SHOWING_CODE: [&str; 6] = ["kernel", "ptx", "plan", "diff", "profile", "access"];

/// A directive's HTML. `to_root` leads from its page to the top of the site.
pub fn draw(name: &str, directive: &mut Directive<'_>, to_root: &str) -> Result<String> {
    match name {
        "kernel" => code::kernel(directive, to_root),
        "ptx" => code::ptx(directive),
        "plan" => code::plan(directive),
        "diff" => code::diff(directive, to_root),
        "results" => runs::results(directive),
        "findings" => runs::findings(directive),
        "player" => runs::player(directive),
        "profile" => runs::profile(directive),
        "output" => outputs::output(directive),
        "spread" => outputs::spread(directive),
        "image" => image::image(directive),
        "access" => access::access(directive),
        "figure" => figure::figure(directive),
        "gpu" => gpu::stages(directive),
        "timings" => gpu::timings(directive),
        "recorded" => Ok(gpu::recorded(directive.sources)),
        "ratios" => gpu::ratios(directive.sources),
        "exercise" => exercise::exercise(directive, to_root),
        "clone" => Ok(course::clone(directive.sources)),
        "course" => Ok(course::lessons(directive.sources, to_root)),
        _ => bail!("there is no such directive; manual/writing-a-chapter.md lists them"),
    }
}
