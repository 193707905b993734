//! The calls that add a node to a graph, or set the parameters of one in a graph or in an executable graph.

use std::rc::Rc;

use super::parameters::Pattern;
use super::{Action, Node, Type};
use crate::program::cuda::Context;
use crate::program::cuda::calls::{Family, Handler, callback, copy, launch, symbol};
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::Call;
use crate::program::cuda::work::Work;

/// Makes a node's action from the arguments that say what it is to do.
type Maker = fn(&mut Context, &Call, &[u64]) -> Answer<Action>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verb {
    Add,
    Set,
    SetInExecutable,
}

pub fn family(name: &str) -> Option<Handler> {
    parse(name).map(|_| serve as Handler)
}

/// Takes apart names such as `cudaGraphAddMemcpyNode1D` and `cudaGraphExecMemcpyNodeSetParams1D`.
fn parse(name: &str) -> Option<(Verb, Maker)> {
    let (before, after) = name.strip_prefix("cudaGraph")?.split_once("Node")?;
    let (verb, noun, form) = match (before.strip_prefix("Add"), before.strip_prefix("Exec")) {
        (Some(noun), _) => (Verb::Add, noun, after),
        (_, executable) => {
            let form = after.strip_prefix("SetParams").or_else(|| after.strip_prefix("SetEvent"))?;
            executable.map_or((Verb::Set, before, form), |noun| (Verb::SetInExecutable, noun, form))
        }
    };
    let maker: Maker = match (noun, form) {
        ("", "") => any,
        ("Kernel", "") => kernel,
        ("Memcpy", "") => |context, call, words| context.draft(call, copy::family, "cudaMemcpy3DAsync", &words[..1]),
        ("Memcpy", "1D") => |context, call, words| context.draft(call, copy::family, "cudaMemcpyAsync", &words[..4]),
        ("Memcpy", "ToSymbol") => {
            |context, call, words| context.draft(call, symbol::family, "cudaMemcpyToSymbolAsync", &words[..5])
        }
        ("Memcpy", "FromSymbol") => {
            |context, call, words| context.draft(call, symbol::family, "cudaMemcpyFromSymbolAsync", &words[..5])
        }
        ("Memset", "") => set,
        ("Host", "") => host,
        ("ChildGraph", "") => |context, _, words| context.clone_graph(words[0]).map(Action::Child),
        ("Empty", "") => |_, _, _| Ok(Action::Empty),
        ("EventRecord", "") => |context, _, words| context.event(words[0]).map(|_| Action::RecordEvent(words[0])),
        ("EventWait", "") => |context, _, words| context.event(words[0]).map(|_| Action::AwaitEvent(words[0])),
        ("MemAlloc", "") => allocation,
        ("MemFree", "") => |context, _, words| context.graph_memory(words[0]).map(Action::Free),
        _ => return None,
    };
    Some((verb, maker))
}

fn serve(context: &mut Context, call: &Call) -> Answer {
    let Some((verb, make)) = parse(&call.name) else { return Ok(()) };
    if verb == Verb::Add {
        let [out, graph, dependencies, _, count, parameters] = match call.args() {
            _ if call.name == "cudaGraphAddNode" => context.with_edge_data(call, 3),
            [out, graph, dependencies, count, parameters] => [out, graph, dependencies, 0, count, parameters],
        };
        let after = context.read_handles(dependencies, count)?;
        let action = make(context, call, &[&[parameters], &call.words[5..]].concat())?;
        let node = context.add_node(call, graph, after, action)?;
        return context.write_word(out, node);
    }
    let action = make(context, call, &call.words[if verb == Verb::Set { 1 } else { 2 }..])?;
    let node = match call.args() {
        [node, _] if verb == Verb::Set => context.graphs.node(node)?,
        [executable, node] => context.graphs.executable(executable)?.graph.node(node)?,
    };
    if node.action.node_type() != action.node_type() {
        return Err(Code::INVALID_VALUE.because("is given a node of another type"));
    }
    let old = std::mem::replace(node, Node { action, call: Rc::new(call.clone()), ..node.clone() });
    context.graphs.discard_child(&old.action);
    Ok(())
}

