//! Turns addresses in the program into lines of the user's source, by asking `addr2line`, which comes with g++.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use rustc_hash::FxHashMap;

use super::Program;
use crate::finding::Location;

/// The program is linked at a fixed address below this, and shared libraries lie far above.
const PROGRAM_END: u64 = 1 << 32;

/// A call in the program.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub address: u64,
    /// The mangled name of the function that it is in.
    pub function: String,
    pub place: Location,
}

pub(super) struct Lines<'a> {
    program: &'a Program,
    /// Started on first use. It ends when its input closes, so it cannot outlive us.
    tool: Option<(Child, BufReader<ChildStdout>)>,
    known: FxHashMap<u64, Option<Frame>>,
    texts: FxHashMap<String, String>,
}

impl<'a> Lines<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, tool: None, known: FxHashMap::default(), texts: FxHashMap::default() }
    }

    /// The frames of a stack that lie in the user's files, innermost first.
    pub fn frames(&mut self, stack: &[u64]) -> Vec<Frame> {
        self.all_frames(stack).into_iter().filter(|frame| !frame.place.file.starts_with('<')).collect()
    }

    pub fn passes_through_thrust(&mut self, stack: &[u64]) -> bool {
        self.all_frames(stack).iter().any(|frame| frame.function.contains("6thrust"))
    }

    fn all_frames(&mut self, stack: &[u64]) -> Vec<Frame> {
        let mut frames = Vec::new();
        for &address in stack.iter().filter(|&&address| address < PROGRAM_END) {
            if !self.known.contains_key(&address) {
                let frame = self.look_up(address);
                self.known.insert(address, frame);
            }
            frames.extend(self.known[&address].clone());
        }
        frames
    }

    /// Where a stack is in the user's code, and where that function was called from.
    pub fn places(&mut self, stack: &[u64], label: &str) -> Vec<Location> {
        let mut places: Vec<_> = self.frames(stack).into_iter().map(|frame| frame.place).collect();
        places.dedup();
        let labelled = places.into_iter().zip([label, "called from here"]);
        labelled.map(|(place, label)| Location { label: label.into(), ..place }).collect()
    }

    /// The text of a line.
    pub fn text(&mut self, place: &Location) -> String {
        self.file_of(place).lines().nth(place.line as usize - 1).unwrap_or_default().to_owned()
    }

    /// The text of a file from its start to the end of a line.
    pub fn text_through(&mut self, place: &Location) -> &str {
        let text = self.file_of(place);
        &text[..text.split_inclusive('\n').take(place.line as usize).map(str::len).sum()]
    }

    fn file_of(&mut self, place: &Location) -> &str {
        let load = || self.program.source.text_of(&place.file).unwrap_or_default();
        self.texts.entry(place.file.clone()).or_insert_with(load)
    }

    fn look_up(&mut self, address: u64) -> Option<Frame> {
        if self.tool.is_none() {
            let mut command = Command::new("addr2line");
            command.args(["--functions", "--exe"]).arg(self.program.path());
            let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
            self.tool = child.stdout.take().map(|answers| (child, BufReader::new(answers)));
        }
        let (child, answers) = self.tool.as_mut()?;
        // A return address may already belong to the next line.
        child.stdin.as_mut()?.write_all(format!("{:#x}\n", address - 1).as_bytes()).ok()?;
        let mut answers = answers.lines();
        let (function, place) = (answers.next()?.ok()?, answers.next()?.ok()?);
        let (path, line) = place.rsplit_once(':')?;
        let line = line.split(' ').next()?.parse().ok().filter(|&line| line != 0)?;
        let file = self.program.names.of(path);
        Some(Frame { address, function, place: Location { file, line, ..Location::default() } })
    }
}

impl Drop for Lines<'_> {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.tool {
            let _ = child.wait();
        }
    }
}
