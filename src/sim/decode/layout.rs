//! Orders a function's basic blocks so that running the lanes with the lowest address first reconverges them.
//!
//! That holds if every edge goes forward but for one back edge a loop, and each loop's blocks lie together: lanes that
//! have left a branch or a loop then wait, further on, for those still in it. nvcc's own order does not promise this.

use std::ops::Range;

use crate::sim::kernel::{Action, Cost, Op, Pc, Slots};

/// A function's basic blocks.
pub(super) struct Graph {
    pub blocks: Vec<Range<usize>>,
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// The block of each operation.
    pub block_of: Vec<usize>,
}

/// Whether the next operation can follow this one.
pub(super) fn falls_through(op: &Op) -> bool {
    op.guard.is_some() || !matches!(op.action, Action::Branch { .. } | Action::Return | Action::Exit | Action::Trap)
}

pub(super) fn target(op: &Op) -> Option<usize> {
    if let Action::Branch { target, .. } = op.action { Some(target as usize) } else { None }
}

impl Graph {
    /// The last operation must not fall through.
    pub fn new(ops: &[Op]) -> Self {
        let ends = (0..ops.len()).filter(|&pc| target(&ops[pc]).is_some() || !falls_through(&ops[pc])).map(|pc| pc + 1);
        let mut bounds: Vec<_> = ends.chain(ops.iter().filter_map(target)).chain([0]).collect();
        bounds.sort_unstable();
        bounds.dedup();
        let blocks: Vec<_> = bounds.windows(2).map(|pair| pair[0]..pair[1]).collect();
        let block_of: Vec<_> =
            blocks.iter().enumerate().flat_map(|(index, block)| block.clone().map(move |_| index)).collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        let mut successors = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            let last = &ops[block.end - 1];
            let next: Vec<_> = target(last)
                .map(|pc| block_of[pc])
                .into_iter()
                .chain(falls_through(last).then_some(index + 1))
                .collect();
            next.iter().for_each(|&successor| predecessors[successor].push(index));
            successors.push(next);
        }
        Self { blocks, successors, predecessors, block_of }
    }

    /// Of `count` blocks, those that `first` leads to, each before its `successors` except along back edges.
    pub fn reverse_postorder<'a>(count: usize, first: usize, successors: impl Fn(usize) -> &'a [usize]) -> Vec<usize> {
        let (mut order, mut seen, mut stack) = (Vec::new(), vec![false; count], vec![(first, 0)]);
        seen[first] = true;
        while let Some((block, edge)) = stack.pop() {
            let Some(&next) = successors(block).get(edge) else {
                order.push(block);
                continue;
            };
            stack.push((block, edge + 1));
            if !std::mem::replace(&mut seen[next], true) {
                stack.push((next, 0));
            }
        }
        order.reverse();
        order
    }
}

/// Something to place: a block, or the one back edge of the loop with this header.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Block(usize),
    Latch(usize),
}

pub(super) fn arrange(ops: Vec<Op>) -> Vec<Op> {
    let graph = Graph::new(&ops);
    let order = Graph::reverse_postorder(graph.blocks.len(), 0, |block| &graph.successors[block]);
    let mut rank = vec![None; graph.blocks.len()];
    order.iter().enumerate().for_each(|(position, &block)| rank[block] = Some(position));

    // Sorting by the ranks of a block's enclosing loop headers, then its own, keeps each loop together.
    let mut paths = vec![Vec::new(); graph.blocks.len()];
    let mut pieces = Vec::new();
    let mut has_latch = vec![false; graph.blocks.len()];
    for (position, &header) in order.iter().enumerate() {
        paths[header].push(position);
        pieces.push((paths[header].clone(), Piece::Block(header)));
        let inside = |block: &usize| rank[*block] >= Some(position);
        let mut stack: Vec<_> = graph.predecessors[header].iter().copied().filter(inside).collect();
        if stack.len() > 1 {
            has_latch[header] = true;
            pieces.push(([&paths[header][..], &[usize::MAX]].concat(), Piece::Latch(header)));
        }
        while let Some(block) = stack.pop() {
            if paths[block].last() != Some(&position) {
                paths[block].push(position);
                stack.extend(graph.predecessors[block].iter().copied().filter(inside));
            }
        }
    }
    pieces.sort_unstable();
    let pieces: Vec<_> = pieces.into_iter().map(|(_, piece)| piece).collect();
    let edge = |from: usize, to: usize| {
        if has_latch[to] && rank[from] >= rank[to] { Piece::Latch(to) } else { Piece::Block(to) }
    };
    emit(ops, &graph, &pieces, edge)
}

fn emit(ops: Vec<Op>, graph: &Graph, pieces: &[Piece], edge: impl Fn(usize, usize) -> Piece) -> Vec<Op> {
    let last_lines: Vec<_> = graph.blocks.iter().map(|block| ops[block.end - 1].at).collect();
    let mut ops: Vec<_> = ops.into_iter().map(Some).collect();
    let (mut arranged, mut jumps) = (Vec::<Op>::new(), Vec::new());
    let mut starts = std::collections::BTreeMap::new();
    for (index, &piece) in pieces.iter().enumerate() {
        starts.insert(piece, arranged.len() as Pc);
        let (next, block) = match piece {
            Piece::Latch(header) => (Some(Piece::Block(header)), header),
            Piece::Block(block) => {
                arranged.extend(ops[graph.blocks[block].clone()].iter_mut().filter_map(Option::take));
                let last = &arranged[arranged.len() - 1];
                jumps.extend(target(last).map(|pc| (arranged.len() - 1, edge(block, graph.block_of[pc]))));
                (falls_through(last).then(|| edge(block, block + 1)), block)
            }
        };
        if let Some(next) = next.filter(|next| pieces.get(index + 1) != Some(next)) {
            jumps.push((arranged.len(), next));
            let (none, action) = (Slots::new(&[]), Action::Branch { target: 0, polls: false });
            arranged.push(Op {
                guard: None,
                dst: none.clone(),
                src: none,
                action,
                at: last_lines[block],
                cost: Cost::Free,
            });
        }
    }
    for (pc, piece) in jumps {
        arranged[pc].action = Action::Branch { target: starts[&piece], polls: false };
    }
    arranged
}
