//! Reads `forms.txt`, and wraps each form in a kernel whose threads each run one case.
//!
//! A line is PTX, in which:
//! - `(p|q)` makes one form for each choice, and `$1` repeats the first such choice;
//! - `a:TYPE` to `d:TYPE` are operands and `x:TYPE` and `y:TYPE` results, which are `%a` and so on after that;
//! - `%global`, `%shared` and `%local` point to 16 bytes of the thread's own, and `%generic` is a spare pointer;
//! - `~ relative E` or `~ absolute E` at the end allows an error of 2 to the power E.

use std::fmt::Write;

use super::operands::{self, Domain};

/// How each module starts.
pub const HEADER: &str = ".version 8.5\n.target sm_90\n.address_size 64\n";
/// Threads in a block.
pub const BLOCK: usize = 64;
/// A case is this many 64-bit words: four operands, two results, and the thread's global memory.
pub const WORDS: usize = 8;
const NAMES: [char; 6] = ['a', 'b', 'c', 'd', 'x', 'y'];
pub const FIRST_RESULT: usize = 4;

/// One instruction with its types and modifiers, and whatever it takes to show its result.
pub struct Form {
    /// As it reads once its choices are made.
    pub text: String,
    /// What each of `NAMES` holds, if the form uses it.
    pub domains: [Option<Domain>; 6],
}

pub fn all() -> Vec<Form> {
    listed_in(include_str!("forms.txt")).map(Form::new).collect()
}

/// Each form of a list, with its choices made.
pub fn listed_in(list: &str) -> impl Iterator<Item = String> {
    list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).flat_map(|line| expand(line, 1))
}

fn expand(line: &str, group: u32) -> Vec<String> {
    let Some((front, rest)) = line.split_once('(') else { return vec![line.to_owned()] };
    let (choices, back) = rest.split_once(')').expect("brackets are closed");
    let choose = |choice| format!("{front}{choice}{}", back.replace(&format!("${group}"), choice));
    choices.split('|').flat_map(|choice| expand(&choose(choice), group + 1)).collect()
}

impl Form {
    fn new(text: String) -> Self {
        let domains = NAMES.map(|name| {
            let (_, rest) = text.split_once(&format!("{name}:"))?;
            Some(Domain::named(rest.split(|letter: char| !letter.is_alphanumeric()).next()?))
        });
        Self { text, domains }
    }

    /// The memory that the kernel starts with. More cases add to the end, and change none of the earlier ones.
    pub fn cases(&self, count: usize) -> Vec<u64> {
        let domains = &self.domains[..FIRST_RESULT];
        (0..count).flat_map(|case| operands::of_case(domains, case).into_iter().chain([0; 4])).collect()
    }

    /// The results of one case, from the memory that the kernel leaves.
    pub fn results<'a>(&'a self, case: &'a [u64]) -> impl Iterator<Item = (Domain, u64)> + 'a {
        self.domains.iter().zip(case).skip(FIRST_RESULT).filter_map(|(domain, &bits)| Some(((*domain)?, bits)))
    }

    fn kernel(&self, name: &str) -> String {
        let (mut before, mut after) = (String::new(), String::new());
        let mut body = self.text.split(" ~ ").next().unwrap_or_default().to_owned();
        for (index, (name, domain)) in NAMES.iter().zip(&self.domains).enumerate() {
            let Some(domain) = domain else { continue };
            body = body.replace(&format!("{name}:{}", domain.name), &format!("%{name}"));
            let place = format!("[%case+{}]", 8 * index);
            let _ = match domain.bits {
                1 => writeln!(before, ".reg .pred %{name}; ld.global.u32 %t, {place}; setp.ne.u32 %{name}, %t, 0;")
                    .and(writeln!(after, "selp.u32 %t, 1, 0, %{name}; st.global.u32 {place}, %t;")),
                bits => writeln!(before, ".reg .b{bits} %{name}; ld.global.b{bits} %{name}, {place};")
                    .and(writeln!(after, "st.global.b{bits} {place}, %{name};")),
            };
        }
        format!(
            ".visible .entry {name}(.param .u64 cases) {{
            .reg .b32 %t, %u; .reg .b64 %case, %global, %shared, %local, %generic;
            .shared .align 16 .b8 cells[{}]; .local .align 16 .b8 cell[16];
            mov.u32 %t, %tid.x; mov.u32 %u, %ctaid.x; mad.lo.u32 %u, %u, {BLOCK}, %t;
            ld.param.u64 %case, [cases]; cvta.to.global.u64 %case, %case; mad.wide.u32 %case, %u, {}, %case;
            add.u64 %global, %case, 48; mov.u64 %local, cell;
            mov.u64 %shared, cells; mad.wide.u32 %shared, %t, 16, %shared;
            {before}{body};\n{after}ret;\n}}\n",
            16 * BLOCK,
            8 * WORDS,
        )
    }
}

/// A module in which the kernel `form0` runs the first form, and so on.
pub fn module(forms: &[Form]) -> String {
    let kernels = forms.iter().enumerate().map(|(index, form)| form.kernel(&format!("form{index}")));
    [HEADER.to_owned()].into_iter().chain(kernels).collect()
}
