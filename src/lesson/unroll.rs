//! Runs a plan's loops and arithmetic for one case, which leaves a flat workload for a device.

use std::collections::BTreeMap;

use super::plan::{Argument, Launch, Statement};
use super::{Buffer, Element, Expr, Params, Plan};
use crate::device::{self, Arg, Call, Step, Workload};
use crate::sim::Dim3;

/// The most statements and loop turns that one plan may execute.
const MAX_STATEMENTS: u32 = 20_000;

/// A plan made concrete for one case.
#[derive(Clone, Debug)]
pub(crate) struct Unrolled {
    /// Its buffers are those that the plan names.
    pub workload: Workload,
    /// The name of the output that each of the workload's results holds. After a swap that is not the buffer's own name.
    pub outputs: Vec<String>,
    /// The type of each of the workload's buffers.
    pub types: Vec<Element>,
    /// How many statements it took.
    pub(super) executed: u32,
}

impl Plan {
    pub(crate) fn unroll(&self, declared: &[Buffer], params: &Params) -> Result<Unrolled, String> {
        let mut host = Host {
            declared,
            params: params.clone(),
            pointers: BTreeMap::new(),
            workload: Workload::default(),
            types: Vec::new(),
            executed: 0,
        };
        host.run(&self.statements)?;
        let named = |buffer: &Buffer| Some((buffer.name.clone(), *host.pointers.get(&buffer.name)?));
        let (outputs, results): (Vec<_>, _) = declared.iter().filter(|buffer| buffer.output).filter_map(named).unzip();
        if outputs.is_empty() {
            return Err("the plan names no output buffer, so there is nothing to compare".into());
        }
        Ok(Unrolled {
            workload: Workload { results, ..host.workload },
            outputs,
            types: host.types,
            executed: host.executed,
        })
    }
}

struct Host<'a> {
    declared: &'a [Buffer],
    params: Params,
    /// Which of the workload's buffers each name points at now.
    pointers: BTreeMap<String, usize>,
    workload: Workload,
    types: Vec<Element>,
    executed: u32,
}

