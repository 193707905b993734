//! Finds the directives and the CUDA fences in a page, and puts what they stand for in their place.

mod blocks;
mod include;
mod links;

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use warplings::report::html::{self, Language, Line};

pub use links::broken_links;

use crate::contents::Page;
use crate::directive::Directive;
use crate::draw;
use crate::sources::Sources;
use blocks::Block;

/// A page that is ready for mdBook.
pub struct Expanded {
    pub text: String,
    pub faults: Vec<String>,
}

/// Reads Markdown as mdBook does.
fn parser(text: &str) -> Parser<'_> {
    let tables = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_TASKLISTS;
    Parser::new_ext(text, tables | Options::ENABLE_HEADING_ATTRIBUTES | Options::ENABLE_SMART_PUNCTUATION)
}

pub fn expand(page: &Page, sources: &Sources) -> Expanded {
    let file = page.file.strip_prefix(&sources.root).unwrap_or(&page.file).display();
    let (text, unread) = include::expand(&page.text, &page.file);
    let mut faults: Vec<_> = unread.into_iter().map(|fault| format!("{file}: {fault}")).collect();
    let mut writer = Writer { page, sources, text: page.heading.clone(), open: Vec::new(), is_past_exercise: false };
    let mut done = 0;
    for (range, piece) in pieces(&text) {
        writer.text += &text[done..range.start];
        done = range.end;
        let Piece::Fence(html) = piece else {
            if let Err(error) = writer.directive(&text, range.clone()) {
                let line = text[..range.start].matches('\n').count() + 1;
                faults.push(format!("{file}:{line}: {}: {error:#}", &text[range.clone()]));
                writer.text += &format!("<mark>{}</mark>", html::escape(&text[range]));
            }
            continue;
        };
        writer.text += &one_block(&html);
    }
    faults.extend(writer.open.iter().map(|_| format!("{file}: a fold or a question has no {{{{#end}}}}")));
    Expanded { text: writer.text + &text[done..], faults }
}

struct Writer<'a> {
    page: &'a Page,
    sources: &'a Sources,
    text: String,
    /// The blocks that have not ended, each with where its content starts in `text`.
    open: Vec<(Block, usize)>,
    is_past_exercise: bool,
}

impl Writer<'_> {
    fn directive(&mut self, source: &str, range: Range<usize>) -> Result<()> {
        let inside = source[range.clone()][3..].strip_suffix("}}").context("it is not closed on its line")?.trim();
        let (name, arguments) = inside.split_once(' ').unwrap_or((inside, ""));
        let is_blank = |line: &str| line.trim().is_empty();
        let alone = source[..range.start].rsplit('\n').take(2).all(is_blank)
            && source[range.end..].split('\n').take(2).all(is_blank);
        ensure!(alone || name == "figure", "it must have a line to itself, with blank lines around it");
        match name {
            "fold" => self.open.push((Block::Fold(arguments.into()), self.text.len())),
            "predict" => self.open.push((Block::Predict, self.text.len())),
            "end" => {
                let (block, start) = self.open.pop().context("no fold or question is open")?;
                let content = self.text.split_off(start);
                self.text += &block.around(&content)?;
            }
            _ => {
                let mut directive = Directive::parse(arguments, self.page.lesson.as_deref(), self.sources)?;
                let to_root = "../".repeat(self.page.path.components().count() - 1);
                self.text += &one_block(&draw::draw(name, &mut directive, &to_root)?);
                self.is_past_exercise |= name == "exercise";
                let solves_this = directive.solves.is_some() && directive.solves == self.page.lesson.as_deref();
                let is_on_request = self.is_past_exercise && !self.open.is_empty();
                ensure!(
                    is_on_request || !(solves_this && draw::SHOWING_CODE.contains(&name)),
                    "it shows the answer; put it in a fold below the exercise"
                );
                directive.finish()?;
            }
        }
        Ok(())
    }
}

/// HTML on one line, since Markdown would take a blank one for its end.
fn one_block(html: &str) -> String {
    html.replace('\n', "&#10;")
}

enum Piece {
    Directive,
    /// Highlighted.
    Fence(String),
}

/// What is to be replaced, in order. Inside any code, a directive is only text.
fn pieces(text: &str) -> Vec<(Range<usize>, Piece)> {
    let (mut pieces, mut code, mut fence) = (Vec::new(), Vec::new(), None);
    for (event, range) in parser(text).into_offset_iter() {
        match event {
            Event::Code(_) => code.push(range),
            Event::Start(Tag::CodeBlock(kind)) => {
                code.push(range);
                fence = match kind {
                    CodeBlockKind::Fenced(name) if &*name == "cuda" => Some((Language::Cuda, String::new())),
                    CodeBlockKind::Fenced(name) if &*name == "ptx" => Some((Language::Ptx, String::new())),
                    _ => None,
                };
            }
            Event::Text(more) => fence.iter_mut().for_each(|(_, body)| *body += &more),
            Event::End(TagEnd::CodeBlock) => pieces.extend(fence.take().map(|(language, body)| {
                let lines = html::highlight(&body, language).into_iter().map(|html| Line { html, ..Line::default() });
                (range, Piece::Fence(html::listing("", lines)))
            })),
            _ => {}
        }
    }
    let mut end = 0;
    for (start, _) in text.match_indices("{{#") {
        if start >= end && !code.iter().any(|range| range.contains(&start)) {
            end = start + directive_length(&text[start..]);
            pieces.push((start..end, Piece::Directive));
        }
    }
    pieces.sort_by_key(|(range, _)| range.start);
    pieces
}

/// Up to the first `}}` outside quotation marks, or else to the end of the line.
fn directive_length(text: &str) -> usize {
    let line = text.lines().next().unwrap_or(text);
    let mut ends = line.match_indices("}}").map(|(at, _)| at + 2);
    ends.find(|&end| line[..end].matches('"').count().is_multiple_of(2)).unwrap_or(line.len())
}
