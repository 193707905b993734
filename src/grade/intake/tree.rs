//! Lists the files of a folder or a zip, and reads those that are asked for, under limits.
//!
//! Nothing is ever unpacked to the disk and no link is followed, so a name cannot reach another file.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use zip::ZipArchive;

/// The most that a zip may be.
pub(super) struct ZipLimits {
    pub bytes: u64,
    pub entries: u64,
}

pub(super) const CLASS_ZIP: ZipLimits = ZipLimits { bytes: 4 << 30, entries: 50_000 };
pub(super) const STUDENT_ZIP: ZipLimits = ZipLimits { bytes: 64 << 20, entries: STUDENT_ENTRIES as u64 };

/// The most files and folders in one student's folder or zip.
const STUDENT_ENTRIES: usize = 10_000;

pub(super) trait Stream: Read + Seek {}
impl<T: Read + Seek> Stream for T {}

#[derive(Clone)]
pub(super) struct Entry {
    /// Its names, from the top down.
    pub path: Vec<String>,
    /// What messages and commands call it.
    pub shown: String,
    pub content: Content,
}

#[derive(Clone)]
pub(super) enum Content {
    Folder,
    OnDisk(PathBuf),
    /// The one file that the teacher named, whose headers are on the disk around it.
    Named(PathBuf),
    InZip(usize),
    Unpacked(Rc<[u8]>),
    /// It will not be read, and this goes on from its name to say why.
    Refused(String),
}

impl Entry {
    /// Whether it is a file that can be read, with this ending in any letter case.
    pub fn is(&self, ending: &str) -> bool {
        matches!(self.content, Content::OnDisk(_) | Content::Named(_) | Content::InZip(_) | Content::Unpacked(_))
            && self.path.last().is_some_and(|name| name.to_lowercase().ends_with(ending))
    }

    /// A plain file at a path from this one's folder, if this is the one that the teacher named.
    pub fn neighbour(&self, path: &str) -> Option<Self> {
        let Content::Named(own) = &self.content else { return None };
        let file =
            Some(own.with_file_name(path)).filter(|file| file.symlink_metadata().is_ok_and(|it| it.is_file()))?;
        Some(Self { content: Content::OnDisk(file), ..self.clone() })
    }

    pub fn is_tar(&self) -> bool {
        [".tar", ".tar.gz", ".tgz"].iter().any(|ending| self.is(ending))
    }

    pub fn is_archive(&self) -> bool {
        self.is(".zip") || self.is_tar()
    }

    /// An entry of an archive, unless it is litter. One whose name leaves its folder is not read.
    pub fn archived(name: &str, content: Content) -> Option<Self> {
        let shown = name.replace('\\', "/");
        let names: Vec<_> = shown.split('/').filter(|name| !["", "."].contains(name)).map(String::from).collect();
        let outside = if shown.starts_with('/') { Some(0) } else { names.iter().position(|name| name == "..") };
        let content = match outside {
            Some(_) => Content::Refused("leaves its folder, so it was not read".into()),
            None if shown.ends_with('/') => Content::Folder,
            None => content,
        };
        let path = names[..outside.unwrap_or(names.len())].to_vec();
        let kept = !path.iter().any(|name| is_litter(name)) && (outside.is_some() || !path.is_empty());
        kept.then_some(Self { path, shown, content })
    }
}

/// Reads the entries of one folder or zip.
#[derive(Default)]
pub(super) struct Reader(Option<ZipArchive<Box<dyn Stream>>>);

impl Reader {
    /// A file's bytes, or words that go on from its name to say why not. A zip's own word on a size is not trusted.
    pub fn read(&mut self, entry: &Entry, limit: u64) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let mut take = |file: &mut dyn Read| file.take(limit + 1).read_to_end(&mut bytes);
        let count = match (&entry.content, &mut self.0) {
            (Content::OnDisk(path) | Content::Named(path), _) => File::open(path).and_then(|mut file| take(&mut file)),
            (Content::Unpacked(bytes), _) => take(&mut &bytes[..]),
            (Content::InZip(index), Some(zip)) => {
                zip.by_index(*index).map_err(io::Error::other).and_then(|mut file| take(&mut file))
            }
            _ => Err(io::Error::other("it is not a file")),
        };
        match count.map_err(|error| format!("cannot be read: {error}"))? as u64 {
            count if count > limit => Err(too_large(limit)),
            _ => Ok(bytes),
        }
    }
}

