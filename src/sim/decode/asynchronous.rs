//! Decodes `cp.async` and `mbarrier`.
//!
//! A copy becomes loads and a store that are marked as asynchronous: see `exec/copies.rs`. An `mbarrier` orders memory
//! through ordinary atomics on its two words. An arrival releases through the word of its phase's parity, and a wait
//! that succeeds acquires that word, so a thread learns nothing from the arrivals of the next phase.

use super::Lowering;
use crate::ptx::{Operand, Space, Type};
use crate::sim::alu::{self, Compute, Flow};
use crate::sim::kernel::{Action, AsyncOp, Effect, Guard, MemoryOp, Scope, Slot, Strength, Update};

const U32: Type = Type::Unsigned(32);
const U64: Type = Type::Unsigned(64);

pub(super) fn lower(it: &mut Lowering<'_>) -> Option<()> {
    if it.name() == "mbarrier" {
        return mbarrier(it);
    }
    it.flag("async").then_some(())?;
    match (it.one_of(&["commit_group", "wait_group", "wait_all", "mbarrier", "ca", "cg"])?, it.operands) {
        ("commit_group", []) => step(it, AsyncOp::Commit, &[]),
        ("wait_group", &[Operand::Integer(newest)]) => step(it, AsyncOp::Wait(newest as usize), &[]),
        ("wait_all", []) => [AsyncOp::Commit, AsyncOp::Wait(0)].into_iter().for_each(|op| step(it, op, &[])),
        ("mbarrier", [_]) => {
            (it.flag("arrive") && it.flag("b64")).then_some(())?;
            let (address, one) = (it.address(0)?, it.constant(1));
            step(it, AsyncOp::AwaitCopies, &[address]);
            release(it, address);
            if it.flag("noinc") {
                step(it, AsyncOp::Arrive { leaves: false }, &[address, one]);
            }
        }
        ("ca" | "cg", _) => copy(it)?,
        _ => return None,
    }
    Some(())
}

fn step(it: &mut Lowering<'_>, op: AsyncOp, src: &[Slot]) {
    it.emit(Action::Async(op), &[], src);
}

/// A predicate on one value, as a guard.
fn when(it: &mut Lowering<'_>, value: Slot, test: impl Fn(u32) -> bool + Send + Sync + 'static) -> Guard {
    let compute = Compute::vector(move |value, _, _| test(value as u32).into());
    Guard { slot: it.temporary(compute, Type::Pred, &[value]), negated: false }
}

fn copy(it: &mut Lowering<'_>) -> Option<()> {
    it.drop_cache_policy();
    it.one_of(&["L2::64B", "L2::128B", "L2::256B"]);
    (it.modifier(Space::named)? == Space::Shared && it.flag("global")).then_some(())?;
    let (to, from) = (it.address(0)?, it.address(1)?);
    let &Operand::Integer(bytes @ (4 | 8 | 16)) = it.operand(2)? else { return None };
    let words: Vec<_> = (0..bytes / 4).map(|_| it.temporary(alu::copy(), U32, &[Slot::ZERO])).collect();
    let access = |effect, space| MemoryOp { components: bytes as u32 / 4, ..asynchronous(effect, space, U32) };
    let load = Action::Memory(access(Effect::Load, Space::Global));
    match it.operand(3) {
        None => it.emit(load, &words, &[from]),
        Some(&Operand::Integer(valid)) if valid == bytes => it.emit(load, &words, &[from]),
        Some(ignores) if it.is_predicate(ignores) => {
            let guard = Guard { slot: it.source(ignores, Type::Pred)?, negated: true };
            it.emit_if(guard, load, &words, &[from]);
        }
        Some(valid) => {
            let valid = it.source(valid, U32)?;
            let whole = when(it, valid, move |valid| u64::from(valid) >= bytes);
            it.emit_if(whole, load, &words, &[from]);
            load_part(it, from, valid, &words);
        }
    }
    it.emit(Action::Memory(access(Effect::Store, Space::Shared)), &[], &[&[to], &words[..]].concat());
    Some(())
}

fn asynchronous(effect: Effect, space: Space, ty: Type) -> MemoryOp {
    MemoryOp { asynchronous: true, ..MemoryOp::plain(effect, Some(space), ty) }
}

