//! Chooses, among one student's files, the one that answers each lesson. Where that takes a guess, the teacher decides.

use std::io::Cursor;

use super::Wanted;
use super::tree::{self, Content, Entry, Reader, STUDENT_ZIP};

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
        bytes: Vec<u8>,
    },
    /// There is nothing to grade, for this reason.
    Missing(String),
    /// There may be something, but the teacher has to look.
    Unclear(String),
}

/// An answer for each lesson, and what the teacher should know of it.
pub(super) fn answers(reader: &mut Reader, entries: Vec<Entry>, wanted: Wanted<'_>) -> Vec<(Answer, Vec<String>)> {
    let mut files = Files { class: reader, zips: Vec::new(), all: Vec::new() };
    entries.into_iter().for_each(|entry| files.add(entry));
    wanted.lessons.iter().map(|lesson| files.answer(lesson, wanted)).collect()
}

/// One student's files, each with the place in `zips` of the zip of theirs that it is in.
struct Files<'a> {
    class: &'a mut Reader,
    zips: Vec<Reader>,
    all: Vec<(Option<usize>, Entry)>,
}

impl Files<'_> {
    fn add(&mut self, entry: Entry) {
        if !entry.is(".zip") {
            return self.all.push((None, entry));
        }
        let bytes = match self.zips.len() {
            MOST_ZIPS => Err(format!("is past the limit of {MOST_ZIPS} zips from one student")),
            _ => self.class.read(&entry, STUDENT_ZIP.bytes),
        };
        match bytes.and_then(|bytes| tree::list_zip(Box::new(Cursor::new(bytes)), &STUDENT_ZIP)) {
            Ok((reader, inside)) => {
                for mut inner in inside {
                    if inner.is(".zip") {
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

    fn answer(&mut self, lesson: &str, wanted: Wanted<'_>) -> (Answer, Vec<String>) {
        let entries = || self.all.iter().map(|(_, entry)| entry);
        let refusal = |entry: &Entry| match &entry.content {
            Content::Refused(why) => Some(format!("{} {why}", entry.shown)),
            _ => None,
        };
        let mut flags: Vec<_> = entries().filter_map(refusal).take(MOST_LISTED).collect();
        let Some(best) = entries().filter_map(|entry| fit(entry, lesson, wanted)).min() else {
            if !flags.is_empty() {
                return (Answer::Unclear(flags.join("; ")), Vec::new());
            }
            let others = list(entries().filter(|entry| entry.is("")));
            let others = if others.is_empty() { others } else { format!(", only {others}") };
            return (Answer::Missing(format!("no file {lesson}.cu was handed in{others}")), flags);
        };
        let fitting = |how| self.all.iter().filter(move |(_, entry)| fit(entry, lesson, wanted) == Some(how));
        if best == Fit::Named && fitting(Fit::Mentions).next().is_some() {
            flags.push(format!("not graded: {}", list(fitting(Fit::Mentions).map(|(_, entry)| entry))));
        }
        let candidates: Vec<_> = fitting(best).collect();
        let read = |(zip, entry): &&(Option<usize>, Entry)| {
            zip.map_or(&mut *self.class, |zip| &mut self.zips[zip]).read(entry, SOURCE_BYTES)
        };
        let mut contents: Vec<_> = candidates.iter().take(MOST_LISTED).map(read).collect();
        contents.dedup();
        let file = candidates[0].1.shown.clone();
        let answer = match contents.pop().filter(|_| contents.is_empty() && candidates.len() <= MOST_LISTED) {
            Some(Ok(bytes)) => Answer::Source { file, bytes },
            Some(Err(why)) => Answer::Unclear(format!("{file} {why}")),
            None => {
                let names = list(candidates.iter().map(|(_, entry)| entry));
                Answer::Unclear(format!("{} files could be the answer: {names}; keep one", candidates.len()))
            }
        };
        (answer, flags)
    }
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
