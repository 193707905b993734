//! Turns what a teacher has (a file, a folder, or a platform's zip) into students, each with an answer for each lesson.

mod owner;
mod pick;
mod tarball;
mod tree;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

pub(super) use pick::Answer;

use super::grades::Identity;
use super::{Error, Shard};
use crate::lesson::Lesson;
use crate::toolchain::digest;
use owner::Owner;
use tree::{Content, Entry, Reader};

/// The most source text of a whole class, which is held in memory.
const CLASS_BYTES: usize = 512 << 20;

/// Which lessons are being graded, and which others a file may be named for.
#[derive(Clone, Copy)]
struct Wanted<'a> {
    lessons: &'a [String],
    course: &'a [String],
}

pub(crate) struct Class {
    pub(super) students: Vec<Work>,
    pub(super) notices: Vec<String>,
    /// A hash of every name and source, which a shard keeps from the whole.
    pub(super) digest: String,
    pub(super) shard: Option<Shard>,
}

/// What one student handed in.
pub(super) struct Work {
    pub who: Identity,
    pub late: bool,
    /// For each lesson, the answer and what the teacher should know of it.
    pub answers: Vec<(Answer, Vec<String>)>,
}

impl Class {
    /// Reads the work on the `graded` lessons, which are among those of `course`. With `student`, all of it is that one student's.
    pub fn read(path: &Path, graded: &[Lesson], course: &[String], student: Option<&str>) -> Result<Self, Error> {
        let lessons: &Vec<_> = &graded.iter().map(|lesson| lesson.name().to_owned()).collect();
        let wanted = Wanted { lessons, course };
        let (mut reader, entries) = list(path, wanted)?;
        let whole = path.canonicalize().unwrap_or_else(|_| path.into());
        let own_name = whole.file_stem().unwrap_or_default().to_string_lossy();
        let student = student.or(is_one_students(&entries, wanted).then_some(&own_name));

        let mut owned: BTreeMap<_, (bool, Vec<Entry>)> = BTreeMap::new();
        let mut notices = Vec::new();
        if let Some(name) = student {
            owned.insert(Owner::named(name, "").who.order(), (false, entries));
        } else {
            for mut entry in entries {
                match (owner_of(&entry, wanted), &entry.content) {
                    (Some(owner), _) => {
                        entry.path.splice(..1, Some(owner.own_name).filter(|name| !name.is_empty()));
                        let (late, theirs) = owned.entry(owner.who.order()).or_default();
                        *late |= owner.late;
                        theirs.push(entry);
                    }
                    (None, Content::Refused(why)) => notices.push(format!("{} {why}", entry.shown)),
                    (None, _) => notices.push(format!("{} is no .cu file, zip or folder: skipped", entry.shown)),
                }
            }
        }
        if owned.is_empty() {
            let seen = notices.first().map(|notice| format!(" ({notice})")).unwrap_or_default();
            let why = format!("holds no submissions{seen}; it should have a .cu file, a zip or a folder a student");
            return Err(Error::refused(path, why));
        }

        let (mut students, mut bytes) = (Vec::new(), 0);
        for ((_, who), (late, entries)) in owned {
            let work = Work { who, late, answers: pick::answers(&mut reader, entries, graded, wanted)? };
            bytes += work.sources().map(<[u8]>::len).sum::<usize>();
            if bytes > CLASS_BYTES {
                let why = format!("holds more than the limit of {} MiB of sources; split it", CLASS_BYTES >> 20);
                return Err(Error::refused(path, why));
            }
            students.push(work);
        }
        let each = |work: &Work| digest([work.who.label().as_bytes()].into_iter().chain(work.sources()));
        let each: Vec<_> = students.iter().map(each).collect();
        let digest = digest(lessons.iter().chain(&each).map(String::as_bytes));
        Ok(Self { students, notices, digest, shard: None })
    }

    /// Keeps one shard's students.
    pub fn narrow(&mut self, shard: Shard) {
        let mut places = 0..;
        self.students.retain(|_| places.next().is_some_and(|place| shard.holds(place)));
        self.shard = Some(shard);
    }
}

impl Work {
    fn sources(&self) -> impl Iterator<Item = &[u8]> {
        self.answers.iter().flat_map(|(answer, _)| match answer {
            Answer::Source { submission, .. } => submission.parts().collect(),
            _ => vec![&[][..]],
        })
    }
}

