//! Which pages the book has: those in `SUMMARY.md`, and one for each lesson of the course.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mdbook_preprocessor::book::{Book, BookItem, Chapter, SectionNumber};
use walkdir::WalkDir;
use warplings::report::html::{escape, prose};

use crate::sources::Sources;

/// The page after which the lessons come.
const COURSE_PAGE: &str = "course.md";

/// A page before its directives are expanded.
pub struct Page {
    /// Within the book.
    pub path: PathBuf,
    /// The file that it was written in.
    pub file: PathBuf,
    /// What goes above the file's text.
    pub heading: String,
    pub text: String,
    /// The lesson whose chapter it is.
    pub lesson: Option<String>,
}

/// A fault for each Markdown file that `SUMMARY.md` leaves out, since nobody could reach it.
pub fn unlisted(book: &Book, folder: &Path) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let file = entry?.into_path();
        let path = file.strip_prefix(folder)?;
        let listed = path == "SUMMARY.md" || book.chapters().any(|chapter| chapter.path.as_deref() == Some(path));
        if !listed && path.extension().is_some_and(|extension| extension == "md") {
            faults.push(format!("{} is not in SUMMARY.md; list it there", path.display()));
        }
    }
    Ok(faults)
}

/// Puts the lessons in the table of contents, and gives every page.
pub fn complete(book: &mut Book, sources: &Sources, folder: &Path, faults: &mut Vec<String>) -> Result<Vec<Page>> {
    let written = |chapter: &Chapter| {
        let path = chapter.path.clone()?;
        Some(Page {
            file: folder.join(&path),
            path,
            heading: String::new(),
            text: chapter.content.clone(),
            lesson: None,
        })
    };
    let mut pages: Vec<_> = book.chapters().filter_map(written).collect();
    let is_course = |item: &BookItem| matches!(item, BookItem::Chapter(it) if it.path == Some(COURSE_PAGE.into()));
    let after = book.items.iter().position(is_course).context("SUMMARY.md must list course.md, at its top level")?;

    for (number, lesson) in (1..).zip(&sources.lessons) {
        let (name, manifest) = (lesson.name(), lesson.manifest());
        let file = format!("lessons/{name}/chapter.md");
        let mut text = sources.course.file(&file)?.unwrap_or_else(|| {
            // A handout has no chapters, since they give the solutions.
            faults.extend((!sources.course.is_handout()).then(|| format!("{file} is missing; write it")));
            String::new()
        });
        if !text.contains("{{#exercise") {
            text += "\n\n## Exercise\n\n{{#exercise}}\n";
        }
        let heading = format!(
            "<p class=\"kicker\">Lesson {number}: <code>{name}</code></p>\n\n# {}\n\n<p class=\"lead\">{}</p>\n\n",
            escape(&manifest.title),
            prose(&manifest.summary).replace('\n', " "),
        );
        let path = PathBuf::from(format!("lessons/{name}.md"));
        let mut chapter = Chapter::new(&format!("{number}. {name}: {}", manifest.title), String::new(), &path, vec![]);
        chapter.number = Some(SectionNumber::new([number]));
        book.items.insert(after + number as usize, BookItem::Chapter(chapter));
        pages.push(Page { path, file: sources.root.join(file), heading, text, lesson: Some(name.into()) });
    }
    Ok(pages)
}
