//! Small random kernels of accesses, barriers, fences and atomics, and their PTX. Statement `n` is on line `n + 1`.

use std::fmt::Write;

pub const BLOCKS: u32 = 3;
pub const THREADS: u32 = 80;
pub const BYTES: u32 = 8192;
/// The first words of each space are the flags, and the data that they guard follows.
const FLAGS: u32 = 3;

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * u64::from(bound)) >> 32) as u32
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == 0
    }

    /// A few threads, so that they meet often: neighbours, far ends of a warp, and other warps and blocks.
    fn thread(&mut self) -> Who {
        Who::One { block: self.pick(&[0, 0, 0, 1, 1, 2]), thread: self.pick(&[0, 1, 17, 32, 79]) }
    }

    fn scope(&mut self) -> Scope {
        self.pick(&[Scope::Device, Scope::Device, Scope::Device, Scope::Block])
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Block,
    Device,
}

#[derive(Clone, Copy, Debug)]
pub enum Who {
    All,
    One {
        block: u32,
        thread: u32,
    },
    /// These lanes of every warp of one block.
    Lanes {
        block: u32,
        mask: u32,
    },
    /// The threads of every block that are below this.
    Below(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Load,
    Store,
    Add,
    Exchange,
    /// A compare-and-swap that expects 0, and is not retried.
    Swap,
}

const UPDATES: [Effect; 4] = [Effect::Add, Effect::Add, Effect::Exchange, Effect::Swap];

/// What a thread does with a value that it has read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    Nothing,
    Sums,
    Tests,
    Stores,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strength {
    Plain,
    Volatile,
    Atomic(Scope),
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub effect: Effect,
    pub strength: Strength,
    /// Whether it acquires if it reads, and releases if it writes.
    pub orders: bool,
    pub usage: Usage,
    pub shared: bool,
    bytes: u32,
    /// It goes to element `first + thread * stride + block * block_stride`.
    first: u32,
    stride: i32,
    block_stride: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum What {
    Access(Access),
    Fence(Scope),
    Barrier,
    /// A numbered barrier for the first two warps.
    PairBarrier,
    SyncWarp(u32),
}

pub type Statement = (Who, What);

fn word(effect: Effect, strength: Strength, shared: bool, first: u32) -> Access {
    let usage = if effect == Effect::Store { Usage::Nothing } else { Usage::Sums };
    Access { effect, strength, orders: false, usage, shared, bytes: 4, first, stride: 0, block_stride: 0 }
}

fn data(dice: &mut Dice, shared: bool, cell: u32) -> What {
    let strength = dice.pick(&[Strength::Plain, Strength::Plain, Strength::Plain, Strength::Volatile]);
    What::Access(word(dice.pick(&[Effect::Load, Effect::Store]), strength, shared, cell).used(dice))
}

fn signal(dice: &mut Dice, effect: Effect, shared: bool, flag: u32) -> Access {
    let effect = if dice.one_in(2) { effect } else { dice.pick(&UPDATES) };
    let volatile = !UPDATES.contains(&effect) && dice.one_in(3);
    let strength = if volatile { Strength::Volatile } else { Strength::Atomic(dice.scope()) };
    Access { orders: !volatile && dice.one_in(3), ..word(effect, strength, shared, flag).used(dice) }
}

fn meeting(dice: &mut Dice) -> Statement {
    let mask = dice.pick(&[u32::MAX, u32::MAX, 0xffff, 0x3, 0x2_0002, 0xaaaa_aaaa]);
    dice.pick(&[(Who::All, What::Barrier), (Who::Below(64), What::PairBarrier), (Who::All, What::SyncWarp(mask))])
}

/// One thread hands a word to another through a flag, with some steps left out or done by others.
fn message(dice: &mut Dice) -> Vec<Statement> {
    let (sender, receiver, shared) = (dice.thread(), dice.thread(), dice.one_in(4));
    let (flag, cell) = (dice.below(FLAGS), dice.below(FLAGS + 4));
    let mut steps = vec![
        (sender, data(dice, shared, cell)),
        (sender, What::Fence(dice.scope())),
        (sender, What::Access(signal(dice, Effect::Store, shared, flag))),
        (receiver, What::Access(signal(dice, Effect::Load, shared, flag))),
        (receiver, What::Fence(dice.scope())),
        (receiver, data(dice, shared, cell)),
    ];
    let at = dice.below(6) as usize;
    match dice.below(5) {
        0 => drop(steps.remove(at)),
        1 => steps.insert(at, meeting(dice)),
        2 => drop(steps.splice(at..=at, [meeting(dice), (dice.thread(), steps[at].1), meeting(dice)])),
        _ => {}
    }
    steps
}

/// Many threads touch an array in a regular pattern.
fn sweep(dice: &mut Dice) -> Statement {
    let effect = if dice.one_in(5) { dice.pick(&UPDATES) } else { dice.pick(&[Effect::Load, Effect::Store]) };
    let (strength, bytes) = match effect {
        _ if UPDATES.contains(&effect) => (Strength::Atomic(dice.scope()), 4),
        _ if dice.one_in(6) => (Strength::Volatile, 4),
        _ => (Strength::Plain, dice.pick(&[1, 4, 4, 4, 8, 16])),
    };
    let stride = dice.pick(&[1, 1, 1, 1, 0, 2, 3, -1]);
    let access = Access {
        bytes,
        stride,
        first: 64 / bytes + dice.pick(&[0, 0, 0, 1, 16, 32]) + if stride < 0 { THREADS - 1 } else { 0 },
        block_stride: dice.pick(&[0, THREADS, THREADS, THREADS]),
        ..word(effect, strength, dice.one_in(2), 0).used(dice)
    };
    let lanes = Who::Lanes { block: dice.below(BLOCKS), mask: dice.pick(&[u32::MAX, 0xffff, 0x5555_5555, 0x3]) };
    let (few, one) = (Who::Below(dice.pick(&[2, 16, 32])), dice.thread());
    (dice.pick(&[Who::All, Who::All, lanes, few, one]), What::Access(access))
}

pub fn generate(dice: &mut Dice) -> Vec<Statement> {
    let (messages, sweeps) = dice.pick(&[(0, 4), (4, 0), (2, 3)]);
    let mut program = Vec::new();
    for _ in 0..3 + dice.below(8) {
        match dice.below(messages + sweeps + 2) {
            roll if roll < messages => program.extend(message(dice)),
            roll if roll < messages + sweeps => program.push(sweep(dice)),
            _ if messages == 0 && dice.one_in(2) => program.push((Who::All, What::SyncWarp(u32::MAX))),
            _ => program.push(meeting(dice)),
        }
    }
    program
}

pub fn ptx(program: &[Statement]) -> String {
    let mut text = format!(
        ".version 7.0\n.target sm_75\n.address_size 64\n.file 1 \"random.cu\"\n.visible .entry random(.param .u64 data) {{
        .reg .pred %p, %q; .local .b32 kept; .reg .b32 %t, %b, %lane, %x, %y, %v, %sum; .reg .b64 %data, %at; .shared .align 16 .b8 tile[{BYTES}];
        ld.param.u64 %data, [data]; mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mov.u32 %lane, %lanemask_eq; mov.u32 %sum, 0;\n"
    );
    for (line, &(who, what)) in (1..).zip(program) {
        let test = match (who, what) {
            (_, What::SyncWarp(mask)) => format!("and.b32 %x, %lane, {mask}; setp.ne.u32 %p, %x, 0;"),
            (Who::All, _) => "setp.eq.u32 %p, %t, %t;".into(),
            (Who::Below(bound), _) => format!("setp.lt.u32 %p, %t, {bound};"),
            (Who::One { block, thread }, _) => {
                format!("setp.eq.u32 %p, %b, {block}; setp.eq.and.u32 %p, %t, {thread}, %p;")
            }
            (Who::Lanes { block, mask }, _) => {
                format!("and.b32 %x, %lane, {mask}; setp.ne.u32 %p, %x, 0; setp.eq.and.u32 %p, %b, {block}, %p;")
            }
        };
        let action = match what {
            What::Access(access) => access.ptx(line),
            What::Fence(scope) => format!("@%p fence.acq_rel{};", scope.ptx()),
            What::Barrier => "bar.sync 0;".into(),
            What::PairBarrier => "@%p bar.sync 1, 64;".into(),
            What::SyncWarp(mask) => format!("@%p bar.warp.sync {mask};"),
        };
        writeln!(text, ".loc 1 {line} 1\n{test} {action}").unwrap();
    }
    text + "ret;\n}\n"
}

impl Scope {
    fn ptx(self) -> &'static str {
        if self == Self::Block { ".cta" } else { ".gpu" }
    }
}

impl Access {
    fn used(self, dice: &mut Dice) -> Self {
        let usage = dice.pick(&[Usage::Nothing, Usage::Sums, Usage::Tests, Usage::Tests, Usage::Tests, Usage::Stores]);
        Self { usage: if self.effect == Effect::Store { Usage::Nothing } else { usage }, ..self }
    }