pub(super) fn too_large(limit: u64) -> String {
    format!("is larger than the limit of {} MiB", limit >> 20)
}

/// What file managers, editors and git leave beside people's files.
pub(super) fn is_litter(name: &str) -> bool {
    name.starts_with('.') || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name)
}

pub(super) fn list_folder(root: &Path) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for top in children(root, &[])? {
        let mut found = vec![top];
        let mut next = 0;
        while next < found.len() && found.len() <= STUDENT_ENTRIES {
            if let Content::OnDisk(folder) = &found[next].content
                && folder.is_dir()
            {
                let inside = children(folder, &found[next].path);
                found[next].content = match &inside {
                    Ok(_) => Content::Folder,
                    Err(error) => Content::Refused(format!("cannot be read: {error}")),
                };
                found.extend(inside.unwrap_or_default());
            }
            next += 1;
        }
        if found.len() > STUDENT_ENTRIES {
            found.truncate(1);
            found[0].content = Content::Refused(too_many(STUDENT_ENTRIES as u64));
        }
        entries.append(&mut found);
    }
    Ok(entries)
}

pub(super) fn too_many(limit: u64) -> String {
    format!("holds more than the limit of {limit} entries")
}

fn children(folder: &Path, above: &[String]) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for child in fs::read_dir(folder)? {
        let child = child?;
        let (name, kind) = (child.file_name().to_string_lossy().into_owned(), child.file_type()?);
        if !is_litter(&name) {
            let plain = kind.is_file() || kind.is_dir();
            let content = if plain { Content::OnDisk(child.path()) } else { Content::Refused(LINK.into()) };
            let shown = child.path().display().to_string();
            entries.push(Entry { path: [above, &[name]].concat(), shown, content });
        }
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

pub(super) const LINK: &str = "is a link or a device, and only plain files are read";

/// A zip's entries, or words that go on from its name to say why not.
pub(super) fn list_zip(mut stream: Box<dyn Stream>, limits: &ZipLimits) -> Result<(Reader, Vec<Entry>), String> {
    let damaged = |error: &dyn std::error::Error| format!("is damaged, or is no zip: {error}");
    if stream.seek(SeekFrom::End(0)).map_err(|error| damaged(&error))? > limits.bytes {
        return Err(too_large(limits.bytes));
    }
    if claimed_entries(&mut stream).is_some_and(|count| count > limits.entries) {
        return Err(too_many(limits.entries));
    }
    let mut zip = ZipArchive::new(stream).map_err(|error| damaged(&error))?;
    if zip.len() as u64 > limits.entries {
        return Err(too_many(limits.entries));
    }
    let mut entries = Vec::new();
    for index in 0..zip.len() {
        let file = zip.by_index_raw(index).map_err(|error| damaged(&error))?;
        // Many programs write UTF-8 and do not say so.
        let name = str::from_utf8(file.name_raw()).unwrap_or(file.name());
        let content = if file.is_symlink() { Content::Refused(LINK.into()) } else { Content::InZip(index) };
        entries.extend(Entry::archived(name, content));
    }
    entries.sort_by(|a, b| a.shown.cmp(&b.shown));
    Ok((Reader(Some(zip)), entries))
}

/// The count in a zip's last record, which is there to be read before a list of millions is.
fn claimed_entries(stream: &mut dyn Stream) -> Option<u64> {
    let start = stream.seek(SeekFrom::End(0)).ok()?.saturating_sub(66 << 10);
    let mut tail = Vec::new();
    stream.seek(SeekFrom::Start(start)).and_then(|_| stream.read_to_end(&mut tail)).ok()?;
    let field = |signature: &[u8], offset| tail.get(tail.windows(4).rposition(|bytes| bytes == signature)? + offset..);
    match u16::from_le_bytes(*field(b"PK\x05\x06", 10)?.first_chunk()?) {
        u16::MAX => Some(u64::from_le_bytes(*field(b"PK\x06\x06", 32)?.first_chunk()?)),
        count => Some(count.into()),
    }
}
