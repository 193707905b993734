//! A directive's words and options. Whatever its handler does not ask for is an error, so a slip never passes silently.

use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use warplings::lesson::{Lesson, Verdict};

use crate::sources::{Sources, Staged};

pub struct Directive<'a> {
    pub sources: &'a Sources,
    lesson: Option<String>,
    words: Vec<String>,
    options: Vec<(String, String)>,
    /// The lesson of a correct stage that [`Self::stage`] has taken.
    pub solves: Option<&'a str>,
}

impl<'a> Directive<'a> {
    /// Reads what follows the directive's name. `lesson` is the one whose chapter it stands in.
    pub fn parse(arguments: &str, lesson: Option<&str>, sources: &'a Sources) -> Result<Self> {
        let mut directive = Self { sources, lesson: None, words: Vec::new(), options: Vec::new(), solves: None };
        for word in shlex::split(arguments).context("a quotation mark is not closed")? {
            match word.split_once('=') {
                Some((key, value)) => directive.options.push((key.into(), value.into())),
                None => directive.words.push(word),
            }
        }
        directive.lesson = directive.option("lesson").or(lesson.map(Into::into));
        Ok(directive)
    }

    pub fn lesson(&self) -> Result<&'a Lesson> {
        self.sources.lesson(self.lesson.as_deref().context("outside a chapter it needs `lesson=NAME`")?)
    }

    /// Takes the next word.
    pub fn word(&mut self, what: &str) -> Result<String> {
        ensure!(!self.words.is_empty(), "it needs {what}");
        Ok(self.words.remove(0))
    }

    /// Takes the next word, as a stage.
    pub fn stage(&mut self) -> Result<Staged<'a>> {
        let staged = self.sources.stage(self.lesson()?, &self.word("a stage")?)?;
        self.solves = self.solves.or((staged.stage.verdict == Verdict::Correct).then(|| staged.lesson.name()));
        Ok(staged)
    }

    /// Takes the remaining words as stages. None means all.
    pub fn stages(&mut self) -> Result<Vec<Staged<'a>>> {
        let lesson = self.lesson()?;
        let mut names = std::mem::take(&mut self.words);
        if names.is_empty() {
            names = lesson.stages().map(|stage| stage.name.clone()).collect();
        }
        names.iter().map(|name| self.sources.stage(lesson, name)).collect()
    }

    /// Takes an option's first remaining value.
    pub fn option(&mut self, key: &str) -> Option<String> {
        let index = self.options.iter().position(|(known, _)| known == key)?;
        Some(self.options.remove(index).1)
    }

    pub fn required(&mut self, key: &str) -> Result<String> {
        self.option(key).with_context(|| format!("it needs `{key}=`"))
    }

    pub fn number<T: FromStr>(&mut self, key: &str) -> Result<Option<T>> {
        self.option(key).map(|text| text.parse().ok().with_context(|| format!("`{key}` must be a number"))).transpose()
    }

    /// Takes an option whose value is a list with commas.
    pub fn list<T>(&mut self, key: &str, item: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
        let text = self.option(key).unwrap_or_default();
        let items = text.split_terminator(',').map(str::trim);
        items.map(|text| item(text).with_context(|| format!("`{text}` does not belong in `{key}`"))).collect()
    }

    /// Fails if anything was left unused.
    pub fn finish(self) -> Result<()> {
        match self.words.first().or(self.options.first().map(|(key, _)| key)) {
            Some(extra) => bail!("it has no use for `{extra}`"),
            None => Ok(()),
        }
    }
}
