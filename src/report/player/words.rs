//! Everything that the player says about threads. Backticks mark code.

use super::labels::action;
use crate::analysis::Action;
use crate::finding::Thread;
use crate::replay::{Answer, Cell, Fault, Mark, Move, Outcome, Schedule, Step, Threads, Value};
use crate::report::table::counted;

pub(super) struct Words<'a> {
    pub replay: &'a Threads,
}

impl Words<'_> {
    /// What the boxes show.
    pub fn values(&self, values: &[Value]) -> Vec<String> {
        self.replay.cells.iter().zip(values).map(|(cell, &value)| spell(cell, value)).collect()
    }

    /// The values of a move, for its place in the grid.
    pub fn brief(&self, it: &Move) -> String {
        match self.cell(it) {
            Some(cell) if it.action == Action::Atomic => {
                format!("{} → {}", spell(cell, it.before), spell(cell, it.after))
            }
            Some(cell) => spell(cell, it.after),
            None => String::new(),
        }
    }

    /// What happens in a step, and what has happened since the one `before` it.
    pub fn step(&self, step: &Step, before: Option<&Step>, start: &[Value]) -> String {
        let mut text = match step.skipped {
            count @ 1.. if before.is_some() => format!("We pass over {}. ", counted(count as u64, "step")),
            _ => String::new(),
        };
        for (index, (cell, &held)) in self.replay.cells.iter().zip(before.map_or(start, |it| &it.values)).enumerate() {
            let first = step.moves.iter().find(|it| it.cell == Some(index));
            if let Some(first) = first.filter(|first| first.before != held && !cell.outside) {
                text += &format!("Meanwhile, out of view, `{}` has become {}. ", cell.name, spell(cell, first.before));
            }
        }
        let alike = step.moves.chunk_by(|a, b| a.thread != b.thread && self.deed(a, "") == self.deed(b, ""));
        let clause = |group: &[Move]| {
            let mut threads: Vec<_> = group.iter().map(|it| it.thread).collect();
            threads.sort();
            format!("{} {}", self.who(&threads), self.deed(&group[0], if group.len() == 1 { "s" } else { "" }))
        };
        let clauses = alike.map(clause).collect::<Vec<_>>().join("; ");
        let first = &step.moves[0];
        let together = first.cell.is_some() && step.moves.iter().any(|it| it.thread != first.thread);
        text + &if together { format!("In one instruction of their warp, {clauses}.") } else { capital(&clauses) + "." }
    }

    /// What is wrong with a move.
    pub fn mark(&self, mark: &Mark, schedule: &Schedule) -> String {
        let (at, other) = (&mark.at, mark.others.first());
        let (me, them) = (self.who(&[at.thread]), other.map_or(String::new(), |it| self.who(&[it.thread])));
        let theirs =
            other.map_or(String::new(), |it| format!("the {} by {them} on line {}", action(it.action), it.line));
        let name = self.cell(at).map_or("", |cell| &cell.name);
        let value = |value| self.cell(at).map_or(String::new(), |cell| spell(cell, value));
        let (found, left) = (value(at.before), value(at.after));
        capital(&match mark.fault {
            Fault::Reported(_, ref message) => match mark.absent[..] {
                [] => format!("{message}."),
                [one] => format!("{message}. {} has left the kernel.", capital(&self.who(&[one]))),
                _ => format!("{message}. {} have left the kernel.", capital(&self.who(&mark.absent))),
            },
            Fault::WrongOutput => {
                let answer = schedule.answers.iter().find(|answer| Some(answer.cell) == at.cell);
                let wanted = answer.map_or(String::new(), |answer| format!(", and the CPU has {}", answer.wanted));
                format!("this is the last write to `{name}`. It leaves {left}{wanted}.")
            }
            Fault::LostUpdate { read, seen } => format!(
                "{me} read `{name}` when it held {}. Since then {} has made it {found}, and {me} writes its {left} as if \
                 that had never happened.",
                value(Value::Bits(read)),
                if seen { &them } else { "another thread" },
            ),
            Fault::Early(right) => {
                format!(
                    "a run that goes right reads {} here, but {theirs} is still to come.",
                    value(Value::Bits(right))
                )
            }
            Fault::Late(right) => {
                format!("a run that goes right reads {} here, but {theirs} has replaced it.", value(Value::Bits(right)))
            }
            Fault::Stale => format!(
                "{theirs} came first, but it has not reached {me}, which gets the older value {left}. A write is sure to \
                 arrive only if its thread fences before it signals, and the reader fences after it sees the signal."
            ),
            Fault::Overwrites => {
                format!(
                    "{me} replaces the {found} that {them} wrote. Nothing orders their writes, and the last one stays."
                )
            }
            Fault::Unordered => {
                format!(
                    "nothing orders this {} by {me} after {theirs}. On a GPU it may take effect first.",
                    action(at.action)
                )
            }
        })
    }

    pub fn opening(&self, schedule: &Schedule) -> String {
        let mut text = match schedule.seed {
            0 => "Seed 0 runs the lanes of a warp in step, as hardware usually does.".into(),
            seed if schedule
                .steps
                .iter()
                .flat_map(|step| &step.moves)
                .any(|it| it.action == Action::Read && it.before != it.after) =>
            {
                format!("Under seed {seed}, a write may reach other threads late, as CUDA allows.")
            }
            seed => format!("Seed {seed} is another order of the same threads that CUDA allows."),
        };
        for cell in self.replay.cells.iter().filter(|cell| cell.bytes == 0) {
            text += &format!(" No thread writes `{}`.", cell.name);
        }
        let moves = || schedule.steps.iter().flat_map(|step| &step.moves);
        for (index, cell) in self.replay.cells.iter().enumerate() {
            let in_doubt = |it: &Move| matches!(it.after, Value::Bits(bits) if cell.is_in_doubt(bits));
            if moves().any(|it| it.cell == Some(index) && in_doubt(it)) {
                let sort = if cell.guessed_unsigned { "an unsigned" } else { "a signed" };
                text += &format!(" The type of `{}` is not known, so it is shown as {sort} integer.", cell.name);
            }
        }
        if let Some(count @ 1..) = schedule.steps.first().map(|first| first.skipped) {
            return format!("{text} We join it after {}.", counted(count as u64, "step"));
        }
        let idle =
            self.replay.threads.iter().filter(|&&it| !schedule.goes_on && moves().all(|moved| moved.thread != it));
        for threads in idle.copied().collect::<Vec<_>>().chunk_by(|a, b| a.block == b.block) {
            let verb = if threads.len() == 1 { "touches" } else { "touch" };
            text += &format!(" {} {verb} none of these cells.", capital(&self.who(threads)));
        }
        text
    }

    pub fn ending(&self, schedule: &Schedule) -> String {
        let answers = &schedule.answers;
        let answer = |Answer { cell, given, wanted }: &Answer| match (&self.replay.cells[*cell].name, given == wanted) {
            (name, true) => format!("`{name}` ends as {given}, as on the CPU."),
            (name, false) => format!("`{name}` ends as {given}, and the CPU has {wanted}."),
        };
        let run = schedule.right.map(|right| match right {
            true if schedule.outcome == Outcome::Varies => {
                "The run's output is near enough, but other seeds give others."
            }
            true => "The run's output is right.",
            false if !answers.is_empty() && answers.iter().all(|it| it.given == it.wanted) => {
                "Other elements are wrong."
            }
            false => "The run's output is wrong.",
        });
        let cut = schedule.goes_on.then(|| "The threads go on from here.".to_owned());
        cut.into_iter().chain(answers.iter().map(answer)).chain(run.map(Into::into)).collect::<Vec<_>>().join(" ")
    }

    fn cell(&self, it: &Move) -> Option<&Cell> {
        it.cell.map(|cell| &self.replay.cells[cell])
    }

    /// What a thread does. `s` is the ending of the verb.
    fn deed(&self, it: &Move, s: &str) -> String {
        let Some(cell) = self.cell(it) else {
            return match it.action {
                Action::Fence => format!("execute{s} a memory fence"),
                Action::SyncWarp => format!("leave{s} a `__syncwarp`"),
                _ => format!("leave{s} the block's barrier"),
            };
        };
        let (name, before, after) = (&cell.name, spell(cell, it.before), spell(cell, it.after));
        match it.action {
            Action::Write if cell.outside => format!("write{s} {after} to `{name}`, which is outside the array"),
            Action::Read if cell.outside => format!("read{s} `{name}`, which is outside the array"),
            _ if cell.outside => format!("update{s} `{name}`, which is outside the array"),
            Action::Read if it.after == Value::Undefined => format!("read{s} `{name}`, which holds nothing defined"),
            Action::Read if before != after => format!("read{s} {after} from `{name}`, although it holds {before}"),
            Action::Read => format!("read{s} {after} from `{name}`"),
            Action::Atomic if before == after => format!("leave{s} `{name}` at {after}, atomically"),
            Action::Atomic => format!("change{s} `{name}` from {before} to {after}, atomically"),
            _ => format!("write{s} {after} to `{name}`"),
        }
    }

    /// Threads of one block. The block is named only if the replay has several.
    fn who(&self, threads: &[Thread]) -> String {
        let numbers: Vec<_> = threads.iter().map(|it| it.thread.to_string()).collect();
        let listed = match &numbers[..] {
            [most @ .., last] if !most.is_empty() => format!("threads {} and {last}", most.join(", ")),
            _ => format!("thread {}", numbers.concat()),
        };
        let block = threads[0].block;
        if self.replay.threads.iter().all(|it| it.block == block) {
            listed
        } else {
            format!("{listed} of block {block}")
        }
    }
}

fn spell(cell: &Cell, value: Value) -> String {
    match value {
        Value::Undefined => "?".into(),
        Value::Bits(bits) => cell.spell(bits),
    }
}

pub(super) fn capital(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