impl Host<'_> {
    fn run(&mut self, statements: &[Statement]) -> Result<(), String> {
        self.executed += 1 + statements.len() as u32;
        if self.executed > MAX_STATEMENTS {
            return Err(format!("the plan runs more than {MAX_STATEMENTS} statements; shorten its loops"));
        }
        statements.iter().try_for_each(|statement| self.execute(statement))
    }

    fn execute(&mut self, statement: &Statement) -> Result<(), String> {
        match statement {
            Statement::Let(name, value) => {
                self.params.insert(name.clone(), value.eval(&self.params)?);
            }
            Statement::Scratch(_, name, _) if self.is_buffer(name) => {
                return Err(format!("there is already a buffer named `{name}`"));
            }
            Statement::Scratch(ty, name, len) => {
                self.allocate(name, *ty, len, false)?;
            }
            Statement::Zero(name) => {
                let buffer = self.writable(name)?;
                self.workload.steps.push(Step::Zero(buffer));
            }
            Statement::Copy { to, from } => {
                let (to, from) = (self.writable(to)?, self.pointer(from)?);
                self.alike(to, from)?;
                self.workload.steps.push(Step::Copy { to, from });
            }
            Statement::Swap(first, second) => {
                let (a, b) = (self.pointer(first)?, self.pointer(second)?);
                self.alike(a, b)?;
                (self.workload.buffers[a].read_only, self.workload.buffers[b].read_only) = (false, false);
                self.pointers.extend([(first.clone(), b), (second.clone(), a)]);
            }
            Statement::For { counter, from, to, body } => {
                for value in from.eval(&self.params)?..to.eval(&self.params)? {
                    self.params.insert(counter.clone(), value);
                    self.run(body)?;
                }
            }
            Statement::While(condition, body) => {
                while condition.eval(&self.params)? != 0 {
                    self.run(body)?;
                }
            }
            Statement::Launch(launch) | Statement::Call(launch) => {
                let call = self.call(launch).map_err(|error| format!("launching `{}`: {error}", launch.kernel))?;
                self.workload.steps.push(Step::Launch(call));
            }
        }
        Ok(())
    }

    fn call(&mut self, launch: &Launch) -> Result<Call, String> {
        let args = launch.args.iter().map(|argument| match argument {
            Argument::Name(name, _) if self.is_buffer(name) => self.pointer(name).map(Arg::Buffer),
            Argument::Name(name, value) if value.eval(&self.params).is_err() => {
                Err(format!("`{name}` is neither a buffer nor a parameter"))
            }
            Argument::Name(_, value) | Argument::Int(value) => self.narrow(value).map(Arg::Int),
            Argument::Long(value) => value.eval(&self.params).map(Arg::Long),
            Argument::Float(value) => Ok(Arg::Float(*value)),
        });
        Ok(Call {
            args: args.collect::<Result<_, _>>()?,
            kernel: launch.kernel.clone(),
            grid: self.shape(&launch.grid)?,
            block: self.shape(&launch.block)?,
            shared_bytes: self.narrow(&launch.shared_bytes)?,
        })
    }

    fn shape(&self, extents: &[Expr]) -> Result<Dim3, String> {
        let extent = |axis: usize| extents.get(axis).map_or(Ok(1), |extent| self.narrow(extent));
        Ok(Dim3 { x: extent(0)?, y: extent(1)?, z: extent(2)? })
    }

    fn narrow<T: TryFrom<i64>>(&self, expr: &Expr) -> Result<T, String> {
        let value = expr.eval(&self.params)?;
        T::try_from(value).map_err(|_| format!("{value} does not fit a `{}`", std::any::type_name::<T>()))
    }

    fn is_buffer(&self, name: &str) -> bool {
        self.pointers.contains_key(name) || self.declared.iter().any(|buffer| buffer.name == name)
    }

    /// A declared buffer is allocated when the plan first names it.
    fn pointer(&mut self, name: &str) -> Result<usize, String> {
        if let Some(&buffer) = self.pointers.get(name) {
            return Ok(buffer);
        }
        let buffer = self.declared.iter().find(|buffer| buffer.name == name);
        let buffer = buffer.ok_or_else(|| format!("`{name}` is not a buffer"))?;
        self.allocate(name, buffer.element, &buffer.len, !buffer.output)
    }

    /// A buffer that the host itself writes is no input to guard.
    fn writable(&mut self, name: &str) -> Result<usize, String> {
        let buffer = self.pointer(name)?;
        self.workload.buffers[buffer].read_only = false;
        Ok(buffer)
    }

    fn allocate(&mut self, name: &str, ty: Element, len: &Expr, read_only: bool) -> Result<usize, String> {
        let len = len.elements(&self.params).map_err(|error| format!("`{name}`: {error}"))?;
        let (element_bytes, bytes) = (ty.bytes() as u32, len * ty.bytes() as u64);
        let buffer = self.workload.buffers.len();
        self.workload.buffers.push(device::Buffer { name: name.into(), element_bytes, bytes, read_only });
        self.types.push(ty);
        self.pointers.insert(name.into(), buffer);
        Ok(buffer)
    }

    fn alike(&self, a: usize, b: usize) -> Result<(), String> {
        let (a, b) = (&self.workload.buffers[a], &self.workload.buffers[b]);
        if a.bytes == b.bytes { Ok(()) } else { Err(format!("`{}` and `{}` differ in size", a.name, b.name)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unroll(text: &str) -> Result<Unrolled, String> {
        let grid = toml::from_str("name = 'grid'\ntype = 'f32'\nlen = 'n'\noutput = true").unwrap();
        Plan::try_from(text.to_owned())?.unroll(&[grid], &Params::from([("n".into(), 10)]))
    }

    #[test]
    fn a_swap_in_a_loop_moves_the_output() {
        let plan = "scratch f32 next[n] // the other half\n\
                    for t in 0..3 { step<<<dim3(ceil_div(n, 4), 2), 4, 16>>>(grid, next, t, -0.25f, i64(n)); \
                    swap(grid, next); }";
        let Unrolled { workload, outputs, .. } = unroll(plan).unwrap();
        assert_eq!((workload.steps.len(), workload.results, outputs), (3, vec![0], vec!["grid".to_owned()]));
        let args = vec![Arg::Buffer(0), Arg::Buffer(1), Arg::Int(1), Arg::Float(-0.25), Arg::Long(10)];
        let (grid, block) = (Dim3 { x: 3, y: 2, z: 1 }, Dim3::linear(4));
        assert_eq!(
            workload.steps[1],
            Step::Launch(Call { kernel: "step".into(), grid, block, shared_bytes: 16, args })
        );
    }

    #[test]
    fn host_code_may_be_spelled_as_in_c() {
        let workload = |plan| unroll(plan).unwrap().workload;
        let in_c = "scratch float t[n]; int e = 3; k<<<e-1, 1, sizeof(int)>>>(grid, 1e-1f, .5F, -2.5E+1, e);";
        assert_eq!(workload(in_c).steps, workload("scratch f32 t[n] k<<<2, 1, 4>>>(grid, 0.1, 0.5, -25.0, 3)").steps);
    }

    #[test]
    fn a_while_loop_sees_each_let() {
        let workload =
            unroll("let left = n while left > 1 { fold<<<1, left>>>(grid) let left = left / 2 }").unwrap().workload;
        assert_eq!(workload.steps.len(), 3);
    }

    #[test]
    fn mistakes_are_named() {
        let error = |text| unroll(text).unwrap_err();
        assert!(error("while 1 {}").contains("more than 20000 statements"));
        assert_eq!(error("k<<<1, 1>>>(gird)"), "launching `k`: `gird` is neither a buffer nor a parameter");
        assert_eq!(error("k<<<1, 1>>(grid)"), "expected `>>>` at the end");
        assert_eq!(error("scratch f32 b[3] swap(grid, b)"), "`grid` and `b` differ in size");
        assert!(error("k<<<1, 1>>>(n)").contains("no output"));
    }
}
