//! Draws a finding the way rustc draws an error.

use std::fmt::Write;

use colored::{Color, Colorize};

use super::table::{WIDTH, wrap};
use crate::finding::{Finding, Kind, Location, Severity};

/// A longer line of source is cut, so that a generated or binary file cannot flood the screen.
const LINE_CHARS: usize = 200;

/// Draws `finding`, ending in a newline. `source` gives the text of a file that a location names, if it may be shown.
pub fn render(finding: &Finding, source: &dyn Fn(&str) -> Option<String>) -> String {
    draw(&title(finding), finding, None, source, &in_colour)
}

/// As [`render`], with the whole command that replays it in place of its seed.
pub(super) fn render_replayable(
    finding: &Finding,
    command: Option<&str>,
    source: &dyn Fn(&str) -> Option<String>,
) -> String {
    draw(&title(finding), &Finding { seed: None, ..finding.clone() }, command, source, &in_colour)
}

/// Draws the place where a program's host code died, which is no kind of finding.
pub(super) fn render_crash(message: &str, places: &[Location], source: &dyn Fn(&str) -> Option<String>) -> String {
    let crash = Finding { locations: places.to_vec(), ..Finding::error(Kind::Assert, message) };
    draw("error", &crash, None, source, &in_colour)
}

/// As [`render`], and never in colour: for files and pages.
pub fn render_plain(finding: &Finding, source: &dyn Fn(&str) -> Option<String>) -> String {
    draw(&title(finding), finding, None, source, &|text, _| text.to_owned())
}

fn title(finding: &Finding) -> String {
    format!("{}[{}]", finding.severity, finding.kind)
}

fn in_colour(text: &str, colour: Option<Color>) -> String {
    colour.map_or(text.normal(), |colour| text.color(colour)).bold().to_string()
}

/// `text` on one line, without the characters that a terminal would obey or that reorder what it shows.
fn one_line(text: &str) -> String {
    let obeyed = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace('\t', "    ").replace(obeyed, "\u{fffd}")
}

type Paint<'a> = &'a dyn Fn(&str, Option<Color>) -> String;

fn draw(
    title: &str,
    finding: &Finding,
    command: Option<&str>,
    source: &dyn Fn(&str) -> Option<String>,
    paint: Paint<'_>,
) -> String {
    let accent = Some(if finding.severity == Severity::Error { Color::Red } else { Color::Yellow });
    let frame = |text: &str| paint(text, Some(Color::Blue));
    let width = finding.locations.iter().map(|place| place.line.to_string().len()).max().unwrap_or(1);
    let (margin, bar) = (" ".repeat(width), frame("|"));

    let headline = paint(title, accent);
    let mut out = format!("{headline}{}\n", paint(&format!(": {}", one_line(&finding.message)), None));
    for (index, first) in finding.locations.iter().enumerate() {
        if finding.locations[..index].iter().any(|earlier| earlier.file == first.file) {
            continue;
        }
        let arrow = frame(if index == 0 { "-->" } else { ":::" });
        let column = if first.column == 0 { String::new() } else { format!(":{}", first.column) };
        let _ = writeln!(out, "{margin}{arrow} {}:{}{column}\n{margin} {bar}", one_line(&first.file), first.line);

        let text = source(&first.file).unwrap_or_default();
        let mut places: Vec<_> = finding.locations.iter().filter(|place| place.file == first.file).collect();
        places.sort_by_key(|place| place.line);
        let mut shown = None;
        for place in places {
            let line = source_line(&text, place.line);
            if shown.is_some_and(|above| place.line - above > 1) {
                let _ = writeln!(out, "{}", frame("..."));
            }
            if shown.replace(place.line) != Some(place.line) {
                let number = frame(&format!("{:width$}", place.line));
                let _ = writeln!(out, "{}", format!("{number} {bar} {}", one_line(&line)).trim_end());
            }
            let (indent, length) = underline(&line, place);
            let marks = format!("{} {}", "^".repeat(length), one_line(&place.label));
            let _ = writeln!(out, "{margin} {bar} {}{}", " ".repeat(indent), paint(marks.trim(), accent));
        }
    }

    let mut footer: Vec<_> = finding.notes.iter().map(|note| ("note", note.clone())).collect();
    let times = (finding.count > 1).then(|| format!("it happened {} times", finding.count));
    let replay = finding.seed.map(|seed| format!("`--seed {seed}` replays it"));
    let history: Vec<_> = times.into_iter().chain(replay).collect();
    footer.extend((!history.is_empty()).then(|| ("note", history.join("; "))));
    footer.extend(finding.help.clone().map(|help| ("help", help)));
    if !footer.is_empty() && !finding.locations.is_empty() {
        let _ = writeln!(out, "{margin} {bar}");
    }
    for (title, text) in footer {
        let indent = format!("{margin}         ");
        let lines: Vec<_> = text.lines().flat_map(|line| wrap(&one_line(line), WIDTH - indent.len())).collect();
        let _ = writeln!(out, "{margin} {} {}: {}", frame("="), paint(title, None), lines.join(&format!("\n{indent}")));
    }
    if let Some(command) = command {
        let _ = writeln!(out, "{margin} {} {}: {}", frame("="), paint("replay", None), one_line(command));
    }
    out
}

/// A line as compilers count them: a lone carriage return ends one too.
fn source_line(text: &str, number: u32) -> String {
    let mut lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    let line = number.checked_sub(1).and_then(|index| lines.nth(index as usize)).unwrap_or_default();
    line.chars().take(LINE_CHARS).collect()
}

/// Where the carets start and how many there are: from the column, or the start of the code, to the code's end.
fn underline(line: &str, place: &Location) -> (usize, usize) {
    let code = line.split_once(" //").map_or(line, |(code, _)| code).trim_end();
    let indent = code.len() - code.trim_start().len();
    let column = (place.column as usize).saturating_sub(1);
    let start = if column > indent && column < code.len() && code.is_char_boundary(column) { column } else { indent };
    let cells = |text: &str| one_line(text).chars().count();
    (cells(&code[..start]), cells(&code[start..]))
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
          | ^^^^^^^^^ written
        ...
        3 |     x = a[0];
          |         ^^^^^ read
          |
          = note: it happened 3 times; `--seed 7` replays it
          = help: add a barrier
        ");
    }

    #[test]
    fn control_characters_never_reach_the_terminal() {
        let finding = Finding::error(Kind::Assert, "\x1b[2J").at(at(1, 900, "\x07")).at(at(0, 0, "")).note("\u{9b}1m");
        let drawn = render_plain(&finding, &|_| Some("é\x1b]0;title\x07".into()));
        assert!(!drawn.contains(|c: char| c.is_control() && c != '\n'), "{drawn:?}");
    }
}
