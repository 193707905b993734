//! Writes the sources of a new course, or of one more lesson. It replaces nothing but the course's list of lessons.

use std::path::Path;

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use toml::Spanned;

use super::{Error, Texts, write};
use crate::lesson::{Course, Form, INDEX, Lesson, lesson_names, manifest_path};

/// The name that the example has in a new course.
pub(crate) const EXAMPLE: &str = "climb";

const MANIFEST: &str = include_str!("template/lesson.toml");

const KERNELS: [(&str, &str); 4] = [
    ("buggy.cu", include_str!("template/buggy.cu")),
    ("tempting.cu", include_str!("template/tempting.cu")),
    ("fixed.cu", include_str!("template/fixed.cu")),
    ("reference.cu", include_str!("template/reference.cu")),
];

/// The manual's example course, which has a lesson of each form with host code.
static WITH_HOST_CODE: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/book/src/manual/gpu101");

/// Makes a course whose one lesson is the example. Its PTX and snapshot are still to be built.
pub(crate) fn new_course(root: &Path) -> Result<Course, Error> {
    vacant(&root.join(INDEX), "add to that course with `warplings course add NAME`, or choose another folder")?;
    has_room(root, EXAMPLE)?;
    // A workbook knows its course by the title, so two courses should not start with the same one.
    let folder = std::path::absolute(root).ok().and_then(|root| Some(root.file_name()?.to_string_lossy().into_owned()));
    let title = toml::Value::from(folder.unwrap_or_else(|| "A course".into()));
    let second = "# Learners also write each lesson's code from a blank file.\n# second_exercises = true";
    let index = format!(
        "version = 1\ntitle = {title}\n\n{second}\n\n# In the order of the course.\nlessons = [\"{EXAMPLE}\"]\n"
    );
    let mut texts = example(EXAMPLE);
    texts.push((INDEX.into(), index));
    write(root, &texts)?;
    Ok(Course::open(root)?)
}

/// Adds a lesson to the end of a course: a copy of `model`, or else of the example of a form.
pub(crate) fn add_lesson(
    root: &Path,
    name: &str,
    model: Option<(&Course, &Lesson)>,
    form: Form,
) -> Result<Course, Error> {
    let course = Course::open(root)?;
    lesson_names(&[course.names(), &[name.into()]].concat()).map_err(Error::Name)?;
    has_room(root, name)?;
    let mut texts = model.map_or_else(|| Ok(example_of(form, name)), |(course, lesson)| copy(course, lesson, name))?;
    let index = listed(&course.required_file(INDEX)?, name);
    texts.push((INDEX.into(), index.map_err(|why| course.invalid(INDEX, why))?));
    write(root, &texts)?;
    Ok(Course::open(root)?)
}

fn has_room(root: &Path, name: &str) -> Result<(), Error> {
    let paths = [format!("lessons/{name}"), format!("kernels/{name}"), format!("snapshots/{name}.snap")];
    paths.iter().try_for_each(|path| vacant(&root.join(path), "move it away, or choose another name"))
}

fn vacant(path: &Path, advice: &'static str) -> Result<(), Error> {
    if path.symlink_metadata().is_ok() { Err(Error::Exists { path: path.into(), advice }) } else { Ok(()) }
}

fn example(name: &str) -> Texts {
    let kernels = KERNELS.iter().map(|(file, text)| (format!("kernels/{name}/{file}"), (*text).into()));
    kernels.chain([(manifest_path(name), MANIFEST.into())]).collect()
}

fn example_of(form: Form, name: &str) -> Texts {
    let model = match form {
        Form::Kernels => return example(name),
        Form::Function => "prefix",
        Form::Program => "product",
    };
    let folders = ["lessons", "kernels"].into_iter().filter_map(|top| WITH_HOST_CODE.get_dir(format!("{top}/{model}")));
    let file = |file: &include_dir::File<'_>| {
        (
            moved(&file.path().to_string_lossy(), model, name),
            moved(&String::from_utf8_lossy(file.contents()), model, name),
        )
    };
    folders.flat_map(Dir::files).map(file).collect()
}

/// A text in which the paths into one lesson's folders lead into another's.
fn moved(text: &str, from: &str, to: &str) -> String {
    ["lessons", "kernels"]
        .iter()
        .fold(text.into(), |text, top| text.replace(&format!("{top}/{from}/"), &format!("{top}/{to}/")))
}

fn copy(course: &Course, lesson: &Lesson, name: &str) -> Result<Texts, Error> {
    let mut texts = vec![(manifest_path(name), course.required_file(&manifest_path(lesson.name()))?)];
    let mut paths = Vec::from_iter(lesson.reference_path());
    for stage in lesson.stages() {
        paths.extend(lesson.stage_paths(stage)?.into_iter().filter(|path| !path.ends_with(".ptx")));
    }
    for path in paths {
        texts.push((moved(&path, lesson.name(), name), course.required_file(&path)?));
    }
    Ok(texts)
}

/// An index with one more name, and with its author's comments and layout.
fn listed(index: &str, name: &str) -> Result<String, String> {
    #[derive(Deserialize)]
    struct Places {
        lessons: Spanned<Vec<Spanned<String>>>,
    }
    let list = toml::from_str::<Places>(index).map_err(|why| why.to_string())?.lessons;
    let (at, gap) = match list.get_ref().last() {
        None => (list.span().start + 1, ""),
        Some(last) if index[list.span()].contains('\n') => (last.span().end, ",\n  "),
        Some(last) => (last.span().end, ", "),
    };
    Ok(format!("{}{gap}\"{name}\"{}", &index[..at], &index[at..]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_joins_any_list_as_it_is_laid_out() {
        for (before, after) in [
            ("lessons = [] # none", "lessons = [\"b\"] # none"),
            ("# é ]\nlessons = ['a']", "# é ]\nlessons = ['a', \"b\"]"),
            ("lessons = [\n  \"a\",\n  # \"z\",\n]", "lessons = [\n  \"a\",\n  \"b\",\n  # \"z\",\n]"),
        ] {
            assert_eq!(super::listed(before, "b").unwrap(), after);
        }
    }
}
