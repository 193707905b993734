//! Marks a class on all the cores that it is given: each different submission once, and none that an earlier run marked.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use super::grades::{Assignment, Basis, Mark, SCHEMA, Student};
use super::intake::{Answer, Work};
use super::rubric::{Baseline, Rubric};
use super::state::{Marks, own_seed};
use super::worker::{Request, compile_options};
use super::{Class, Error, Grades, max_score};
use crate::lesson::{Course, Lesson, Points, STARTER, Submission, manifest_path};
use crate::toolchain::{Cache, Options, Toolchain, digest};

/// How to grade.
pub(crate) struct Settings<'a> {
    pub toolchain: &'a Toolchain,
    /// Where finished marks are kept.
    pub cache: &'a Cache,
    pub input_seed: u64,
    /// Whether each student gets inputs of their own.
    pub per_student: bool,
    pub compile_time: Duration,
    /// Whether host code may run where it cannot be confined.
    pub unconfined: bool,
    /// How many submissions are in hand at once.
    pub jobs: usize,
}

pub(crate) struct Grader<'a> {
    course: &'a Course,
    settings: Settings<'a>,
    lessons: Vec<ProvenLesson<'a>>,
    marks: Marks<'a>,
}

struct ProvenLesson<'a> {
    lesson: &'a Lesson,
    assignment: Assignment,
    baseline: Baseline,
}

/// A class's different submissions, by their keys, some of which may have their marks already.
pub(crate) struct Queue<'a> {
    class: &'a Class,
    tasks: BTreeMap<String, Task<'a>>,
}

struct Task<'a> {
    lesson: &'a ProvenLesson<'a>,
    submission: &'a Submission,
    own_seed: Option<u64>,
    mark: OnceLock<Mark>,
}

impl Queue<'_> {
    /// How many submissions an earlier run marked.
    pub fn done(&self) -> usize {
        self.tasks.len() - self.left()
    }

    pub fn left(&self) -> usize {
        self.tasks.values().filter(|task| task.mark.get().is_none()).count()
    }
}

impl<'a> ProvenLesson<'a> {
    fn new(course: &Course, lesson: &'a Lesson, settings: &Settings<'_>) -> Result<Self, Error> {
        // If the compiler cannot be confined, the teacher should hear that once and not for each student.
        let starter = lesson.stage_sources(lesson.stage(STARTER)?)?;
        lesson.compile(settings.toolchain, starter, &compile_options(Options::default().time))?;
        let rubric = Rubric::new(lesson, settings.input_seed)?;
        let baseline = rubric.prove()?;

        let manifest = course.file(&manifest_path(lesson.name()))?.unwrap_or_default();
        let stages = lesson.stages().map(|stage| lesson.stage_sources(stage)).collect::<Result<Vec<_>, _>>()?;
        let answers = rubric.problems().iter().flat_map(|problem| problem.expected.values().map(|array| array.bytes()));
        let texts = [lesson.name(), &manifest].map(str::as_bytes).into_iter();
        let digest = digest(texts.chain(stages.iter().flat_map(Submission::parts)).chain(answers));
        let assignment = Assignment { name: lesson.name().into(), max_score: max_score(lesson), digest };
        Ok(Self { lesson, assignment, baseline })
    }
}

impl<'a> Grader<'a> {
    /// Makes each lesson's secret inputs, and proves the compiler and the lesson on its starter.
    pub fn new(course: &'a Course, lessons: &'a [Lesson], settings: Settings<'a>) -> Result<Self, Error> {
        let lessons = lessons.iter().map(|it| ProvenLesson::new(course, it, &settings)).collect::<Result<_, _>>()?;
        let marks = Marks::new(settings.cache, settings.toolchain.version(), settings.input_seed);
        Ok(Self { course, settings, lessons, marks })
    }

    /// Sees what there is to do.
    pub fn queue<'q>(&'q self, class: &'q Class) -> Queue<'q> {
        let mut tasks = BTreeMap::new();
        for work in &class.students {
            for ((answer, _), lesson) in work.answers.iter().zip(&self.lessons) {
                let Answer::Source { submission, .. } = answer else { continue };
                tasks.entry(self.key(work, lesson, submission)).or_insert_with_key(|key| {
                    let mark = self.marks.get(key).map_or_else(OnceLock::new, OnceLock::from);
                    Task { lesson, submission, own_seed: self.own_seed(work), mark }
                });
            }
        }
        Queue { class, tasks }
    }

