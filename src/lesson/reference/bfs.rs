//! `steps` steps of a breadth-first search, from the vertices that have 0 in `levels[n]`. The others have -1 there.
//!
//! The edges of vertex v lead to `edges[starts[v]..starts[v + 1]]`. Gives `levels`, and how many each level has in `sizes`.

use super::{Answer, Array, Problem, zeros};

pub(super) fn answer(problem: &Problem) -> Answer {
    let (n, m, steps) = (problem.count("n")?, problem.count("m")?, problem.count("steps")?);
    let (starts, edges) = (problem.indices("starts", n + 1, m + 1)?, problem.indices("edges", m, n)?);
    if !starts.is_sorted() {
        return Err("`starts` must not decrease".to_owned().into());
    }
    let (mut levels, mut sizes): (Vec<i32>, Vec<i32>) = (problem.input("levels", n)?.to_vec(), zeros(steps + 1)?);
    let mut frontier: Vec<usize> = (0..n).filter(|&vertex| levels[vertex] == 0).collect();
    sizes[0] = frontier.len() as i32;
    for (level, size) in (1..).zip(&mut sizes[1..]) {
        for vertex in std::mem::take(&mut frontier) {
            for &neighbour in &edges[starts[vertex] as usize..starts[vertex + 1] as usize] {
                if levels[neighbour as usize] == -1 {
                    levels[neighbour as usize] = level;
                    frontier.push(neighbour as usize);
                }
            }
        }
        *size = frontier.len() as i32;
    }
    Ok(vec![("levels", Array::of(&levels)), ("sizes", Array::of(&sizes))])
}
