//! Lowers IR to PTX, an instruction at a time, in the place of the NVPTX back end that our clang lacks.
//!
//! It does the three things of that back end which the simulator can tell: it finds which memory a pointer is into, joins
//! neighbouring accesses into vectors, and marks read-only loads. The PTX is for the simulator, and not for a GPU.

/// Adds a line of PTX to a [`Writer`](writer::Writer).
macro_rules! emit {
    ($writer:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $writer.push(&line)
    }};
}

mod arithmetic;
mod calls;
mod control;
mod intrinsics;
mod memory;
mod pointers;
mod vectors;
mod writer;

use crate::ir::{Module, Operand, Result, Value, Variable, refuse};
use pointers::Space;

/// Larger tables with starting values would take the page too long.
const MAX_INITIAL_BYTES: u64 = 1 << 20;

/// `file` is what findings will call the source.
pub fn lower(module: &Module, file: &str) -> Result<String> {
    let mut ptx = format!(".version 8.0\n.target sm_80\n.address_size 64\n.file 1 {file:?}\n");
    for variable in &module.variables {
        ptx += &declare(variable)?;
    }
    for function in &module.functions {
        ptx += &control::function(module, function).map_err(|refusal| refusal.at(function.line))?;
    }
    Ok(ptx)
}

fn declare(variable: &Variable) -> Result<String> {
    let Variable { name, ty, align, initial, .. } = variable;
    let head = format!("{} .align {align} .b8 {name}", Space::of(variable).suffix());
    let value = match initial {
        None => return Ok(format!(".extern {head}[];\n")),
        Some(Value::Undefined | Value::Bits(0)) => return Ok(format!("{head}[{}];\n", ty.bytes())),
        Some(_) if ty.bytes() > MAX_INITIAL_BYTES => return refuse("more than 1 MiB of starting values"),
        Some(value) => Operand { ty: ty.clone(), value: value.clone() },
    };
    let mut bytes = vec!["0".to_owned(); ty.bytes() as usize];
    for ((offset, ty), scalar) in ty.scalars().into_iter().zip(value.scalars()) {
        for (shift, byte) in (0..ty.bits()).step_by(8).zip(&mut bytes[offset as usize..]) {
            match &scalar.value {
                Value::Bits(bits) => *byte = (bits >> shift & 0xff).to_string(),
                Value::Symbol(name, offset) => *byte = format!("{:#x}(generic({name})+{offset})", 0xffu64 << shift),
                _ => {}
            }
        }
    }
    Ok(format!("{head}[{}] = {{{}}};\n", bytes.len(), bytes.join(", ")))
}
