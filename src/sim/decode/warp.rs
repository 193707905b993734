//! Decodes the instructions at which threads meet: barriers, shuffles, votes, matches and reductions.

use super::Lowering;
use crate::ptx::{Operand, Type};
use crate::sim::kernel::{Action, BarrierOp, Collective, Shuffle, Slot, Special, Tally};

const B32: Type = Type::Bits(32);

pub(super) fn lower(it: &mut Lowering<'_>) -> Option<()> {
    let (collective, sources) = match it.name() {
        "activemask" => {
            it.ty()?;
            let dst = it.target(it.operand(0)?)?;
            it.emit(Action::Special(Special::ActiveMask), &[dst], &[]);
            return Some(());
        }
        "bar" if it.flag("warp") && it.flag("sync") => {
            let mask = it.source(it.operand(0)?, B32)?;
            it.emit(Action::Collective { kind: Collective::Sync, orders: true }, &[], &[mask]);
            return Some(());
        }
        "bar" | "barrier" => return barrier(it),
        _ if !it.flag("sync") => return None,
        "shfl" => {
            it.ty()?;
            let shuffle = match it.one_of(&["up", "down", "bfly", "idx"])? {
                "up" => Shuffle::Up,
                "down" => Shuffle::Down,
                "bfly" => Shuffle::Butterfly,
                _ => Shuffle::Index,
            };
            (Collective::Shuffle(shuffle), vec![B32; 4])
        }
        "vote" => {
            it.ty()?;
            let vote = if it.flag("ballot") { Collective::Ballot } else { Collective::Vote(tally(it)?) };
            (vote, vec![Type::Pred, B32])
        }
        "redux" => {
            let ty = it.ty().filter(|ty| !ty.is_float())?;
            (Collective::Reduce(it.modifier(super::memory::update)?, ty), vec![ty, B32])
        }
        _ => {
            let ty = it.ty()?;
            let all = it.one_of(&["any", "all"])? == "all";
            (if all { Collective::MatchAll(ty.mask()) } else { Collective::MatchAny(ty.mask()) }, vec![ty, B32])
        }
    };
    let mut src = it.sources(&sources)?;
    src.rotate_right(1);
    let dst = match it.operand(0)? {
        Operand::Pair(pair) => vec![it.target(&pair[0])?, it.target(&pair[1])?],
        single => vec![it.target(single)?],
    };
    it.emit(Action::Collective { kind: collective, orders: false }, &dst, &src);
    Some(())
}

fn tally(it: &mut Lowering<'_>) -> Option<Tally> {
    Some(match it.one_of(&["all", "and", "any", "or", "uni", "popc"])? {
        "all" | "and" => Tally::All,
        "any" | "or" => Tally::Any,
        "uni" => Tally::Uniform,
        _ => Tally::Count,
    })
}

fn barrier(it: &mut Lowering<'_>) -> Option<()> {
    it.flag("cta");
    let aligned = it.flag("aligned") || it.name() == "bar";
    let kind = it.one_of(&["sync", "arrive", "red"])?;
    let (dst, counts, predicate, reduction) = match (kind, it.operands) {
        ("red", [result, counts @ .., predicate]) => {
            it.ty()?;
            (vec![it.target(result)?], counts, it.source(predicate, Type::Pred)?, Some(tally(it)?))
        }
        (_, counts) => (vec![], counts, Slot::ZERO, None),
    };
    let number = it.source(counts.first()?, B32)?;
    let threads = counts.get(1).map_or(Some(Slot::ZERO), |count| it.source(count, B32))?;
    it.emit(
        Action::Barrier(BarrierOp { aligned, waits: kind != "arrive", reduction }),
        &dst,
        &[number, threads, predicate],
    );
    Some(())
}
