//! Grades a class: finds each student's file, has the runner judge it on secret inputs, turns the verdicts into points,
//! and writes them as gradebooks and graders want them.

pub(crate) mod autograder;
mod copying;
mod error;
pub(crate) mod export;
mod grader;
mod grades;
mod intake;
mod likeness;
mod machine;
mod names;
mod overrides;
mod points;
mod rubric;
mod shard;
mod state;
mod worker;

pub(crate) use copying::matches;
pub(crate) use error::Error;
pub(crate) use grader::{Grader, Settings};
pub(crate) use grades::Grades;
pub(crate) use intake::Class;
pub(crate) use machine::affordable_jobs;
pub(crate) use overrides::Overrides;
pub(crate) use points::max_score;
pub(crate) use shard::{Shard, merge};
pub(crate) use state::input_seed_for;
pub(crate) use worker::{WORKER_COMMAND, require_confinement, serve};
