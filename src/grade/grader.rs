//! Marks a class on all the cores that it is given: each different source once, and none that an earlier run marked.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::grades::{Basis, Mark, SCHEMA, Student};
use super::intake::{Answer, Work};
use super::rubric::Rubric;
use super::state::Marks;
use super::{Class, Error, Grades};
use crate::lesson::{Course, KernelFile, Lesson, STARTER};
use crate::toolchain::{Cache, CompileError, Options, Source, Toolchain};

/// The address space of each of the compiler's processes.
const COMPILER_BYTES: u64 = 2 << 30;

/// How to grade.
pub(crate) struct Settings<'a> {
    pub toolchain: &'a Toolchain,
    /// Where finished marks are kept.
    pub cache: &'a Cache,
    pub input_seed: u64,
    pub compile_time: Duration,
    /// How many submissions are in hand at once.
    pub jobs: usize,
}

pub(crate) struct Grader<'a> {
    settings: Settings<'a>,
    rubrics: Vec<Rubric<'a>>,
    marks: Marks<'a>,
    /// The simulator's threads. Jobs wait for the compiler on threads of their own, so that these never do.
    pool: ThreadPool,
}

/// A class's different sources, by their keys, some of which may have their marks already.
pub(crate) struct Queue<'a> {
    class: &'a Class,
    tasks: BTreeMap<String, Task<'a>>,
}

struct Task<'a> {
    rubric: &'a Rubric<'a>,
    source: &'a [u8],
    mark: OnceLock<Mark>,
}

impl Queue<'_> {
    /// How many sources an earlier run marked.
    pub fn done(&self) -> usize {
        self.tasks.len() - self.left()
    }

    pub fn left(&self) -> usize {
        self.tasks.values().filter(|task| task.mark.get().is_none()).count()
    }
}