    fn ptx(&self, line: u32) -> String {
        let Self { effect, bytes, first, stride, block_stride, .. } = *self;
        let (space, base) = if self.shared { (".shared", "tile") } else { (".global", "%data") };
        let order = match effect {
            _ if !self.orders => ".relaxed",
            Effect::Load => ".acquire",
            Effect::Store => ".release",
            _ => ".acq_rel",
        };
        let strength = match self.strength {
            Strength::Plain => String::new(),
            Strength::Volatile => ".volatile".into(),
            Strength::Atomic(scope) => format!("{order}{}", scope.ptx()),
        };
        let (ty, result) = match bytes {
            1 => (".u8", "%r"),
            4 => (".u32", "%r"),
            8 => (".v2.u32", "{%r, %r}"),
            _ => (".v4.u32", "{%r, %r, %r, %r}"),
        };
        let instruction = match effect {
            Effect::Load => format!("ld{strength}{space}{ty} {result}, [%at]"),
            Effect::Store => format!("st{strength}{space}{ty} [%at], {}", result.replace("%r", "%v")),
            Effect::Add => format!("atom{strength}{space}.add.u32 %r, [%at], 1"),
            Effect::Exchange => format!("atom{strength}{space}.exch.b32 %r, [%at], %v"),
            Effect::Swap => format!("atom{strength}{space}.cas.b32 %r, [%at], 0, %v"),
        };
        let usage = match self.usage {
            Usage::Nothing => "",
            Usage::Sums => "@%p add.u32 %sum, %sum, %r;",
            Usage::Tests => "setp.eq.and.u32 %q, %r, 1, %p; @%q nanosleep.u32 1;",
            Usage::Stores => "@%p st.local.u32 [kept], %r;",
        };
        format!(
            "{{ .reg .b32 %r; mad.lo.s32 %x, %t, {stride}, {first}; mad.lo.s32 %x, %b, {block_stride}, %x; mov.u64 %at, {base};
            mad.wide.u32 %at, %x, {bytes}, %at; mad.lo.u32 %v, %b, {THREADS}, %t; add.u32 %v, %v, {line}000;
            @%p {instruction}; {usage} }}"
        )
    }
}
