//! The zip for Gradescope: two scripts, the lessons, and this very program.
//!
//! Gradescope's C library may be older than the one that the program was built on. So the libraries that it is running
//! with come along, and the scripts start it through their loader.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::grade::Error;
use crate::lesson::{Course, Lesson, write_atomically};

const SCRIPTS: [(&str, &str); 3] = [
    ("setup.sh", include_str!("setup.sh")),
    ("run_autograder", include_str!("run_autograder")),
    ("warplings", include_str!("warplings")),
];

/// A file of the zip: its name, its permissions and its bytes.
type Member = (String, u32, Vec<u8>);

/// Without an input seed, each submission gets a new one.
pub(crate) fn write(
    course: &Course,
    lessons: &[Lesson],
    input_seed: Option<u64>,
    unconfined: bool,
    path: &Path,
) -> Result<(), Error> {
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return Err(Error::WrongPlatform);
    }
    let mut members: Vec<Member> = SCRIPTS.map(|(name, text)| (name.into(), 0o755, text.into())).into();
    members.push((
        "flags".into(),
        0o644,
        format!("{}{}\n", super::flags(lessons, input_seed), if unconfined { " --unconfined" } else { "" }).into(),
    ));
    let data: BTreeSet<_> = lessons.iter().flat_map(|lesson| lesson.supporting_files(true)).collect();
    for file in course_files(lessons)?.iter().filter(|file| !data.contains(file.as_str())) {
        members.extend(course.file(file)?.map(|text| (format!("course/{file}"), 0o644, text.into())));
    }
    for file in data {
        members.push((format!("course/{file}"), 0o644, course.required_bytes(file)?));
    }
    for (name, file) in program_files()? {
        members.push((format!("program/{name}"), 0o755, fs::read(&file).map_err(Error::unreadable(&file))?));
    }
    pack(members).and_then(|zip| write_atomically(path, zip)).map_err(Error::unwritable(path))
}

/// What grading these lessons may read.
fn course_files(lessons: &[Lesson]) -> Result<BTreeSet<String>, Error> {
    let mut files = BTreeSet::from(["lessons/course.toml".to_owned()]);
    for lesson in lessons {
        let name = lesson.name();
        files.extend([format!("lessons/{name}/lesson.toml"), format!("snapshots/{name}.snap")]);
        files.extend(["cu", "ptx"].map(|ending| format!("kernels/{name}/reference.{ending}")));
        for stage in lesson.stages() {
            files.extend(lesson.stage_paths(stage)?);
        }
    }
    Ok(files)
}

/// The program, and each library that it has mapped, by the name under which the loader asks for it.
fn program_files() -> Result<BTreeSet<(String, PathBuf)>, Error> {
    let (maps, program) = (Path::new("/proc/self/maps"), Path::new("/proc/self/exe"));
    let maps = fs::read_to_string(maps).map_err(Error::unreadable(maps))?;
    let mapped: BTreeSet<_> = maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..]))).collect();
    let mut files = BTreeSet::from([("warplings".into(), program.into())]);
    for library in mapped.into_iter().filter(|file| file.to_string_lossy().contains(".so")) {
        // That name may be a link to the file: `libc.so.6` to `libc-2.31.so`.
        let beside = library.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
        let names = beside.filter(|file| file.path().canonicalize().is_ok_and(|real| real == library));
        let names = names.map(|file| file.file_name().to_string_lossy().into_owned());
        files.extend(
            names.filter(|name| name.contains(".so.")).min_by_key(String::len).map(|name| (name, library.into())),
        );
    }
    Ok(files)
}

fn pack(members: Vec<Member>) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, permissions, bytes) in members {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        zip.start_file(name, options.unix_permissions(permissions))?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
