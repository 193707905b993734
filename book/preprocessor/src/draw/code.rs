//! Listings from the real files: a kernel, its PTX, its launches, and the difference between two stages.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use similar::{ChangeTag, TextDiff};
use warplings::report::html::{Language, Line, highlight, listing};

use crate::directive::Directive;
use crate::sources::Staged;

/// The instructions that a reader should look at. The rest work out addresses and values.
const TELLING: [&str; 11] = ["ld.g", "ld.s", "ld.l", "ld.v", "st.", "atom.", "red.", "bar", "membar", "fence", "shfl."];

pub fn kernel(directive: &mut Directive<'_>, to_root: &str) -> Result<String> {
    let staged = directive.stage()?;
    let source = highlight(staged.kernel.text(), Language::Cuda);
    let whole = directive.option("function").map_or(Ok(1..=source.len()), |name| function(&staged, &name))?;
    let mut end = |key, usual: &usize| directive.option(key).map_or(Ok(*usual), |text| staged.line_with(&text));
    let shown = end("from", whole.start())?..=end("to", whole.end())?;
    ensure!(!shown.is_empty(), "`to` comes before `from`");
    let mut marked = Vec::new();
    while let Some(text) = directive.option("mark") {
        let lines = staged.lines_with(&text)?;
        ensure!(lines.iter().any(|line| shown.contains(line)), "`{text}` is not in the part that is shown");
        marked.extend(lines);
    }
    let line = |number: usize| Line {
        margin: number.to_string(),
        html: source[number - 1].clone(),
        class: if marked.contains(&number) { "marked" } else { "" },
    };
    let rest = if shown == (1..=source.len()) { String::new() } else { whole_file(&staged, to_root) };
    Ok(listing(staged.kernel.file(), shown.map(line)) + &rest)
}

/// A link to the copy of a stage's source that the site's build makes. As `.txt`, so that a browser shows it.
fn whole_file(staged: &Staged<'_>, to_root: &str) -> String {
    let file = staged.kernel.file();
    let name = file.rsplit('/').next().unwrap_or(file);
    format!(r#"<p class="whole"><a href="{to_root}{file}.txt">The whole of {name}</a></p>"#)
}

/// The lines of a function that starts and ends in the first column, with the comment above it.
fn function(staged: &Staged<'_>, name: &str) -> Result<RangeInclusive<usize>> {
    let lines: Vec<_> = staged.kernel.text().lines().collect();
    let opens = |line: &&str| !line.starts_with([' ', '/', '#']) && format!(" {line}").contains(&format!(" {name}("));
    let missing = || format!("{} has no function `{name}`", staged.kernel.file());
    let head = lines.iter().position(opens).with_context(missing)?;
    let above = lines[..head].iter().rev().take_while(|line| !line.is_empty() && !line.ends_with(['}', ';'])).count();
    let closes = |line: &&str| !line.starts_with(' ') && line.ends_with('}');
    Ok(head + 1 - above..=head + 1 + lines[head..].iter().position(closes).with_context(missing)?)
}

pub fn ptx(directive: &mut Directive<'_>) -> Result<String> {
    let staged = directive.stage()?;
    let wanted = staged.line_with(&directive.required("line")?)?;
    let (file, ptx) = (staged.kernel.file(), staged.kernel.ptx());
    let declared = ptx.lines().find(|line| line.trim().starts_with(".file") && line.contains(file));
    let own = declared.and_then(|line| line.split_whitespace().nth(1)).context("the PTX does not name its source")?;

    let (mut lines, mut inside) = (Vec::new(), false);
    for words in ptx.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()) {
        if words.first() == Some(&".loc") {
            // Code from CUDA's headers counts towards the line of ours that was named last.
            let ours = words.windows(3).find(|it| matches!(it[0], ".loc" | "inlined_at") && it[1] == own);
            inside = ours.map_or(inside, |place| place[2].parse() == Ok(wanted));
        } else if inside && words.last().is_some_and(|last| last.ends_with(';')) && !words[0].starts_with('.') {
            let telling = words.iter().take(2).any(|word| TELLING.iter().any(|start| word.starts_with(start)));
            let html = highlight(&format!("{:<17} {}", words[0], words[1..].join(" ")), Language::Ptx).concat();
            lines.push(Line { html, class: if telling { "marked" } else { "" }, ..Line::default() });
        }
    }
    ensure!(!lines.is_empty(), "nvcc made no instructions of line {wanted}");
    Ok(listing(&format!("What nvcc makes of line {wanted}, in PTX"), lines))
}

pub fn plan(directive: &mut Directive<'_>) -> Result<String> {
    Ok(plan_listing(plan_of(&directive.stage()?)))
}

pub fn plan_listing(plan: &str) -> String {
    listing("On the host", highlight(plan, Language::Cuda).into_iter().map(|html| Line { html, ..Line::default() }))
}

fn plan_of<'a>(staged: &Staged<'a>) -> &'a str {
    staged.lesson.plan(staged.stage).text()
}

pub fn diff(directive: &mut Directive<'_>, to_root: &str) -> Result<String> {
    let (from, to) = (directive.stage()?, directive.stage()?);
    let between = format!("{} → {}", from.name(), to.name());
    let html = changes(&between, from.kernel.text(), to.kernel.text())
        + &changes(&format!("{between}, on the host"), plan_of(&from), plan_of(&to));
    ensure!(!html.is_empty(), "the two stages are the same");
    Ok(html + &whole_file(&to, to_root))
}

/// The changed lines with a few around them, or nothing if there are none.
fn changes(caption: &str, old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| highlight(text, Language::Cuda));
    let [old, new] = [&old, &new].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    let diff = TextDiff::from_slices(&old, &new);
    let mut lines = Vec::new();
    for group in diff.grouped_ops(3) {
        lines.extend((!lines.is_empty()).then(Line::gap));
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let (margin, class) = match change.tag() {
                ChangeTag::Delete => ("−", "removed"),
                ChangeTag::Insert => ("+", "added"),
                ChangeTag::Equal => (" ", ""),
            };
            lines.push(Line { margin: margin.into(), html: change.value().into(), class });
        }
    }
    if lines.is_empty() { String::new() } else { listing(caption, lines) }
}
