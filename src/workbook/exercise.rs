//! One file for the learner to work on. A lesson gives two: `NAME` has a bug to fix, and `write/NAME` starts blank.

use crate::lesson::{Course, Error, FIXED, Lesson, SECOND, STARTER};

#[derive(Clone, Debug)]
pub(crate) struct Exercise {
    name: String,
    /// With the task, the hints and the budgets of this exercise.
    lesson: Lesson,
}

impl Exercise {
    /// Loads an exercise by its name, in any letter case.
    pub fn load(course: &Course, name: &str) -> Result<Self, Error> {
        match name.to_lowercase().strip_prefix(SECOND).filter(|_| course.has_second_exercises()) {
            Some(lesson) => Ok(Self::second(&course.lesson(lesson)?)),
            None => Ok(Self::first(course.lesson(name)?)),
        }
    }

    /// Loads every exercise, in the order of [`names`](Self::names).
    pub fn all(course: &Course) -> Result<Vec<Self>, Error> {
        let of = |lesson: Lesson| {
            let second = course.has_second_exercises().then(|| Self::second(&lesson));
            [Self::first(lesson)].into_iter().chain(second)
        };
        Ok(course.lessons()?.into_iter().flat_map(of).collect())
    }

    /// The names of a course's exercises, in order.
    pub fn names(course: &Course) -> Vec<String> {
        let prefixes: &[&str] = if course.has_second_exercises() { &["", SECOND] } else { &[""] };
        course.names().iter().flat_map(|name| prefixes.iter().map(move |prefix| format!("{prefix}{name}"))).collect()
    }

    fn first(lesson: Lesson) -> Self {
        Self { name: lesson.name().into(), lesson }
    }

    fn second(lesson: &Lesson) -> Self {
        Self { name: format!("{SECOND}{}", lesson.name()), lesson: lesson.for_writing() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn lesson(&self) -> &Lesson {
        &self.lesson
    }

    /// Whether the learner starts from a blank file.
    pub fn is_second(&self) -> bool {
        self.name.starts_with(SECOND)
    }

    /// What its file holds at first.
    pub(super) fn starter(&self) -> Result<String, Error> {
        if self.is_second() {
            return Ok(format!("// Write your code here. The task is in tasks/{}.md.\n", self.name));
        }
        self.lesson.source(self.lesson.stage(STARTER)?)
    }

    /// The files that lie beside it, by their paths in the workbook. An editor needs the course's headers there.
    pub(super) fn companions(&self) -> Result<Vec<(String, Vec<u8>)>, Error> {
        let mut files = self.lesson.stage_sources(self.lesson.stage(STARTER)?)?.others;
        files.retain(|path, _| !path.starts_with("..") && (!self.is_second() || self.lesson.provides(path)));
        let folder = if self.is_second() { SECOND } else { "" };
        Ok(files.into_iter().map(|(path, bytes)| (format!("{folder}{path}"), bytes)).collect())
    }

    /// The task is not a comment in the exercise, whose lines then keep the numbers that the book gives them.
    pub(super) fn task_page(&self) -> Result<String, Error> {
        let (name, manifest) = (&self.name, self.lesson.manifest());
        let (title, summary, task) = (&manifest.title, manifest.summary.trim(), manifest.task.trim());
        let plan = self.lesson.plan(self.lesson.stage(FIXED)?).text();
        Ok(format!(
            "# {name}: {title}\n\n{summary}\n\nEdit `{name}.cu`.\n\n{task}\n\n\
             ## How it is launched\n\n```cuda\n{plan}\n```\n"
        ))
    }
}
