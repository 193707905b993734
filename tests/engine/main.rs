//! The tests of the simulator and the race rules. They need no nvcc and take seconds: `cargo test --test engine`.

mod any_ptx;
mod causes;
mod drafts;
mod findings;
mod litmus;
mod races;
mod stored;
