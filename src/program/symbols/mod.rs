//! Reads a running program's debug information: the lines of its stacks, and the variables that hold its pointers.

mod binaries;
mod search;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use binaries::Binaries;
use rustc_hash::FxHashMap;
use search::Search;

use super::cuda::{Call, Holder, Host, Symbols};
use crate::dwarf::{DebugInfo, Place, Variable};
use crate::finding::Location;
use crate::ptx::Field;
use crate::toolchain::Names;

/// A call in the program.
struct Frame {
    /// The mangled name of the function that it is in.
    function: String,
    place: Location,
}

/// A variable, where it lies just now.
struct Live {
    info: Rc<DebugInfo>,
    variable: Rc<Variable>,
    address: u64,
    /// How many calls lie between its function and the start of the thread: 0 for a static variable.
    depth: usize,
}

impl Live {
    /// Says that memory with such elements is reached from this variable, by `name`.
    fn holder(&self, name: String, element_bytes: u64, fields: Vec<Field>) -> Holder {
        let element_bytes = element_bytes.try_into().ok().filter(|&bytes| bytes > 0);
        Holder { name, element_bytes, fields, depth: self.depth }
    }
}

pub(super) struct Debugger {
    host: Rc<dyn Host>,
    names: Names,
    binaries: RefCell<Binaries>,
    /// By return address: the call, and the calls by which it was inlined there.
    frames: RefCell<FxHashMap<u64, Rc<[Frame]>>>,
}

impl Debugger {
    pub fn new(host: Rc<dyn Host>, process: u32, names: Names) -> Self {
        Self { host, names, binaries: RefCell::new(Binaries::of(process)), frames: RefCell::default() }
    }

    /// Learns of the binaries that a stack passes through. The process must still be there.
    pub fn notice(&self, stack: &[u64]) {
        self.binaries.borrow_mut().notice(stack);
    }

    /// The debug information for a return address, and the address of the call as that gives it.
    fn call_before(&self, address: u64) -> Option<(Rc<DebugInfo>, u64)> {
        let binaries = self.binaries.borrow();
        let binary = binaries.at(address)?;
        // A return address may already belong to the next line.
        Some((binary.debug_info()?, address - binary.shift() - 1))
    }

    fn frames_at(&self, address: u64) -> Rc<[Frame]> {
        let frame = |(function, path, line): (String, String, u32)| Frame {
            function,
            place: Location { file: self.names.of(&path), line, ..Location::default() },
        };
        let look_up = || {
            let calls = self.call_before(address).map(|(info, own)| info.calls_at(own));
            calls.into_iter().flatten().map(frame).collect()
        };
        Rc::clone(self.frames.borrow_mut().entry(address).or_insert_with(look_up))
    }

    /// The variables of the user's functions that are on a call's stack, outermost first.
    fn locals(&self, call: &Call) -> Vec<Live> {
        let mut found = Vec::new();
        // A function's frame starts where its caller's stack pointer was.
        let frames = call.stack.iter().zip(call.stack_pointers.iter().skip(1));
        for (depth, (&address, &frame)) in (1..).zip(frames.rev()) {
            let is_users = self.frames_at(address).iter().any(|frame| is_users(&frame.place));
            let Some((info, own)) = self.call_before(address).filter(|_| is_users) else { continue };
            for variable in info.variables().in_scope_at(own) {
                let Place::Frame(offset) = variable.place else { continue };
                let address = frame.wrapping_add_signed(offset);
                found.push(Live { info: Rc::clone(&info), variable: Rc::clone(variable), address, depth });
            }
        }
        found
    }

    /// The static variables of the user's binaries.
    fn statics(&self) -> Vec<Live> {
        let mut found = Vec::new();
        for binary in self.binaries.borrow().all() {
            let Some(info) = binary.debug_info() else { continue };
            for variable in &info.variables().statics {
                let Place::Static(own) = variable.place else { continue };
                let address = own.wrapping_add(binary.shift());
                found.push(Live { info: Rc::clone(&info), variable: Rc::clone(variable), address, depth: 0 });
            }
        }
        found
    }
}

fn is_users(place: &Location) -> bool {
    !place.file.starts_with('<')
}

impl Symbols for Debugger {
    fn places(&self, stack: &[u64]) -> Vec<Location> {
        let mut places = Vec::new();
        for &address in stack {
            places.extend(self.frames_at(address).iter().map(|frame| frame.place.clone()).filter(is_users));
        }
        places.dedup();
        places
    }

    fn passes_through_thrust(&self, stack: &[u64]) -> bool {
        stack.iter().any(|&address| self.frames_at(address).iter().any(|frame| frame.function.contains("6thrust")))
    }

    fn holders(&self, call: &Call, pointers: &[u64]) -> Vec<Option<Holder>> {
        let mut search = Search::new(&*self.host, pointers);
        self.statics().iter().chain(&self.locals(call)).for_each(|live| search.visit(live));
        search.found
    }

    fn variable_at(&self, call: &Call, address: u64) -> Option<(Range<u64>, Holder)> {
        let holding = self.statics().into_iter().chain(self.locals(call)).filter_map(|live| {
            let bytes = live.info.types().of(live.variable.type_at).bytes;
            (address.wrapping_sub(live.address) < bytes).then_some((bytes, live))
        });
        // Optimised code may keep several variables in one place.
        let (bytes, live) = holding.max_by_key(|(bytes, _)| *bytes)?;
        let shape = live.info.types().of(live.variable.type_at).shape();
        let holder = live.holder(live.variable.name.clone(), shape.element_bytes, shape.fields);
        Some((live.address..live.address + bytes, holder))
    }
}
