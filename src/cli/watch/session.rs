//! What `watch` does about each key, save and verdict, and what it then shows.

use colored::Colorize;

use super::checker::Checker;
use super::terminal::new_page;
use crate::cli::learning::{warn_if_unsaved, width};
use crate::cli::{Error, Global, print};
use crate::lesson::Lesson;
use crate::report::printable;
use crate::workbook::{Progress, State, Workbook, view};

pub(super) const ALL_DONE: &str =
    "Every lesson is done. To look for faults in a program of your own, try `warplings run FILE.cu`.\n";

const KEYS: [&str; 7] = ["hint", "task", "list", "re-run", "next", "previous", "quit"];

#[derive(PartialEq, Eq)]
pub(super) enum Flow {
    Continue,
    Finished,
}

pub(super) struct Session<'a> {
    global: &'a Global,
    workbook: &'a Workbook,
    checker: Checker,
    lessons: Vec<Lesson>,
    /// Which of them the learner is on.
    at: usize,
    /// Whether the screen holds a pass, which a check that the learner did not ask for must not wipe away.
    keep_page: bool,
    /// The lesson whose task was last shown unasked.
    introduced: Option<usize>,
}

impl<'a> Session<'a> {
    pub fn new(global: &'a Global, workbook: &'a Workbook, checker: Checker) -> Result<Self, Error> {
        Ok(Self {
            global,
            workbook,
            checker,
            lessons: workbook.course().lessons()?,
            at: 0,
            keep_page: false,
            introduced: None,
        })
    }

    pub fn is_checking(&self) -> bool {
        self.checker.is_busy()
    }

    /// Turns to a lesson and checks it.
    pub fn open(&mut self, name: &str) -> Result<(), Error> {
        self.at = self.position(name);
        self.check()
    }

    pub fn press(&mut self, key: u8) -> Result<(), Error> {
        match key {
            b'h' => {
                let (count, noted) = self.workbook.take_hint(self.lesson());
                warn_if_unsaved(noted);
                self.show(&format!("\n{}", view::hints(self.lesson(), count, width())))
            }
            b't' => self.show(&format!("\n{}", self.task())),
            b'l' => {
                let list = view::list(self.workbook, &self.lessons, &self.progress(), Some(self.lesson().name()));
                self.show(&format!("\n{list}"))
            }
            b'r' => self.check(),
            b'n' => self.browse((self.at + 1) % self.lessons.len()),
            b'p' => self.browse(self.at.checked_sub(1).unwrap_or(self.lessons.len() - 1)),
            _ => Ok(()),
        }
    }

    /// Follows the learner to whichever exercise they saved. A starter that `init` or `reset` put back is not theirs.
    pub fn saved(&mut self, names: &[&str]) -> Result<(), Error> {
        if names.contains(&self.lesson().name()) {
            return self.check();
        }
        let is_work = |name: &&&str| !matches!(self.state(self.position(name)), State::Missing | State::Untouched);
        names.iter().find(is_work).map_or(Ok(()), |name| self.open(name))
    }

    /// Shows the verdict if it has come, and after a pass moves on.
    pub fn collect(&mut self) -> Result<Flow, Error> {
        let Some(outcome) = self.checker.poll() else { return Ok(Flow::Continue) };
        let (lesson, was_done) = (self.lesson(), self.state(self.at) == State::Done);
        let page = format!("{}{}\n", if self.keep_page { "\n" } else { new_page() }, view::heading(lesson));
        let attempt = match outcome {
            Ok(attempt) => attempt,
            Err(error) => {
                let missing = self.workbook.present_exercise(lesson.name()).err();
                let message = missing.map_or(error.message, |missing| missing.to_string());
                self.show(&format!("{page}{} {}\n", "error:".red().bold(), printable(&message)))?;
                return Ok(Flow::Continue);
            }
        };
        let saved = self.workbook.record(lesson.name(), &attempt);
        let command = self.global.command(&["check", lesson.name()]);
        print(&(page + &view::attempt(&attempt, lesson, &command, width())))?;
        warn_if_unsaved(saved);
        if attempt.passed() && !was_done {
            return self.move_on();
        }
        // The task comes last, where a short terminal still shows it, and once, so that it does not hide the findings.
        let is_new = self.introduced.replace(self.at) != Some(self.at) && self.state(self.at) == State::Untouched;
        self.show(&if is_new { format!("\n{}", self.task()) } else { String::new() })?;
        Ok(Flow::Continue)
    }

    fn move_on(&mut self) -> Result<Flow, Error> {
        let progress = self.progress();
        print(&format!("\n{}\n", format!("{} is done.", self.lesson().name()).green().bold()))?;
        let Some(next) = self.workbook.next_after(self.lesson().name(), &progress) else {
            print(&format!("{}\n{ALL_DONE}", view::tally(self.workbook, &progress)))?;
            return Ok(Flow::Finished);
        };
        self.at = self.position(next);
        // Only work that is waiting is checked at once: a starter's faults and task would push the pass off the screen.
        if self.state(self.at) == State::Untouched {
            let heading = view::heading(self.lesson());
            self.show(&format!("Next is {heading}Press {} for its task, and to see what goes wrong.\n", "r".bold()))?;
            self.introduced = None;
        } else {
            self.check()?;
            self.keep_page = true;
        }
        Ok(Flow::Continue)
    }

    fn browse(&mut self, to: usize) -> Result<(), Error> {
        self.checker.cancel();
        self.at = to;
        let saved = self.workbook.turn_to(self.lesson().name());
        self.introduced = Some(to);
        self.show(&format!("{}{}\n{}", new_page(), view::heading(self.lesson()), self.task()))?;
        warn_if_unsaved(saved);
        Ok(())
    }

    fn check(&mut self) -> Result<(), Error> {
        let file = self.workbook.exercise(self.lesson().name());
        print(&format!("\n{}\n", format!("Checking {}...", file.display()).dimmed()))?;
        self.checker.start(&self.lessons[self.at], file);
        self.keep_page = false;
        Ok(())
    }

    /// Prints `text`, and under it how far the learner has come and what they can do.
    fn show(&self, text: &str) -> Result<(), Error> {
        let file = self.workbook.exercise(self.lesson().name()).display().to_string();
        let keys = KEYS.map(|word| format!("{}:{word}", word[..1].bold())).join("  ");
        let tally = view::tally(self.workbook, &self.progress());
        print(&format!("{text}\n{tally}. Edit {} and save it.\n{keys}\n", file.bold()))
    }

    fn task(&self) -> String {
        format!("{}\n{}", "Your task".cyan().bold(), view::task(self.lesson(), width()))
    }

    fn lesson(&self) -> &Lesson {
        &self.lessons[self.at]
    }

    fn position(&self, name: &str) -> usize {
        self.lessons.iter().position(|lesson| lesson.name() == name).unwrap_or(self.at)
    }

    fn state(&self, at: usize) -> State {
        self.workbook.state(&self.lessons[at], &self.progress())
    }

    /// Read each time, since other commands change it. If it has been damaged, the next attempt to save it says so.
    fn progress(&self) -> Progress {
        self.workbook.progress().unwrap_or_default()
    }
}
