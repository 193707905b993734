//! Lists a `.tar` or a `.tar.gz`, under the limits of a student's zip. It has no index, so its files are read at once.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::tree::{Content, Entry, LINK, STUDENT_ZIP, too_large, too_many};

/// Its entries, or words that go on from its name to say why not.
pub(super) fn list(packed: &[u8]) -> Result<Vec<Entry>, String> {
    let damaged = |error: io::Error| format!("is damaged, or is no tar file: {error}");
    // A browser may have unpacked it and kept its name, so the content decides.
    let mut bytes = Vec::new();
    let stream: Box<dyn Read> =
        if packed.starts_with(&[0x1f, 0x8b]) { Box::new(MultiGzDecoder::new(packed)) } else { Box::new(packed) };
    if stream.take(STUDENT_ZIP.bytes + 1).read_to_end(&mut bytes).map_err(damaged)? as u64 > STUDENT_ZIP.bytes {
        return Err(too_large(STUDENT_ZIP.bytes));
    }
    let (mut archive, mut entries) = (tar::Archive::new(&bytes[..]), Vec::new());
    for (count, file) in (1..).zip(archive.entries().map_err(damaged)?) {
        let (file, mut data) = (file.map_err(damaged)?, Vec::new());
        if count > STUDENT_ZIP.entries {
            return Err(too_many(STUDENT_ZIP.entries));
        }
        let name = String::from_utf8_lossy(&file.path_bytes()).into_owned();
        let content = match file.header().entry_type() {
            tar::EntryType::Regular => {
                { file }.read_to_end(&mut data).map_err(damaged)?;
                Content::Unpacked(data.into())
            }
            tar::EntryType::Directory => Content::Folder,
            tar::EntryType::XGlobalHeader => continue,
            _ => Content::Refused(LINK.into()),
        };
        entries.extend(Entry::archived(&name, content));
    }
    entries.sort_by(|a, b| a.shown.cmp(&b.shown));
    Ok(entries)
}
