//! The integration tests: one binary, since each costs a link, with a module for each area.

mod common;

mod authoring;
mod corpus;
mod counters;
mod ends;
mod exec;
mod grade;
mod host;
mod host_lessons;
mod html;
mod instructions;
mod layers;
mod lessons;
mod libraries;
mod limits;
mod long_runs;
mod mishaps;
mod mutation;
mod released;
mod rows;
mod run;
mod solutions;
mod stories;
mod textures;
mod toolchain;
mod tuned;
mod usage;
mod workbook;
