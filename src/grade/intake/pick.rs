//! Chooses, among one student's files, the one that answers each lesson. Where that takes a guess, the teacher decides.

use std::collections::HashSet;
use std::io::Cursor;
use std::slice;

use super::tree::{self, Content, Entry, Reader, STUDENT_ZIP};
use super::{Wanted, tarball};
use crate::lesson::{self, Lesson, SECOND, Submission, normalised};

pub(super) const SOURCE_BYTES: u64 = 1 << 20;

/// The most zips of one student that are opened.
const MOST_ZIPS: usize = 20;

/// The most files that are compared to see whether they are copies of one, and that a message lists.
const MOST_LISTED: usize = 5;

/// Where `warplings reset` keeps old attempts, which come along when a whole workbook is handed in.
const BACKUPS: &str = "backups";

/// What a student handed in for one lesson.
#[derive(Debug)]
pub(crate) enum Answer {
    Source {
        file: String,
        submission: Submission,
    },
    /// There is nothing to grade, for this reason.
    Missing(String),
    /// There may be something, but the teacher has to look.
    Unclear(String),
}

/// An answer for each lesson, and what the teacher should know of it.
pub(super) fn answers(
    reader: &mut Reader,
    entries: Vec<Entry>,
    lessons: &[Lesson],
    wanted: Wanted<'_>,
) -> Result<Vec<(Answer, Vec<String>)>, lesson::Error> {
    let mut files = Files { class: reader, zips: Vec::new(), all: Vec::new() };
    entries.into_iter().for_each(|entry| files.add(entry));
    lessons.iter().map(|lesson| files.answer(lesson, wanted)).collect()
}

/// One student's files, each with the place in `zips` of the zip of theirs that it is in.
struct Files<'a> {
    class: &'a mut Reader,
    zips: Vec<Reader>,
    all: Vec<File>,
}

type File = (Option<usize>, Entry);

impl Files<'_> {
    fn add(&mut self, entry: Entry) {
        if !entry.is_archive() {
            return self.all.push((None, entry));
        }
        let bytes = match self.zips.len() {
            MOST_ZIPS => Err(format!("is past the limit of {MOST_ZIPS} zips from one student")),
            _ => self.class.read(&entry, STUDENT_ZIP.bytes),
        };
        let list = |bytes: Vec<u8>| match entry.is_tar() {
            true => tarball::list(&bytes).map(|inside| (Reader::default(), inside)),
            false => tree::list_zip(Box::new(Cursor::new(bytes)), &STUDENT_ZIP),
        };
        match bytes.and_then(list) {
            Ok((reader, inside)) => {
                for mut inner in inside {
                    if inner.is_archive() {
                        inner.content = Content::Refused("is a zip within a zip, which is not opened".into());
                    }
                    inner.path.splice(..0, entry.path.clone());
                    inner.shown = format!("{}/{}", entry.shown, inner.shown);
                    self.all.push((Some(self.zips.len()), inner));
                }
                self.zips.push(reader);
            }
            Err(why) => self.all.push((None, Entry { content: Content::Refused(why), ..entry })),
        }
    }

    fn answer(&mut self, graded: &Lesson, wanted: Wanted<'_>) -> Result<(Answer, Vec<String>), lesson::Error> {
        let lesson = graded.name();
        let fit = |entry: &Entry| fit(entry, lesson, wanted).filter(|_| !graded.provides(&entry.path.join("/")));
        let entries = || self.all.iter().map(|(_, entry)| entry);
        let refusal = |entry: &Entry| match &entry.content {
            Content::Refused(why) => Some(format!("{} {why}", entry.shown)),
            _ => None,
        };
        let mut flags: Vec<_> = entries().filter_map(refusal).take(MOST_LISTED).collect();
        let Some(best) = entries().filter_map(fit).min() else {
            if !flags.is_empty() {
                return Ok((Answer::Unclear(flags.join("; ")), Vec::new()));
            }
            let others = list(entries().filter(|entry| entry.is("")));
            let others = if others.is_empty() { others } else { format!(", only {others}") };
            return Ok((Answer::Missing(format!("no file {lesson}.cu was handed in{others}")), flags));
        };
        let fitting = |how| self.all.iter().filter(move |(_, entry)| fit(entry) == Some(how));
        if best == Fit::Named && fitting(Fit::Mentions).next().is_some() {
            flags.push(format!("not graded: {}", list(fitting(Fit::Mentions).map(|(_, entry)| entry))));
        }
        let paths = entries().map(|entry| &entry.path[..]).collect();
        let (seconds, mut candidates): (Vec<_>, Vec<_>) =
            fitting(best).cloned().partition(|(_, it)| is_second_exercise(it, &paths));
        for second in seconds.iter().take(MOST_LISTED) {
            if self.read(second).is_ok_and(|text| has_code(&text)) {
                flags.push(format!("not graded: {}", second.1.path.join("/")));
            }
        }
        let mut contents = Vec::new();
        for file in candidates.iter().take(MOST_LISTED) {
            contents.push(match self.read(file) {
                Ok(main) => Ok(self.gather(graded, &file.1, main)?),
                Err(why) => Err(why),
            });
        }
        // A file that another one leads to is a part of that one's answer.
        let is_part = |(_, entry): &File, of: &[Result<Submission, String>]| {
            let mut parts = of.iter().flatten().flat_map(|submission| submission.others.keys());
            parts.any(|path| path.rsplit('/').next().is_some_and(|name| is_named(entry, name)))
        };
        while let Some(at) =
            candidates.iter().take(contents.len()).position(|it| candidates.len() > 1 && is_part(it, &contents))
        {
            let _ = (candidates.remove(at), contents.remove(at));
        }
        let all_read = contents.len() == candidates.len();
        contents.dedup();
        let file = candidates[0].1.shown.clone();
        let answer = match contents.pop().filter(|_| contents.is_empty() && all_read) {
            Some(Ok(submission)) => Answer::Source { file, submission },
            Some(Err(why)) => Answer::Unclear(format!("{file} {why}")),
            None => {
                let names = list(candidates.iter().map(|(_, entry)| entry));
                Answer::Unclear(format!("{} files could be the answer: {names}; keep one", candidates.len()))
            }
        };
        Ok((answer, flags))
    }

    fn read(&mut self, (zip, entry): &File) -> Result<Vec<u8>, String> {
        zip.map_or(&mut *self.class, |zip| &mut self.zips[zip]).read(entry, SOURCE_BYTES)
    }

    /// A main source with the files that it leads to. It goes by its lesson's name, whatever the student called it.
    fn gather(&mut self, lesson: &Lesson, entry: &Entry, main: Vec<u8>) -> Result<Submission, lesson::Error> {
        let folder = entry.path[..entry.path.len() - 1].join("/");
        let mut read = |path: &str| {
            let whole = normalised(&format!("{folder}/{path}"))?;
            let (folder, name) = whole.rsplit_once('/').unwrap_or(("", &whole));
            let fits = |(_, it): &&File| is_named(it, name) && it.path[..it.path.len() - 1].join("/") == folder;
            let file = self.all.iter().filter(fits).min_by_key(|(_, it)| it.path.join("/").len()).cloned();
            self.read(&file.or_else(|| Some((None, entry.neighbour(path)?)))?).ok()
        };
        lesson.gather(&format!("{}.cu", lesson.name()), main, &mut read)
    }
}

