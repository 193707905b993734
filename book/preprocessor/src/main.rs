//! The book's mdBook preprocessor. It adds a chapter for each lesson, replaces every directive with what the real files,
//! the runner or the GPU record say, and fails the build if anything on a page leads nowhere.

mod contents;
mod directive;
mod draw;
mod markdown;
mod sources;
#[cfg(test)]
mod tests;

use std::io;

use anyhow::{Result, ensure};
use mdbook_preprocessor::PreprocessorContext;
use mdbook_preprocessor::book::Book;
use rayon::prelude::*;

use sources::Sources;

fn main() -> Result<()> {
    // mdBook first asks `supports RENDERER`, and success means yes.
    if std::env::args().nth(1).as_deref() == Some("supports") {
        return Ok(());
    }
    let (context, mut book) = mdbook_preprocessor::parse_input(io::stdin())?;
    let faults = fill(&context, &mut book)?;
    for fault in &faults {
        eprintln!("error: {fault}");
    }
    let draft = context.config.get("preprocessor.warplings.draft")?.unwrap_or(false);
    ensure!(faults.is_empty() || draft, "the book has faults: fix the {} above", faults.len());
    Ok(serde_json::to_writer(io::stdout().lock(), &book)?)
}

/// Completes the book, and lists everything that is wrong with it.
fn fill(context: &PreprocessorContext, book: &mut Book) -> Result<Vec<String>> {
    let sources = Sources::open(&context.root, context.config.get("output.html.git-repository-url")?)?;
    let folder = context.root.join(&context.config.book.src);
    let mut faults = contents::unlisted(book, &folder)?;
    let pages = contents::complete(book, &sources, &folder, &mut faults)?;

    let mut expanded: Vec<_> = pages.par_iter().map(|page| markdown::expand(page, &sources)).collect();
    faults.extend(expanded.iter_mut().flat_map(|page| std::mem::take(&mut page.faults)));
    faults.extend(markdown::broken_links(&pages, &expanded, &folder));
    book.for_each_chapter_mut(|chapter| {
        if let Some(index) = pages.iter().position(|page| Some(&page.path) == chapter.path.as_ref()) {
            chapter.content = std::mem::take(&mut expanded[index].text);
        }
    });
    Ok(faults)
}