fn list(path: &Path, wanted: Wanted<'_>) -> Result<(Reader, Vec<Entry>), Error> {
    if fs::metadata(path).map_err(Error::unreadable(path))?.is_dir() {
        return Ok((Reader::default(), tree::list_folder(path).map_err(Error::unreadable(path))?));
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut file = Entry { path: vec![name], shown: path.display().to_string(), content: Content::Named(path.into()) };
    if file.is_tar() {
        let bytes = Reader::default().read(&file, tree::STUDENT_ZIP.bytes);
        let entries = bytes.and_then(|bytes| tarball::list(&bytes));
        let refused = |why| Error::refused(path, format!("{why}; unpack it, and give the folder"));
        return Ok((Reader::default(), unwrapped(entries.map_err(refused)?, wanted)));
    }
    if [".gz", ".7z", ".rar"].iter().any(|ending| file.is(ending)) {
        return Err(Error::refused(path, "is an archive, but no zip or tar; unpack it, and give the folder"));
    }
    if !file.is(".zip") {
        // A file that the teacher names is the answer, whatever it is called.
        if let ([lesson], None) = (wanted.lessons, Owner::on_platform(&file.path[0])) {
            file.path = vec![format!("{lesson}.cu")];
        }
        return Ok((Reader::default(), vec![file]));
    }
    let zip = Box::new(BufReader::new(File::open(path).map_err(Error::unreadable(path))?));
    let (reader, entries) = tree::list_zip(zip, &tree::CLASS_ZIP)
        .map_err(|why| Error::refused(path, format!("{why}; download it again, or unpack it and give the folder")))?;
    Ok((reader, unwrapped(entries, wanted)))
}

fn unwrapped(mut entries: Vec<Entry>, wanted: Wanted<'_>) -> Vec<Entry> {
    if is_wrapped(&entries, wanted) {
        entries.retain(|entry| entry.path.len() != 1 || !matches!(entry.content, Content::Folder));
        entries.iter_mut().for_each(|entry| entry.path = entry.path.iter().skip(1).cloned().collect());
    }
    entries
}

/// Whether a zip was made of the class's folder, and not of what is in it.
fn is_wrapped(entries: &[Entry], wanted: Wanted<'_>) -> bool {
    let names = |depth: usize| entries.iter().filter_map(move |entry| entry.path.get(depth));
    let several = |depth| names(depth).any(|name| Some(name) != names(depth).next());
    let on_platform = |depth| names(depth).any(|name| Owner::on_platform(name).is_some());
    let answers = |entry: &Entry| pick::source_stem(entry).is_some_and(|stem| wanted.lessons.contains(&stem));
    let holds_an_answer = entries.iter().any(|entry| entry.path.len() == 2 && answers(entry));
    !several(0) && !on_platform(0) && (on_platform(1) || (several(1) && !holds_an_answer))
}

/// Whether the sources are named for lessons and lie at the top, as in a workbook.
fn is_one_students(entries: &[Entry], wanted: Wanted<'_>) -> bool {
    let paths = entries.iter().map(|entry| &entry.path[..]).collect();
    let firsts = || entries.iter().filter(|entry| !pick::is_second_exercise(entry, &paths));
    let sources = || firsts().filter_map(|entry| Some((entry.path.len(), pick::source_stem(entry)?)));
    sources().any(|(_, stem)| wanted.lessons.contains(&stem))
        && sources().all(|(depth, stem)| depth == 1 && wanted.course.contains(&stem))
        && !entries.iter().any(Entry::is_archive)
}

/// Whose an entry of a class is, by the name at the top of its path.
fn owner_of(entry: &Entry, wanted: Wanted<'_>) -> Option<Owner> {
    let top = entry.path.first()?;
    if let Some(owner) = Owner::on_platform(top) {
        return Some(owner);
    }
    if entry.path.len() > 1 || !entry.is("") {
        return Some(Owner::named(top, ""));
    }
    let (stem, ending) = top.rsplit_once('.').filter(|_| entry.is(".cu") || entry.is_archive())?;
    let (stem, ending) = stem.strip_suffix(".tar").map_or((stem, ending), |stem| (stem, "tar.gz"));
    // `ada_max.cu` and `ada_reduce.cu` are one student's.
    let split = |lesson: &String| {
        let (name, rest) = stem.split_at_checked(stem.len().checked_sub(lesson.len())?)?;
        let name = name.strip_suffix(['_', '-', '.', ' ']).filter(|_| rest.eq_ignore_ascii_case(lesson))?;
        Some(Owner::named(name, &format!("{lesson}.{ending}")))
    };
    let whole = || Owner::named(stem, &format!("submission.{ending}"));
    Some(wanted.lessons.iter().find_map(split).unwrap_or_else(whole))
}
