//! Decodes branches, calls and the ways to end a thread.

use std::ops::Range;

use super::Lowering;
use crate::ptx::{Operand, Space, Type};
use crate::sim::alu;
use crate::sim::kernel::{Action, Callee, Guard, Passing, Pc};
use crate::sim::program::{Symbol, source_name};

pub(super) fn lower(it: &mut Lowering<'_>) -> Option<()> {
    it.flag("uni");
    let action = match it.name() {
        "bra" => branch(it.operand(0)?)?,
        "brx" => return jump_table(it),
        "call" => return call(it),
        "ret" => Action::Return,
        "exit" => Action::Exit,
        _ => Action::Trap,
    };
    it.emit(action, &[], &[]);
    Some(())
}

/// Its target is an instruction's index until the whole function is lowered.
fn branch(label: &Operand) -> Option<Action> {
    let &Operand::Label(target) = label else { return None };
    Some(Action::Branch { target: target as Pc, polls: false })
}

/// A jump table becomes a chain of branches, so that everything after this knows one kind only.
fn jump_table(it: &mut Lowering<'_>) -> Option<()> {
    const INDEX: Type = Type::Unsigned(32);
    let (true, None, Operand::List(labels)) = (it.flag("idx"), it.guard, it.operand(1)?) else { return None };
    let index = it.source(it.operand(0)?, INDEX)?;
    for (number, label) in (0..).zip(labels) {
        let src = [index, it.constant(number)];
        it.guard = Some(Guard { slot: it.temporary(alu::equal(INDEX), Type::Pred, &src), negated: false });
        it.emit(branch(label)?, &[], &[]);
    }
    it.guard = None;
    it.emit(Action::Trap, &[], &[]);
    Some(())
}

fn call(it: &mut Lowering<'_>) -> Option<()> {
    let (results, rest) = match it.operands {
        [Operand::List(results), rest @ ..] => (&results[..], rest),
        rest => (&[][..], rest),
    };
    let args = if let Some(Operand::List(args)) = rest.get(1) { &args[..] } else { &[] };
    let places = |operands: &[Operand]| operands.iter().map(|operand| param(it, operand)).collect::<Option<Vec<_>>>();
    let passing = Passing { args: places(args)?, result: places(results)?.pop() };
    let (callee, src) = match rest.first()? {
        Operand::Name(name) => (named_callee(it, name, &passing)?, vec![]),
        pointer => {
            it.linker.want_all_pointed_to(it.at);
            (Callee::Pointer, vec![it.source(pointer, Type::Unsigned(64))?])
        }
    };
    it.emit(Action::Call(callee, Box::new(passing)), &[], &src);
    Some(())
}

fn param(it: &Lowering<'_>, operand: &Operand) -> Option<Range<usize>> {
    let &Operand::Variable(index) = operand else { return None };
    (it.function.body.variables[index].space == Space::Param).then(|| it.places[index].clone())
}

fn named_callee(it: &mut Lowering<'_>, name: &str, passing: &Passing) -> Option<Callee> {
    let program = it.linker.program;
    if let Some(&Symbol::Function(function)) = program.symbols.get(name) {
        return (!program.module.functions[function].is_kernel)
            .then(|| Callee::Routine(it.linker.routine(function, it.at)));
    }
    let sizes: Vec<_> = passing.args.iter().map(Range::len).collect();
    match (name, &sizes[..], passing.result.as_ref().map(Range::len)) {
        ("vprintf", [8, 8], None | Some(4)) => Some(Callee::Printf),
        ("__assertfail", [8, 8, 4, 8, 8], None) => Some(Callee::AssertFail),
        ("malloc", [8], Some(8)) => Some(Callee::Malloc),
        ("free", [8], None) => Some(Callee::Free),
        _ => {
            let name = source_name(name);
            it.lacking = Some(match name.trim_start_matches('_').starts_with("cuda") {
                true => format!("dynamic parallelism (`{name}` in device code)"),
                false => format!("a call to `{name}`, which is defined in another file"),
            });
            None
        }
    }
}
