//! Draws a finding the way rustc draws an error.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};

use super::table::{WIDTH, at_spaces};
use super::{one_line, printable};
use crate::finding::{Finding, Kind, Location, Severity};

/// A longer line of source is cut, so that a generated or binary file cannot flood the screen.
const LINE_CHARS: usize = 200;

/// Gives the text of a file that a location names, if it may be shown.
type Sources<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Draws `finding`, ending in a newline. `source` gives the text of a file that a location names, if it may be shown.
pub fn render(finding: &Finding, source: &dyn Fn(&str) -> Option<String>) -> String {
    draw(Some(finding.kind), finding, None, source, for_terminal())
}

/// As [`render`], with the whole command that replays it in place of its seed.
pub(super) fn render_replayable(finding: &Finding, command: Option<&str>, source: Sources<'_>) -> String {
    draw(Some(finding.kind), &Finding { seed: None, ..finding.clone() }, command, source, for_terminal())
}

/// Draws the place where a program's host code died, which is no kind of finding.
pub(super) fn render_crash(message: &str, places: &[Location], source: Sources<'_>) -> String {
    let crash = Finding { locations: places.to_vec(), ..Finding::error(Kind::Assert, message) };
    draw(None, &crash, None, source, for_terminal())
}

/// Draws `finding` without colour, for files and pages. `source` gives the text of a file that a location names.
pub fn render_plain(finding: &Finding, source: &dyn Fn(&str) -> Option<String>) -> String {
    draw(Some(finding.kind), finding, None, source, Renderer::plain())
}

fn for_terminal() -> Renderer {
    if colored::control::SHOULD_COLORIZE.should_colorize() { Renderer::styled() } else { Renderer::plain() }
}

fn draw(
    kind: Option<Kind>,
    finding: &Finding,
    command: Option<&str>,
    source: Sources<'_>,
    renderer: Renderer,
) -> String {
    let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(one_line(&finding.message));
    let title = kind.into_iter().fold(title, |title, kind| title.id(kind.to_string()));

    let mut elements = Vec::new();
    for (index, first) in finding.locations.iter().enumerate() {
        if finding.locations[..index].iter().all(|earlier| earlier.file != first.file) {
            let places: Vec<_> = finding.locations.iter().filter(|place| place.file == first.file).collect();
            elements.extend(in_one_file(&places, &source(&first.file).unwrap_or_default()));
        }
    }

    let times = (finding.count > 1).then(|| format!("it happened {} times", finding.count));
    let replay = finding.seed.map(|seed| format!("`--seed {seed}` replays it"));
    let history = times.into_iter().chain(replay).reduce(|times, replay| format!("{times}; {replay}"));
    let notes = finding.notes.iter().chain(&history).map(|note| (Level::NOTE, note));
    let digits = finding.locations.iter().map(|place| place.line.to_string().len()).max().unwrap_or(1);
    for (level, text) in notes.chain(finding.help.iter().map(|help| (Level::HELP, help))) {
        let lines: Vec<_> = text.lines().map(one_line).collect();
        elements.push(
            level.message(textwrap::fill(&lines.join("\n"), at_spaces(WIDTH - digits - " = note: ".len()))).into(),
        );
    }
    elements.extend(command.map(|command| Level::NOTE.with_name("replay").message(one_line(command)).into()));
    // Lines are already cut, and a tab takes four columns.
    renderer.term_width(8 * LINE_CHARS).render(&[title.elements(elements)]) + "\n"
}

/// The quoted lines of one file, with the first place as the main one. A place that is not in the text is only named.
fn in_one_file(places: &[&Location], text: &str) -> Vec<Element<'static>> {
    let path = one_line(&places[0].file);
    let last = places.iter().map(|place| place.line as usize).max().unwrap_or(0);
    let (mut quoted, mut marks) = (String::new(), vec![None; places.len()]);
    // Lines are counted as compilers count them: a lone carriage return ends one too.
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    for (number, line) in (1..).zip(lines).take(last) {
        if places.iter().any(|place| place.line.abs_diff(number) <= 1) {
            let line: String = line.chars().take(LINE_CHARS).collect();
            for (mark, place) in marks.iter_mut().zip(places).filter(|(_, place)| place.line == number) {
                let Range { start, end } = underline(&line, place.column);
                let [start, end] = [start, end].map(|at| quoted.len() + printable(&line[..at]).len());
                *mark = Some(start..end);
            }
            quoted += printable(&line).trim_end_matches([' ', '\t']);
        }
        quoted.push('\n');
    }

    let (mut annotations, mut named) = (Vec::new(), Vec::new());
    for (place, mark) in places.iter().zip(marks) {
        let label = Some(one_line(&place.label)).filter(|label| !label.is_empty());
        let kind = if annotations.is_empty() { AnnotationKind::Primary } else { AnnotationKind::Context };
        match mark {
            Some(span) => annotations.push(kind.span(span).label(label)),
            None => {
                named.push(Origin::path(path.clone()).line(place.line as usize).into());
                named.extend(label.map(|label| Level::NOTE.no_name().message(label).into()));
            }
        }
    }
    let snippet = (!annotations.is_empty()).then(|| Snippet::source(quoted).path(path).annotations(annotations).into());
    snippet.into_iter().chain(named).collect()
}

/// The bytes to underline: from the column, or from the start of the code, to the end of the code.
fn underline(line: &str, column: u32) -> Range<usize> {
    let code = line.split_once(" //").map_or(line, |(code, _)| code).trim_end();
    let indent = code.len() - code.trim_start().len();
    let column = (column as usize).saturating_sub(1);
    let start = if column > indent && column < code.len() && code.is_char_boundary(column) { column } else { indent };
    start..code.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(line: u32, column: u32, label: &str) -> Location {
        Location { file: "k.cu".into(), line, column, label: label.into() }
    }

    #[test]
    fn lines_are_drawn_in_order_with_their_labels() {
        let race = Finding::error(Kind::DataRace, "two threads race on `a[0]`").help("add a barrier");
        let race = Finding { count: 3, seed: Some(7), ..race.at(at(3, 6, "read")).at(at(1, 0, "written")) };
        let text = "\u{feff}a[0] = 1;  // first\r\n\r\n\tx = a[0];\r\n";
        insta::assert_snapshot!(render_plain(&race, &|_| Some(text.into())), @r"
        error[data-race]: two threads race on `a[0]`
         --> k.cu:3:6
          |
        1 | a[0] = 1;  // first
          | --------- written
        2 |
        3 |     x = a[0];
          |         ^^^^^ read
          |
          = note: it happened 3 times; `--seed 7` replays it
          = help: add a barrier
        ");
    }

    #[test]
    fn a_place_is_named_where_its_text_cannot_be_shown() {
        let finding = Finding::error(Kind::Assert, "it fails").at(at(u32::MAX, 0, "here")).help("look");
        insta::assert_snapshot!(render_plain(&finding, &|_| None), @r"
        error[assert]: it fails
        --> k.cu:4294967295
         = here
         = help: look
        ");
    }

    #[test]
    fn control_characters_never_reach_the_terminal() {
        let finding = Finding::error(Kind::Assert, "\x1b[2J").at(at(1, 900, "\x07")).at(at(0, 0, "")).note("\u{9b}1m");
        let drawn = render_plain(&finding, &|_| Some("é\x1b]0;title\x07".into()));
        assert!(!drawn.contains(|c: char| c.is_control() && c != '\n'), "{drawn:?}");
    }
}
