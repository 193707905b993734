//! Holds the context to a naive model of CUDA's order, on random programs. The host is a fake, so no compiler is needed.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::ops::Range;
use std::rc::Rc;

use super::{Call, Context, Holder, Host, Protection, Reply, SharedBytes, Symbols};
use crate::finding::{Accessor, Actor, Cause, Location};
use crate::program::Run;
use crate::sim::scramble;

/// Each thread uses one word, `stride` bytes after that of the thread before it.
const KERNEL: &str = ".visible .entry NAME(.param .u64 start, .param .u64 stride) {
    .reg .b32 %r<3>; .reg .b64 %rd<5>; .reg .pred %p;
    ld.param.u64 %rd1, [start]; ld.param.u64 %rd2, [stride];
    mov.u32 %r1, %tid.x; cvt.u64.u32 %rd3, %r1; mad.lo.s64 %rd4, %rd3, %rd2, %rd1;
    ACCESS;
    ret;
}";
/// The read tests its value, since one that is thrown away cannot race.
const ACCESSES: [&str; 3] = [
    "ld.global.u32 %r2, [%rd4]; setp.eq.u32 %p, %r2, -7; @%p trap",
    "st.global.u32 [%rd4], %r1",
    "red.global.add.u32 [%rd4], 1",
];
/// Indices into those. The third, an update, races with both and not with itself.
const READ: usize = 0;
const WRITE: usize = 1;
/// Where the fake host keeps what its calls point to.
const SCRATCH: u64 = 256;

struct Fake {
    memory: RefCell<Vec<u8>>,
    protection: RefCell<Protection>,
}

impl Host for Fake {
    fn read(&self, address: u64, into: &mut [u8]) -> io::Result<()> {
        let memory = self.memory.borrow();
        into.copy_from_slice(
            memory.get(address as usize..address as usize + into.len()).ok_or(io::ErrorKind::NotFound)?,
        );
        Ok(())
    }

    fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.memory.borrow_mut()[address as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn share(&self, _: u64, bytes: u64) -> io::Result<SharedBytes> {
        Ok(Box::new(vec![0; bytes as usize]))
    }

    /// It has only one page that can be watched.
    fn protect(&self, _: &Range<u64>, protection: Protection) {
        self.protection.replace(protection);
    }

    fn page_bytes(&self) -> u64 {
        4096
    }

    fn block_bytes(&self, _: u64) -> Option<u64> {
        None
    }

    fn intern(&self, _: &'static str) -> u64 {
        0
    }

    fn has_other_threads(&self) -> bool {
        false
    }

    fn print(&self, _: &[u8]) {}
    fn unshare(&self, _: u64, _: u64) {}
    fn call_back(&self, _: [u64; 4], _: &mut dyn FnMut(&Call) -> u64) {}
}

/// A stack is its line's number.
impl Symbols for Fake {
    fn places(&self, stack: &[u64]) -> Vec<Location> {
        stack.iter().map(|&line| Location { line: line as u32, ..Location::default() }).collect()
    }

    fn passes_through_thrust(&self, _: &[u64]) -> bool {
        false
    }

    fn holders(&self, _: &Call, pointers: &[u64]) -> Vec<Option<Holder>> {
        vec![None; pointers.len()]
    }

    fn variable_at(&self, _: &Call, _: u64) -> Option<(Range<u64>, Holder)> {
        None
    }
}

/// A program that makes its calls on one managed array, one line each.
struct Driver {
    fake: Rc<Fake>,
    context: Context,
    line: u64,
}

impl Driver {
    fn new(seed: u64) -> Self {
        let fake = Rc::new(Fake { memory: RefCell::new(vec![0; 1024]), protection: RefCell::new(Protection::Open) });
        let mut context = Context::new(fake.clone(), fake.clone(), 13000, &Run { seed, ..Run::default() }).unwrap();
        let kernel = |(index, access)| KERNEL.replace("NAME", &format!("k{index}")).replace("ACCESS", access);
        let kernels: Vec<_> = ACCESSES.into_iter().enumerate().map(kernel).collect();
        let ptx = format!(".version 8.0\n.target sm_80\n.address_size 64\n{}", kernels.join("\n"));
        let module = context.load(vec![crate::ptx::parse(&ptx).unwrap()], None).unwrap();
        let mut driver = Self { fake, context, line: 0 };
        for index in 0..3 {
            driver.fake.write(SCRATCH, format!("k{index}\0").as_bytes()).unwrap();
            driver.call("__cudaRegisterFunction", &[module, 1 + index, 0, SCRATCH]);
        }
        driver
    }

    fn call(&mut self, name: &str, words: &[u64]) -> u64 {
        let mut call = Call { name: name.into(), thread: 77, stack: [self.line].into(), ..Call::default() };
        call.words[..words.len()].copy_from_slice(words);
        let Reply::Return(value) = self.context.serve(&call) else { panic!("{name} did not return") };
        assert!(value == 0 || name == "fault" || name == "cudaStreamQuery", "{name} gave {value}");
        value
    }

    /// Makes a call whose first argument is where its result goes.
    fn make(&mut self, name: &str, words: &[u64]) -> u64 {
        self.call(name, &[&[SCRATCH], words].concat());
        self.context.read_words::<1>(SCRATCH).unwrap()[0]
    }

    fn launch(&mut self, kernel: usize, start: u64, stride: u64, threads: u64, stream: u64) {
        // The list of arguments, their values, the grid, and the block.
        let words = [SCRATCH + 16, SCRATCH + 24, start, stride, 1 | 1 << 32, 1, threads | 1 << 32, 1];
        self.fake.write(SCRATCH, words.map(u64::to_ne_bytes).as_flattened()).unwrap();
        self.call("cudaLaunchKernel", &[1 + kernel as u64, SCRATCH, SCRATCH + 32, SCRATCH + 48, 0, stream]);
    }

