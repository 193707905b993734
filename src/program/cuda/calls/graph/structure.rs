//! Makes, copies and destroys graphs, and changes and lists their edges.

use super::{Graph, NOT_SUPPORTED, unknown};
use crate::finding::{Finding, Kind};
use crate::program::cuda::Context;
use crate::program::cuda::calls::{Handler, flags};
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::Call;

pub fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaGraphCreate" => |context, call| {
            flags(call.words[1], 0)?;
            let made = context.new_graph(Graph::default());
            context.write_word(call.words[0], made)
        },
        "cudaGraphClone" => |context, call| {
            let made = context.clone_graph(call.words[1])?;
            context.write_word(call.words[0], made)
        },
        "cudaGraphDestroy" => |context, call| {
            let graph = context.graphs.graphs.remove(&call.words[0]).ok_or_else(|| unknown("a graph"))?;
            context.graphs.discard(graph);
            Ok(())
        },
        "cudaGraphNodeGetType" => |context, call| {
            let node_type = context.graphs.node(call.words[0])?.action.node_type();
            context.write_int(call.words[1], node_type as i32)
        },
        "cudaGraphNodeGetContainingGraph" => {
            |context, call| context.write_word(call.words[1], context.graphs.owner(call.words[0])?)
        }
        "cudaGraphNodeFindInClone" => find_in_clone,
        "cudaGraphDestroyNode" => destroy_node,
        "cudaGraphAddDependencies" | "cudaGraphRemoveDependencies" => change_edges,
        "cudaGraphGetNodes" | "cudaGraphGetRootNodes" => list_nodes,
        "cudaGraphNodeGetDependencies" | "cudaGraphNodeGetDependentNodes" => list_neighbours,
        "cudaGraphGetEdges" => list_edges,
        "cudaGraphDebugDotPrint" => draw,
        _ => return None,
    })
}

fn find_in_clone(context: &mut Context, call: &Call) -> Answer {
    let [out, original, clone] = call.args();
    let found = context.graphs.graph(clone)?.0.iter().find(|node| node.original == original).map(|node| node.handle);
    context.write_word(
        out,
        found.ok_or_else(|| Code::INVALID_VALUE.because("is given a graph that has no clone of this node"))?,
    )
}

/// A graph that may lose a node or an edge.
fn shrinkable(context: &mut Context, graph: u64) -> Answer<&mut Graph> {
    let graph = context.graphs.graph(graph)?;
    if graph.has_memory_nodes() {
        return Err(NOT_SUPPORTED.because("cannot remove anything from a graph that allocates or frees memory"));
    }
    Ok(graph)
}

fn destroy_node(context: &mut Context, call: &Call) -> Answer {
    let [handle] = call.args();
    let graph = shrinkable(context, context.graphs.owner(handle)?)?;
    let node = graph.0.remove(graph.position(handle)?);
    graph.0.iter_mut().for_each(|node| node.after.retain(|&before| before != handle));
    context.graphs.discard(Graph(vec![node]));
    Ok(())
}

fn change_edges(context: &mut Context, call: &Call) -> Answer {
    let [graph, from, to, _, count] = context.with_edge_data(call, 3);
    let edges = context.read_handles(from, count)?.into_iter().zip(context.read_handles(to, count)?);
    let adds = call.name.contains("Add");
    let graph = if adds { context.graphs.graph(graph)? } else { shrinkable(context, graph)? };
    for (from, to) in edges {
        let after = graph.position(from).and_then(|_| graph.node(to)).map(|node| &mut node.after)?;
        match (adds, after.contains(&from)) {
            _ if from == to => return Err(Code::INVALID_VALUE.because("is given an edge from a node to itself")),
            (true, false) => after.push(from),
            (false, true) => after.retain(|&before| before != from),
            (true, true) => return Err(Code::INVALID_VALUE.because("is given an edge that the graph has already")),
            (false, false) => return Err(Code::INVALID_VALUE.because("is given an edge that the graph does not have")),
        }
    }
    Ok(())
}

/// Fills arrays of the length that `count` points to, and stores how much there was. With no array it only counts.
fn give_lists(context: &mut Context, lists: &[(u64, &[u64])], count: u64) -> Answer {
    let (first, items) = lists[0];
    let room = if first == 0 { items.len() as u64 } else { context.read_words::<1>(count)?[0] };
    for &(out, items) in lists.iter().filter(|list| list.0 != 0) {
        (0..room).try_for_each(|index| {
            context.write_word(out + 8 * index, items.get(index as usize).copied().unwrap_or(0))
        })?;
    }
    context.write_word(count, room.min(items.len() as u64))
}

fn list_nodes(context: &mut Context, call: &Call) -> Answer {
    let [graph, out, count] = call.args();
    let wanted =
        context.graphs.graph(graph)?.0.iter().filter(|node| !call.name.contains("Root") || node.after.is_empty());
    let nodes: Vec<_> = wanted.map(|node| node.handle).collect();
    give_lists(context, &[(out, &nodes)], count)
}

fn edges(graph: &Graph) -> (Vec<u64>, Vec<u64>) {
    graph.0.iter().flat_map(|node| node.after.iter().map(|&before| (before, node.handle))).unzip()
}

fn list_neighbours(context: &mut Context, call: &Call) -> Answer {
    let [node, out, data, count] = context.with_edge_data(call, 2);
    let (from, to) = edges(context.graphs.graph(context.graphs.owner(node)?)?);
    let (near, far) = if call.name.ends_with("Dependencies") { (to, from) } else { (from, to) };
    let found: Vec<_> = near.into_iter().zip(far).filter(|edge| edge.0 == node).map(|edge| edge.1).collect();
    give_lists(context, &[(out, &found), (data, &[])], count)
}

fn list_edges(context: &mut Context, call: &Call) -> Answer {
    let [graph, from_out, to_out, data, count] = context.with_edge_data(call, 3);
    let (from, to) = edges(context.graphs.graph(graph)?);
    give_lists(context, &[(from_out, &from), (to_out, &to), (data, &[])], count)
}

/// A context opens no file, so the drawing is not made.
fn draw(context: &mut Context, call: &Call) -> Answer {
    context.graphs.graph(call.words[0])?;
    let finding = Finding::warning(Kind::ApiError, "`cudaGraphDebugDotPrint` writes no file on the simulator");
    context.report(finding, &call.stack, "");
    Ok(())
}