/// From `cudaGraphNodeParams`: a type, and then that type's own struct.
fn any(context: &mut Context, call: &Call, words: &[u64]) -> Answer<Action> {
    let ([number, _, first], inner) = (context.read_words(words[0])?, words[0] + 16);
    let (noun, word) = match number as u32 {
        0 => ("Kernel", inner),
        1 => ("Memcpy", inner + 16),
        2 => ("Memset", inner),
        3 => ("Host", inner),
        4 => ("ChildGraph", first),
        5 => ("Empty", 0),
        6 => ("EventWait", first),
        7 => ("EventRecord", first),
        10 => ("MemAlloc", inner),
        11 => ("MemFree", first),
        _ => ("Other", 0),
    };
    match parse(&format!("cudaGraphAdd{noun}Node")) {
        Some((_, make)) => make(context, call, &[word]),
        None => {
            let message = "conditional nodes and semaphore nodes of a graph are not supported".into();
            Err(context.refuse(call, message, "make the decision on the host, between two launches"))
        }
    }
}

/// From `cudaKernelNodeParams`: the function, the grid, the block, the shared bytes and the arguments.
fn kernel(context: &mut Context, call: &Call, words: &[u64]) -> Answer<Action> {
    let ([function, _, _, _, shared, arguments, packed], at) = (context.read_words(words[0])?, words[0]);
    if arguments == 0 && packed != 0 {
        let message = "a kernel node with its arguments in `extra` is not supported".into();
        return Err(context.refuse(call, message, "list them in `kernelParams`"));
    }
    context.draft(
        call,
        launch::family,
        "cudaLaunchKernel",
        &[function, arguments, at + 8, at + 20, u64::from(shared as u32)],
    )
}

/// From `cudaMemsetParams`, whose elements have 1, 2 or 4 bytes.
fn set(context: &mut Context, call: &Call, words: &[u64]) -> Answer<Action> {
    let [to, pitch, packed, width, height] = context.read_words(words[0])?;
    let (value, size @ (1 | 2 | 4)) = (packed as u32, packed >> 32) else {
        return Err(Code::INVALID_VALUE.because("takes an `elementSize` of 1, 2 or 4"));
    };
    let words = [to, pitch, 0, width.saturating_mul(size), height];
    let zeros = context.queued_by(call, copy::family, "cudaMemset2DAsync", &words)?;
    Ok(Action::Work(Rc::new(Pattern { zeros, value, size }), 0))
}

fn host(context: &mut Context, call: &Call, words: &[u64]) -> Answer<Action> {
    let [function, data] = context.read_words(words[0])?;
    context.draft(call, callback::family, "cudaLaunchHostFunc", &[0, function, data])
}

/// From `cudaMemAllocNodeParams`, which ends with the size and a place for the address.
fn allocation(context: &mut Context, call: &Call, words: &[u64]) -> Answer<Action> {
    let [.., bytes] = context.read_words::<14>(words[0])?;
    context.allocation_node(call, words[0] + 14 * 8, bytes)
}

impl Context {
    fn draft(&mut self, call: &Call, family: Family, name: &str, words: &[u64]) -> Answer<Action> {
        self.queued_by(call, family, name, words).map(|work| Action::Work(work, words[0]))
    }

    /// The work that another call would queue, given these arguments and zeros after them.
    fn queued_by(&mut self, call: &Call, family: Family, name: &str, words: &[u64]) -> Answer<Rc<dyn Work>> {
        let mut inner = Call { name: name.into(), words: [0; _], ..call.clone() };
        inner.words[..words.len()].copy_from_slice(words);
        self.graphs.draft = Some(Vec::new());
        let served = family(name).map_or(Ok(()), |handler| handler(self, &inner));
        let work = self.graphs.draft.take().and_then(|mut queued| queued.pop());
        served.and_then(|()| work.ok_or_else(|| Code::INVALID_VALUE.because("is given a size of 0")))
    }
}

impl Node {
    pub(super) fn can_be_disabled(&self) -> bool {
        matches!(self.action.node_type(), Type::Kernel | Type::Copy | Type::Set)
    }
}