    fn access(&mut self, address: u64, writes: bool) {
        let protection = *self.fake.protection.borrow();
        if protection == Protection::Closed || writes && protection == Protection::ReadOnly {
            assert_eq!(self.call("fault", &[11, address, writes.into()]), 1);
            self.call("stepped", &[]);
        }
    }
}

/// One line of a program, as the model sees it.
#[derive(Default)]
struct Node {
    /// An index into the streams, or `None` for the host.
    stream: Option<usize>,
    /// A bit for each line that happens before it.
    after: u64,
    /// Each byte that it uses, and how.
    uses: Vec<(u64, usize)>,
}

/// The default stream, the thread's own, a blocking one, and two that are not.
const STREAMS: usize = 5;

/// The lines that work in a stream comes after, and all that came before those.
fn ahead(nodes: &[Node], stream: usize) -> u64 {
    let ordered = |other: usize| other == stream || (other.min(stream) == 0 && other.max(stream) <= 2);
    let earlier = nodes.iter().enumerate().filter(|(_, node)| node.stream.is_some_and(ordered));
    earlier.fold(0, |all, (line, node)| all | node.after | 1 << line)
}

fn random_program(driver: &mut Driver, seed: u64) -> Vec<Node> {
    let mut draws = (seed << 16..).map(scramble);
    let mut below = |bound: usize| (draws.next().unwrap() % bound as u64) as usize;
    let array = driver.make("cudaMallocManaged", &[256, 1]);
    let [blocking, apart, other] = [0, 1, 1].map(|flags| driver.make("cudaStreamCreateWithFlags", &[flags]));
    let handles: [u64; STREAMS] = [0, 2, blocking, apart, other];
    let mut events = [(); 2].map(|()| (driver.make("cudaEventCreate", &[]), 0));
    let (mut nodes, mut host) = (Vec::<Node>::new(), 0);
    for line in 0..40 {
        driver.line = line;
        let (stream, event, start) = (below(STREAMS), &mut events[below(2)], array + 4 * below(40) as u64);
        let (handle, before) = (handles[stream], ahead(&nodes, stream));
        let mut node = Node { stream: Some(stream), after: host | before, uses: Vec::new() };
        match below(20) {
            0..6 => {
                let (how, stride, threads) = (below(3), 4 << below(2), 1 + below(4) as u64);
                driver.launch(how, start, stride, threads, handle);
                node.uses.extend((0..4 * threads).map(|byte| (start + byte / 4 * stride + byte % 4, how)));
            }
            6..8 => {
                let (start, bytes) = (start + below(4) as u64, 1 + below(12) as u64);
                driver.call("cudaMemsetAsync", &[start, 1, bytes, handle]);
                node.uses.extend((start..start + bytes).map(|byte| (byte, WRITE)));
            }
            8..11 => {
                driver.call("cudaEventRecord", &[event.0, handle]);
                event.1 = node.after | 1 << line;
            }
            11..14 => {
                driver.call("cudaStreamWaitEvent", &[handle, event.0, 0]);
                node.after |= event.1;
            }
            14..17 => {
                let how = [READ, WRITE][below(2)];
                driver.access(start, how == WRITE);
                node = Node { stream: None, after: host, uses: vec![(start, how)] };
                host |= 1 << line;
            }
            _ => {
                host |= match below(7) {
                    0..2 => (driver.call("cudaStreamSynchronize", &[handle]), before).1,
                    2..4 => (driver.call("cudaEventSynchronize", &[event.0]), event.1).1,
                    4..6 if driver.call("cudaStreamQuery", &[handle]) == 0 => before,
                    4..6 => 0,
                    _ => (driver.call("cudaDeviceSynchronize", &[]), (1 << line) - 1).1,
                };
                node = Node::default();
            }
        }
        nodes.push(node);
    }
    nodes
}

#[test]
fn races_are_those_of_the_naive_model() {
    let mut totals = [0; 2];
    for seed in 0..300 {
        let mut driver = Driver::new(seed % 3);
        let nodes = random_program(&mut driver, seed);
        driver.context.finish();

        let clash = |&(a, how): &(u64, usize), &(b, other): &(u64, usize)| a == b && (how != other || how == WRITE);
        let races = |&(first, second): &(usize, usize)| {
            let (earlier, later) = (&nodes[first], &nodes[second]);
            later.after >> first & 1 == 0 && earlier.uses.iter().any(|a| later.uses.iter().any(|b| clash(a, b)))
        };
        let pairs = (0..nodes.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let (with_host, between): (BTreeSet<_>, _) =
            pairs.filter(races).partition(|pair| nodes[pair.1].stream.is_none());

        let mut found = [BTreeSet::new(), BTreeSet::new()];
        for diagnosis in driver.context.diagnoses() {
            if let Cause::StreamRace(race) = diagnosis.cause {
                let line = |accessor: &Accessor| accessor.host_place.as_ref().unwrap().line as usize;
                found[usize::from(race.later.actor == Actor::Host)].insert((line(&race.earlier), line(&race.later)));
            }
        }
        assert_eq!(found[0], between, "program {seed}");
        // A page that has shown a race is left open for a while, so only the host's first race is sure to be found.
        let first = with_host.iter().min_by_key(|pair| pair.1);
        assert!(found[1].is_subset(&with_host) && first.is_none_or(|first| found[1].contains(first)), "program {seed}");
        totals = [totals[0] + found[0].len(), totals[1] + found[1].len()];
    }
    assert!(totals.iter().all(|&total| total > 50), "the programs have too few races: {totals:?}");
}
