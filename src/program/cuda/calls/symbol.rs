//! `__device__`, `__constant__` and `__managed__` variables, which the host names by the address of a stand-in.

use super::Handler;
use super::allocate::{Allocation, Space};
use super::transfer::{Direction, Region, Shape};
use crate::program::cuda::Context;
use crate::program::cuda::code::{Answer, Code};
use crate::program::cuda::host::Call;
use crate::sim::Label;

#[derive(Clone, Copy)]
pub struct Variable {
    /// On the device.
    pub address: u64,
    pub bytes: u64,
}

pub fn family(name: &str) -> Option<Handler> {
    Some(match name {
        "cudaMemcpyToSymbol" | "cudaMemcpyToSymbolAsync" => copy_to,
        "cudaMemcpyFromSymbol" | "cudaMemcpyFromSymbolAsync" => copy_from,
        "cudaGetSymbolAddress" => address,
        "cudaGetSymbolSize" => size,
        _ => return None,
    })
}

pub fn register(context: &mut Context, call: &Call) -> Answer {
    let [module, stand_in, _, name, _, bytes] = call.args();
    let symbol = context.read_string(name);
    let plain = cpp_demangle::Symbol::new(&symbol).map_or(symbol.clone(), |name| name.to_string());
    let label = Label { name: plain.rsplit("::").next().unwrap_or_default().into(), element_bytes: None };
    // The compiler drops a variable that no kernel uses, and the host may still copy to it.
    let address = match context.gpu.program.variable(&context.symbol(module, name)) {
        Some(extent) => extent.start.0,
        None => context.reserve(call, bytes, &label)?,
    };
    let space = if call.name.contains("Managed") { Space::Managed } else { Space::Device };
    context.adopt(call, address, Allocation { bytes, space, label, made_at: None })?;
    if let Some((_, holder)) = context.symbols.variable_at(call, stand_in).filter(|_| space == Space::Device) {
        context.name(address, holder);
    }
    // Host code reaches a managed variable through a pointer, so that its address there is the device's.
    let key = if space == Space::Managed { context.write_word(stand_in, address).map(|()| address)? } else { stand_in };
    context.variables.insert(key, Variable { address, bytes });
    Ok(())
}

fn copy_to(context: &mut Context, call: &Call) -> Answer {
    let [symbol, from, bytes, offset, kind, stream] = call.args();
    let (to, way) = (range(context, symbol, offset, bytes)?, direction(kind, Direction::ToHost)?);
    context.copy(call, to, Region::linear(from), Shape::linear(bytes), way, stream)
}

fn copy_from(context: &mut Context, call: &Call) -> Answer {
    let [to, symbol, bytes, offset, kind, stream] = call.args();
    let (from, way) = (range(context, symbol, offset, bytes)?, direction(kind, Direction::ToDevice)?);
    context.copy(call, Region::linear(to), from, Shape::linear(bytes), way, stream)
}

fn address(context: &mut Context, call: &Call) -> Answer {
    context.write_word(call.words[0], find(context, call.words[1])?.address)
}

fn size(context: &mut Context, call: &Call) -> Answer {
    context.write_word(call.words[0], find(context, call.words[1])?.bytes)
}

fn find(context: &Context, symbol: u64) -> Answer<Variable> {
    context.variables.get(&symbol).copied().ok_or_else(|| {
        let failure = Code::INVALID_SYMBOL.because("is not given a `__device__` or `__constant__` variable");
        failure.help("pass the variable itself, with no `&` and no quotes")
    })
}

fn range(context: &Context, symbol: u64, offset: u64, bytes: u64) -> Answer<Region> {
    let variable = find(context, symbol)?;
    context.check_fits(variable.address, offset.saturating_add(bytes), "reaches through")?;
    Ok(Region::linear(variable.address + offset))
}

fn direction(kind: u64, backwards: Direction) -> Answer<Direction> {
    match Direction::new(kind)? {
        way if way == backwards || super::int(kind) == 0 => {
            Err(Code::INVALID_DIRECTION.because("is given a direction that puts the variable on the host"))
        }
        way => Ok(way),
    }
}

impl Context {
    /// The variable whose stand-in holds a host address.
    pub fn variable_at(&self, address: u64) -> Option<Variable> {
        let (start, variable) = self.variables.range(..=address).next_back()?;
        (address - start < variable.bytes).then_some(*variable)
    }

    /// Reads a C string that the compiler put in the program.
    pub fn read_string(&self, address: u64) -> String {
        const PIECE: u64 = 256;
        let mut text = Vec::new();
        // No piece crosses a page, so none reaches past the memory that holds the string.
        while !text.contains(&0) {
            let at = address + text.len() as u64;
            text.extend(self.read(at, (PIECE - at % PIECE) as usize).unwrap_or(vec![0]));
        }
        String::from_utf8_lossy(text.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
    }
}
