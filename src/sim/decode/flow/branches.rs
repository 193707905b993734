//! Control dependence: which operations a branch decides on.
//!
//! They are those between it and its immediate post-dominator, found as by Cooper, Harvey and Kennedy (2001).

use crate::sim::decode::layout::Graph;
use crate::sim::kernel::{Action, Op};

pub(super) struct Branches {
    graph: Graph,
    /// For each block, the first that all its paths to a return pass through. One past the last block stands for the
    /// return itself, and a block that never returns has none.
    joins: Vec<Option<usize>>,
}

impl Branches {
    pub fn new(ops: &[Op]) -> Self {
        let graph = Graph::new(ops);
        let exit = graph.blocks.len();
        let returns = |block: &usize| matches!(ops[graph.blocks[*block].end - 1].action, Action::Return | Action::Exit);
        let last_blocks: Vec<_> = (0..exit).filter(returns).collect();
        let order =
            Graph::reverse_postorder(exit + 1, exit, |block| graph.predecessors.get(block).unwrap_or(&last_blocks));
        let mut rank = vec![0; exit + 1];
        order.iter().enumerate().for_each(|(position, &block)| rank[block] = position);

        let mut joins = vec![None; exit + 1];
        joins[exit] = Some(exit);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in &order[1..] {
                let common = |mut a: usize, mut b: usize| {
                    while a != b {
                        let farther = if rank[a] > rank[b] { &mut a } else { &mut b };
                        *farther = joins[*farther].unwrap_or(exit);
                    }
                    a
                };
                let next = graph.successors[*block].iter().copied().chain(returns(block).then_some(exit));
                let join = next.filter(|&next| joins[next].is_some()).reduce(common);
                changed |= std::mem::replace(&mut joins[*block], join) != join;
            }
        }
        Self { graph, joins }
    }

    /// Where the two sides of the branch at `pc` come together again, unless one of them returns first.
    pub fn join(&self, pc: usize) -> Option<usize> {
        Some(self.graph.blocks.get(self.joins[self.graph.block_of[pc]]?)?.start)
    }

    /// The first operation of each side of the branch at `pc`.
    pub fn sides(&self, pc: usize) -> impl Iterator<Item = usize> {
        self.graph.successors[self.graph.block_of[pc]].iter().map(|&block| self.graph.blocks[block].start)
    }

    /// The operations that the branch at `pc` decides on, on either side.
    pub fn region(&self, pc: usize) -> Vec<usize> {
        self.walk(pc, self.sides(pc), |_| false)
    }

    /// The part of a branch's region that lies on the paths from `starts`, each of which ends at its first `is_last`.
    pub fn walk(
        &self,
        pc: usize,
        starts: impl IntoIterator<Item = usize>,
        is_last: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let Graph { blocks, successors, block_of, .. } = &self.graph;
        let mut seen = rustc_hash::FxHashSet::from_iter(self.joins[block_of[pc]]);
        let (mut open, mut met) = (starts.into_iter().map(|start| block_of[start]).collect::<Vec<_>>(), Vec::new());
        while let Some(block) = open.pop() {
            if seen.insert(block) {
                let last = blocks[block].clone().find(|&pc| is_last(pc));
                met.extend(blocks[block].start..last.map_or(blocks[block].end, |last| last + 1));
                open.extend(successors[block].iter().filter(|_| last.is_none()));
            }
        }
        met
    }
}