/// Whether a file is a workbook's second exercise: `write/NAME.cu` beside `NAME.cu`. The first is what is graded.
pub(super) fn is_second_exercise(entry: &Entry, paths: &HashSet<&[String]>) -> bool {
    let [above @ .., folder, name] = &entry.path[..] else { return false };
    format!("{folder}/") == SECOND && paths.contains(&[above, slice::from_ref(name)].concat()[..])
}

/// Whether a source has more than the comment that a second exercise starts with.
fn has_code(source: &[u8]) -> bool {
    let text = String::from_utf8_lossy(source);
    text.trim_start_matches('\u{feff}').lines().map(str::trim).any(|line| !line.is_empty() && !line.starts_with("//"))
}

/// Whether a file has this name, with or without the mark of a copy.
fn is_named(entry: &Entry, name: &str) -> bool {
    let Some(own) = entry.path.last().filter(|_| entry.is("")) else { return false };
    own == name
        || own.rsplit_once('.').is_some_and(|(stem, ending)| format!("{}.{ending}", without_copy_mark(stem)) == name)
}

fn list<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    let mut names: Vec<_> = entries.map(|entry| entry.path.join("/")).take(MOST_LISTED + 1).collect();
    if let Some(more) = names.get_mut(MOST_LISTED) {
        *more = "…".into();
    }
    names.join(", ")
}

/// How well a file's name fits a lesson, from the best down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Named,
    /// `my_max.cu`, or `max/kernel.cu`.
    Mentions,
    /// One lesson is being graded, and the file is not named for another.
    CouldBe,
}

fn fit(entry: &Entry, lesson: &str, wanted: Wanted<'_>) -> Option<Fit> {
    let stem = source_stem(entry)?;
    let spaced = |text: &str| format!(" {} ", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "));
    if stem == lesson || (without_copy_mark(&stem) == lesson && !wanted.course.contains(&stem)) {
        Some(Fit::Named)
    } else if wanted.course.iter().any(|other| *other == stem || other == without_copy_mark(&stem)) {
        None
    } else if spaced(&entry.path.join("/")).contains(&spaced(lesson)) {
        Some(Fit::Mentions)
    } else {
        (wanted.lessons.len() == 1).then_some(Fit::CouldBe)
    }
}

/// The name of a CUDA source, in lower case and without its ending. Notepad adds `.txt` to that.
pub(super) fn source_stem(entry: &Entry) -> Option<String> {
    let (name, folders) = entry.path.split_last()?;
    let ending = [".cu", ".cu.txt"].into_iter().find(|ending| entry.is(ending))?;
    let kept = !tree::is_litter(name) && folders.last().is_none_or(|folder| folder != BACKUPS);
    Some(name.to_lowercase().strip_suffix(ending).filter(|_| kept)?.to_owned())
}

/// Drops the `-1` or `-UUID` that Canvas gives a resubmission, or the ` (1)` that a browser gives a second download.
fn without_copy_mark(stem: &str) -> &str {
    const UUID: usize = 36;
    let uuid = stem.len().checked_sub(UUID + 1).and_then(|at| stem.split_at_checked(at));
    let uuid =
        uuid.filter(|(_, mark)| mark.starts_with('-') && mark.chars().all(|c| c == '-' || c.is_ascii_hexdigit()));
    let counted = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).or_else(|| stem.rsplit_once('-'));
    uuid.or(counted.filter(|(_, count)| count.parse::<u32>().is_ok())).map_or(stem, |(name, _)| name.trim_end())
}