impl<'a> Grader<'a> {
    /// Makes each lesson's secret inputs, and proves the compiler and the lesson on its starter.
    pub fn new(course: &Course, lessons: &'a [Lesson], settings: Settings<'a>) -> Result<Self, Error> {
        let pool = ThreadPoolBuilder::new().num_threads(settings.jobs).build()?;
        let rubric = |lesson: &'a Lesson| {
            let text = lesson.source(lesson.stage(STARTER)?)?;
            let starter = compile(settings.toolchain, lesson.name(), text.as_bytes(), Options::default().time)?;
            pool.install(|| Rubric::new(course, lesson, &starter, settings.input_seed))
        };
        let rubrics = lessons.iter().map(rubric).collect::<Result<_, _>>()?;
        let marks = Marks::new(settings.cache, settings.toolchain.version(), settings.input_seed);
        Ok(Self { settings, rubrics, marks, pool })
    }

    /// Sees what there is to do.
    pub fn queue<'q>(&'q self, class: &'q Class) -> Queue<'q> {
        let mut tasks = BTreeMap::new();
        for ((answer, _), rubric) in class.students.iter().flat_map(|work| work.answers.iter().zip(&self.rubrics)) {
            if let Answer::Source { bytes, .. } = answer {
                tasks.entry(self.marks.key(&rubric.assignment.digest, bytes)).or_insert_with_key(|key| Task {
                    rubric,
                    source: bytes,
                    mark: self.marks.get(key).map_or_else(OnceLock::new, OnceLock::from),
                });
            }
        }
        Queue { class, tasks }
    }

    /// Marks what is left, with a call of `on_mark` after each. `command` spells a `warplings` command for a shell.
    pub fn run(&self, queue: &Queue<'_>, on_mark: &(dyn Fn() + Sync), command: &dyn Fn(&[&str]) -> String) -> Grades {
        let left: Vec<_> = queue.tasks.iter().filter(|(_, task)| task.mark.get().is_none()).collect();
        let next = AtomicUsize::new(0);
        let job = || {
            while let Some((key, task)) = left.get(next.fetch_add(1, Ordering::Relaxed)) {
                task.mark.get_or_init(|| match self.mark(task) {
                    Ok(mark) => {
                        self.marks.put(key, &mark);
                        mark
                    }
                    // It is not kept: this may be the machine's doing, and the next run tries again.
                    Err(why) => task.rubric.ungraded(why),
                });
                on_mark();
            }
        };
        thread::scope(|scope| (0..self.settings.jobs.min(left.len())).for_each(|_| drop(scope.spawn(job))));

        let Queue { class, .. } = queue;
        let basis = Basis {
            warplings: env!("CARGO_PKG_VERSION").into(),
            compiler: format!("nvcc {}", self.settings.toolchain.version()),
            input_seed: self.settings.input_seed,
            lessons: self.rubrics.iter().map(|rubric| rubric.assignment.clone()).collect(),
            submissions: class.digest.clone(),
        };
        let students = class.students.iter().map(|work| self.student(work, queue, command)).collect();
        Grades { schema: SCHEMA, basis, shard: class.shard, notices: class.notices.clone(), students }
    }

    fn mark(&self, Task { rubric, source, .. }: &Task<'_>) -> Result<Mark, String> {
        if String::from_utf8_lossy(source).chars().all(|c| c.is_whitespace() || c == '\u{feff}') {
            return Ok(rubric.zero("empty-file", "the file is empty".into()));
        }
        let mark = || {
            let kernel = compile(self.settings.toolchain, &rubric.assignment.name, source, self.settings.compile_time);
            let kernel = kernel.map_err(|error| match error {
                CompileError::TimedOut(time) => {
                    format!("the compiler did not finish in {} s; --compile-time allows more", time.as_secs_f64())
                }
                other => other.to_string().replace('\n', "; "),
            })?;
            self.pool.install(|| rubric.mark(&kernel)).map_err(|error| error.to_string())
        };
        // One kernel that upsets the simulator must not cost the rest of the class its grades.
        panic::catch_unwind(AssertUnwindSafe(mark))
            .unwrap_or_else(|_| Err("warplings failed on this file, through no fault of its author".into()))
    }

    fn student(&self, work: &Work, queue: &Queue<'_>, command: &dyn Fn(&[&str]) -> String) -> Student {
        let mark = |((answer, flags), rubric): (&(Answer, Vec<String>), &Rubric<'_>)| {
            let mut mark = match answer {
                Answer::Missing(why) => rubric.zero("no-file", why.clone()),
                Answer::Unclear(why) => rubric.ungraded(why.clone()),
                Answer::Source { file, bytes } => {
                    let task = &queue.tasks[&self.marks.key(&rubric.assignment.digest, bytes)];
                    let mut mark = Mark { file: Some(file.clone()), ..task.mark.wait().clone() };
                    let file = if file.starts_with('-') { format!("./{file}") } else { file.clone() };
                    let check = command(&["check", &mark.lesson, &file]);
                    for part in &mut mark.parts {
                        part.replay = part.replay_flags.as_ref().map(|flags| format!("{check} {flags}"));
                    }
                    mark
                }
            };
            mark.flags.extend_from_slice(flags);
            mark
        };
        let marks: Vec<_> = work.answers.iter().zip(&self.rubrics).map(mark).collect();
        let (score, max_score) = (marks.iter().map(|mark| mark.score).sum(), marks.iter().map(|m| m.max_score).sum());
        Student { who: work.who.clone(), late: work.late, score, max_score, marks }
    }
}

/// Every source is compiled under its lesson's name, so that what a student called it changes nothing.
fn compile(toolchain: &Toolchain, lesson: &str, source: &[u8], time: Duration) -> Result<KernelFile, CompileError> {
    let options = Options { confined: true, time, memory_bytes: COMPILER_BYTES, ..Options::default() };
    KernelFile::compile(toolchain, &Source::new(&format!("{lesson}.cu"), source), &options)
}