/// Where fewer bytes are `valid` than `words` hold, reads exactly those: the whole words, then up to three bytes.
fn load_part(it: &mut Lowering<'_>, from: Slot, valid: Slot, words: &[Slot]) {
    let bytes = 4 * words.len() as u32;
    let load = |offset: u32, ty| {
        Action::Memory(MemoryOp { offset: offset.into(), ..asynchronous(Effect::Load, Space::Global, ty) })
    };
    for (offset, &word) in (0..bytes - 4).step_by(4).zip(words) {
        let guard = when(it, valid, move |valid| (offset + 4..bytes).contains(&valid));
        it.emit_if(guard, load(offset, U32), &[word], &[from]);
    }
    let last = it.temporary(Compute::vector(|from, valid, _| from.wrapping_add(valid & 12)), U64, &[from, valid]);
    let mut tail = Slot::ZERO;
    for offset in 0..3 {
        let guard = when(it, valid, move |valid| valid < bytes && valid % 4 > offset);
        let byte = it.temporary(alu::copy(), U32, &[Slot::ZERO]);
        it.emit_if(guard, load(offset, Type::Bits(8)), &[byte], &[last]);
        let insert = Compute::vector(move |tail, byte, _| tail | byte << (8 * offset));
        tail = it.temporary(insert.flowing(Flow::Moves { data: 2 }), U32, &[tail, byte]);
    }
    for (index, &word) in (0..).zip(words) {
        let choose = Compute::vector(move |word, tail, valid| if valid as u32 / 4 == index { tail } else { word });
        it.assign(choose.flowing(Flow::Moves { data: 2 }), U32, word, &[word, tail, valid]);
    }
}

fn mbarrier(it: &mut Lowering<'_>) -> Option<()> {
    it.flag("b64").then_some(())?;
    it.flag("cta");
    match it.one_of(&["init", "inval", "arrive", "arrive_drop", "test_wait", "try_wait", "pending_count"])? {
        "init" => {
            let (address, count) = (it.address(0)?, it.source(it.operand(1)?, U32)?);
            let store = MemoryOp::plain(Effect::Store, it.modifier(Space::named), U64);
            it.emit(Action::Memory(store), &[], &[address, Slot::ZERO]);
            step(it, AsyncOp::Init, &[address, count]);
        }
        "inval" => {
            it.modifier(Space::named);
            it.emit(Action::Nothing, &[], &[]);
        }
        "pending_count" => it.compute(Compute::vector(|token, _, _| token & U32.mask()), U32, &[U64])?,
        name @ ("arrive" | "arrive_drop") => {
            it.flag("release");
            it.flag("noComplete");
            let count = match it.operand(2) {
                Some(count) => it.source(count, U32)?,
                None => it.constant(1),
            };
            let (token, address) = (it.targets()?, it.address(1)?);
            release(it, address);
            it.emit(Action::Async(AsyncOp::Arrive { leaves: name == "arrive_drop" }), &token, &[address, count]);
        }
        _ => {
            it.flag("acquire");
            let (address, phase) = (it.address(1)?, it.source(it.operand(2)?, U64)?);
            let shift = if it.flag("parity") { 0 } else { 63 };
            let parity = it.temporary(Compute::vector(move |phase, _, _| phase >> shift & 1), U32, &[phase]);
            let word = Compute::vector(|address, parity, _| address.wrapping_add(parity << 2));
            let (word, over) = (it.temporary(word, U64, &[address, parity]), it.target(it.operand(0)?)?);
            it.emit(Action::Async(AsyncOp::Test), &[over], &[address, parity]);
            let acquire = Action::Memory(MemoryOp { acquires: true, ..signal(it) });
            it.emit_if(Guard { slot: over, negated: false }, acquire, &[], &[word, Slot::ZERO]);
        }
    }
    Some(())
}

/// An atomic that changes nothing. On an object that was never initialised, it reads an undefined value.
fn signal(it: &mut Lowering<'_>) -> MemoryOp {
    let plain = MemoryOp::plain(Effect::Update(Update::Or), it.modifier(Space::named), U32);
    MemoryOp { strength: Strength::Atomic(Scope::Block), ..plain }
}

fn release(it: &mut Lowering<'_>, address: Slot) {
    let word = it.prepare(Action::Async(AsyncOp::ReleaseWord), &[address]);
    let release = MemoryOp { releases: true, ..signal(it) };
    it.emit(Action::Memory(release), &[], &[word, Slot::ZERO]);
}
