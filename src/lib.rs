//! A workbook of buggy and fixed CUDA kernels, and the simulator that explains them.
//!
//! The modules are listed from the bottom up: each imports only those before it.

pub mod ptx;

pub mod finding;

pub mod sim;

pub mod analysis;

pub mod device;

pub mod toolchain;

pub mod lesson;

pub mod runner;

pub mod mutation;

pub mod program;

pub mod report;

mod workbook;

mod authoring;

mod grade;

pub mod cli;
