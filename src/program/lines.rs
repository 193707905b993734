//! Turns addresses in the program into lines of the user's source, by asking `addr2line`, which comes with g++.

use std::collections::hash_map::Entry;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use rustc_hash::FxHashMap;

use super::Program;
use super::binaries::Binaries;
use crate::finding::Location;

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
    pub binaries: Binaries,
    /// One for each binary, started on first use. It ends when its input closes, so it cannot outlive us.
    tools: FxHashMap<usize, (Child, BufReader<ChildStdout>)>,
    known: FxHashMap<u64, Vec<Frame>>,
    texts: FxHashMap<String, String>,
}

impl<'a> Lines<'a> {
    pub fn new(program: &'a Program, process: u32) -> Self {
        let (tools, known, texts) = Default::default();
        Self { program, binaries: Binaries::of(process), tools, known, texts }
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
        for &address in stack {
            if !self.known.contains_key(&address) {
                let frames = self.look_up(address).unwrap_or_default();
                self.known.insert(address, frames);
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
        let load = || self.program.text_of(&place.file).unwrap_or_default();
        self.texts.entry(place.file.clone()).or_insert_with(load)
    }

    /// The call at an address, and the calls by which it was inlined there.
    fn look_up(&mut self, address: u64) -> Option<Vec<Frame>> {
        let (index, binary) = self.binaries.at(address)?;
        if let Entry::Vacant(tool) = self.tools.entry(index) {
            let mut command = Command::new("addr2line");
            command.args(["--addresses", "--functions", "--inlines", "--exe"]).arg(binary.path()?);
            let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
            let answers = BufReader::new(child.stdout.take()?);
            tool.insert((child, answers));
        }
        let (child, answers) = self.tools.get_mut(&index)?;
        // A return address may already belong to the next line. The answer for address 0 marks the end of the first.
        child.stdin.as_mut()?.write_all(format!("{:#x}\n0\n", binary.own_address(address) - 1).as_bytes()).ok()?;
        let lines = answers.lines().map_while(Result::ok).skip_while(|line| !line.starts_with("0x")).skip(1);
        let lines: Vec<_> = lines.take_while(|line| line != "0x0000000000000000").collect();
        let frame = |[function, place]: &[String; 2]| {
            let (path, line) = place.rsplit_once(':')?;
            let line = line.split(' ').next()?.parse().ok().filter(|&line| line != 0)?;
            let place = Location { file: self.program.names.of(path), line, ..Location::default() };
            Some(Frame { address, function: function.clone(), place })
        };
        Some(lines.as_chunks().0.iter().filter_map(frame).collect())
    }
}

impl Drop for Lines<'_> {
    fn drop(&mut self) {
        for (child, _) in self.tools.values_mut() {
            let _ = child.wait();
        }
    }
}