    fn own_seed(&self, work: &Work) -> Option<u64> {
        self.settings.per_student.then(|| own_seed(self.settings.input_seed, &work.who))
    }

    fn key(&self, work: &Work, lesson: &ProvenLesson<'_>, submission: &Submission) -> String {
        self.marks.key(&lesson.assignment.digest, self.own_seed(work), submission)
    }

    /// Marks what is left, with a call of `on_mark` after each. `command` spells a `warplings` command for a shell.
    pub fn run(&self, queue: &Queue<'_>, on_mark: &(dyn Fn() + Sync), command: &dyn Fn(&[&str]) -> String) -> Grades {
        let left: Vec<_> = queue.tasks.iter().filter(|(_, task)| task.mark.get().is_none()).collect();
        let (next, jobs) = (AtomicUsize::new(0), self.settings.jobs.min(left.len()));
        let job = || {
            while let Some((key, task)) = left.get(next.fetch_add(1, Ordering::Relaxed)) {
                task.mark.get_or_init(|| match self.mark(task, self.settings.jobs / jobs) {
                    Ok(mark) => {
                        self.marks.put(key, &mark);
                        mark
                    }
                    // It is not kept: this may be the machine's doing, and the next run tries again.
                    Err(why) => Mark::ungraded(task.lesson.lesson, why),
                });
                on_mark();
            }
        };
        thread::scope(|scope| (0..jobs).for_each(|_| drop(scope.spawn(job))));

        let Queue { class, .. } = queue;
        let basis = Basis {
            warplings: env!("CARGO_PKG_VERSION").into(),
            compiler: format!("nvcc {}", self.settings.toolchain.version()),
            input_seed: self.settings.input_seed,
            per_student: self.settings.per_student,
            lessons: self.lessons.iter().map(|lesson| lesson.assignment.clone()).collect(),
            submissions: class.digest.clone(),
        };
        let students = class.students.iter().map(|work| self.student(work, queue, command)).collect();
        Grades { schema: SCHEMA, basis, shard: class.shard, notices: class.notices.clone(), students }
    }

    fn mark(&self, task: &Task<'_>, threads: usize) -> Result<Mark, String> {
        let ProvenLesson { lesson, baseline, .. } = task.lesson;
        if String::from_utf8_lossy(&task.submission.main).chars().all(|c| c.is_whitespace() || c == '\u{feff}') {
            return Ok(Mark::zero(lesson, "empty-file", "the file is empty".into()));
        }
        let request = Request {
            course: self.course.folder().map(Into::into),
            lesson: lesson.name().into(),
            input_seed: task.own_seed.unwrap_or(self.settings.input_seed),
            baseline: task.own_seed.is_none().then(|| baseline.clone()),
            submission: task.submission.clone(),
            compile_time: self.settings.compile_time,
            unconfined: self.settings.unconfined,
        };
        request.send(threads)
    }

    fn student(&self, work: &Work, queue: &Queue<'_>, command: &dyn Fn(&[&str]) -> String) -> Student {
        let mark = |((answer, flags), proven): (&(Answer, Vec<String>), &ProvenLesson<'_>)| {
            let mut mark = match answer {
                Answer::Missing(why) => Mark::zero(proven.lesson, "no-file", why.clone()),
                Answer::Unclear(why) => Mark::ungraded(proven.lesson, why.clone()),
                Answer::Source { file, submission } => {
                    let task = &queue.tasks[&self.key(work, proven, submission)];
                    let mut mark = Mark { file: Some(file.clone()), ..task.mark.wait().clone() };
                    let file = if file.starts_with('-') { format!("./{file}") } else { file.clone() };
                    let check = command(&["check", &mark.lesson, &file]);
                    for part in &mut mark.parts {
                        part.replay = part.replay_flags.as_ref().map(|flags| format!("{check} {flags}"));
                    }
                    mark
                }
            };
            // Such a 0 often comes from how the work was handed in, and not from the work.
            let unrun = mark.reason.clone().filter(|_| mark.score == Some(Points::ZERO) && mark.never_ran());
            mark.flags
                .extend(unrun.map(|why| format!("0, and nothing was run: {why}")).into_iter().chain(flags.clone()));
            mark
        };
        let marks: Vec<_> = work.answers.iter().zip(&self.lessons).map(mark).collect();
        let (score, max_score) = (marks.iter().map(|mark| mark.score).sum(), marks.iter().map(|m| m.max_score).sum());
        Student { who: work.who.clone(), late: work.late, input_seed: self.own_seed(work), score, max_score, marks }
    }
}
