//! Checks that every link, anchor and image leads somewhere, and that no page loads anything from another site.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::Expanded;
use crate::contents::Page;

/// What a page offers and what it points at.
#[derive(Default)]
struct Survey {
    anchors: BTreeSet<String>,
    /// Each with whether the browser loads it unasked.
    targets: Vec<(String, bool)>,
}

pub fn broken_links(pages: &[Page], expanded: &[Expanded], folder: &Path) -> Vec<String> {
    let surveys: BTreeMap<_, _> =
        pages.iter().zip(expanded).map(|(it, done)| (&*it.path, survey(&done.text))).collect();
    let mut faults = Vec::new();
    for (page, survey) in &surveys {
        for (target, loaded) in &survey.targets {
            if let Err(error) = check(page, target, *loaded, &surveys, folder) {
                faults.push(format!("{}: the link to `{target}` is broken: {error}", page.display()));
            }
        }
    }
    faults
}

fn check(page: &Path, target: &str, loaded: bool, surveys: &BTreeMap<&Path, Survey>, folder: &Path) -> Result<()> {
    if target.starts_with("data:") {
        return Ok(());
    }
    if target.starts_with("//") || target.contains("://") || target.starts_with("mailto:") {
        ensure!(!loaded, "the site must work offline, so keep a copy in the book");
        return Ok(());
    }
    let (path, anchor) = target.split_once('#').unwrap_or((target, ""));
    let path = if path.is_empty() { page.into() } else { resolve(page, path).context("it leads out of the site")? };
    // `draw` makes these links to the course's kernels and workbook, which the site's build adds.
    if path.starts_with("kernels") && target.ends_with(".cu.txt") || path == Path::new("editor/workbook.zip") {
        return Ok(());
    }
    let as_page =
        if path.extension().is_some_and(|it| it == "html") { path.with_extension("md") } else { path.clone() };
    match surveys.get(&*as_page) {
        Some(survey) => ensure!(anchor.is_empty() || survey.anchors.contains(anchor), "that page has no such heading"),
        None => ensure!(folder.join(&path).is_file() && !target.ends_with(".md"), "there is no such page or file"),
    }
    Ok(())
}

fn resolve(page: &Path, link: &str) -> Option<PathBuf> {
    let mut path = page.parent()?.to_owned();
    for part in Path::new(link).components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::CurDir => {}
            Component::ParentDir if path.pop() => {}
            _ => return None,
        }
    }
    Some(path)
}

fn survey(text: &str) -> Survey {
    let (mut survey, mut heading) = (Survey::default(), None);
    for event in super::parser(text) {
        match event {
            Event::Start(Tag::Heading { id: Some(id), .. }) => drop(survey.anchors.insert(id.to_string())),
            Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
            Event::Text(more) | Event::Code(more) => heading.iter_mut().for_each(|words| *words += &more),
            Event::End(TagEnd::Heading(_)) => survey.add_heading(heading.take()),
            Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => {}
            Event::Start(Tag::Link { dest_url, .. }) => survey.targets.push((dest_url.to_string(), false)),
            Event::Start(Tag::Image { dest_url, .. }) => survey.targets.push((dest_url.to_string(), true)),
            Event::Html(html) | Event::InlineHtml(html) => {
                survey.anchors.extend(attribute(&html, "id"));
                survey.targets.extend(attribute(&html, "href").into_iter().map(|target| (target, false)));
                survey.targets.extend(attribute(&html, "src").into_iter().map(|target| (target, true)));
            }
            _ => {}
        }
    }
    survey
}

impl Survey {
    /// Names a heading as mdBook does. The browser tests follow every link, and would notice a difference.
    fn add_heading(&mut self, words: Option<String>) {
        let Some(words) = words else { return };
        let words = words.trim().to_lowercase().replace(char::is_whitespace, "-");
        let name = words.replace(|c: char| !c.is_alphanumeric() && c != '_' && c != '-', "");
        let mut names = [name.clone()].into_iter().chain((1..).map(|count| format!("{name}-{count}")));
        let free = names.find(|name| !self.anchors.contains(name));
        self.anchors.extend(free);
    }
}

/// The values of an attribute.
fn attribute(html: &str, name: &str) -> Vec<String> {
    html.split(&format!(" {name}=\"")).skip(1).filter_map(|rest| rest.split('"').next().map(Into::into)).collect()
}
