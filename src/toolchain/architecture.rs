//! The generation of GPU that device code is compiled for.

use std::fs;

use super::{CompileError, Options, Toolchain, process};
use crate::finding::{Finding, Kind};

/// A compute capability as nvcc writes it: 80 for 8.0. A letter after it asks for features of that one card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Architecture {
    pub number: u32,
    variant: Option<char>,
}

impl Default for Architecture {
    fn default() -> Self {
        Self::AMPERE
    }
}

impl Architecture {
    /// The oldest that nvcc 13 knows. A T4 loads nothing newer.
    pub const TURING: Self = Self { number: 75, variant: None };
    /// The one whose features the simulator has.
    pub const AMPERE: Self = Self { number: 80, variant: None };
    /// The newest that every supported nvcc knows.
    pub const HOPPER: Self = Self { number: 90, variant: Some('a') };

    /// Reads a name such as `sm_80` or `compute_90a`.
    pub fn named(name: &str) -> Option<Self> {
        let name = ["sm_", "compute_", "lto_"].iter().find_map(|prefix| name.strip_prefix(prefix))?;
        let digits = name.trim_end_matches(['a', 'f']);
        Some(Self { number: digits.parse().ok()?, variant: name[digits.len()..].chars().next() })
    }

    /// The one to compile for when a build asks for all of these: the one whose code an sm_80 card would load, or
    /// else the oldest.
    pub fn among(wanted: &[Self]) -> Self {
        let loadable = wanted.iter().filter(|&&it| it <= Self::AMPERE).max();
        loadable.or(wanted.iter().min()).copied().unwrap_or_default().max(Self::TURING)
    }

    /// Makes nvcc write PTX for it, and no machine code.
    pub(super) fn flag(self) -> String {
        format!("-arch=compute_{}{}", self.number, String::from_iter(self.variant))
    }

    /// Turns a compile error into a refusal if the source is right for a newer card.
    pub(super) fn excuse(self, error: CompileError, compiles_for: impl FnOnce(Self) -> bool) -> CompileError {
        let CompileError::Rejected(findings) = &error else { return error };
        let first = &findings[0];
        // A slip in the syntax is one on every card, and a learner should not wait for a second compilation.
        let is_plain = first.kind != Kind::CompileError || first.message.starts_with("expected ");
        if is_plain || self >= Self::HOPPER || !compiles_for(Self::HOPPER) {
            return error;
        }
        let message = format!("this needs a newer GPU than sm_{}: {}", self.number, first.message);
        let refusal = Finding { kind: Kind::Unsupported, message, ..first.clone() };
        CompileError::Rejected(vec![refusal.help("the simulator has the features of sm_80, and none of later cards")])
    }
}

impl Toolchain {
    /// The same code marked as sm_75 if it uses nothing newer, so that a T4 can load it.
    ///
    /// Compiling for sm_75 would not do: there, the headers replace newer features by other code.
    pub(crate) fn for_oldest_card(&self, ptx: String) -> Result<String, CompileError> {
        let target = |architecture: Architecture| format!(".target sm_{}", architecture.number);
        let older = ptx.replacen(&target(self.flags.architecture), &target(Architecture::TURING), 1);
        let (scratch, options) = (process::scratch()?, Options::default());
        fs::write(scratch.path().join("older.ptx"), &older)?;
        let mut nvcc = self.command(scratch.path(), &options);
        nvcc.args(["-cubin", "-arch=sm_75", "-Xptxas", "-O0", "older.ptx"]);
        let done = process::run(nvcc, scratch.path(), options.time)?.ok_or(CompileError::TimedOut(options.time))?;
        Ok(if done.status.success() { older } else { ptx })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_several_the_one_that_an_ampere_card_would_load_is_chosen() {
        let chosen = |names: &[&str]| {
            Architecture::among(&names.iter().map(|name| Architecture::named(name).unwrap()).collect::<Vec<_>>()).flag()
        };
        assert_eq!(chosen(&[]), "-arch=compute_80");
        assert_eq!(chosen(&["sm_75", "sm_80", "sm_90"]), "-arch=compute_80");
        assert_eq!(chosen(&["sm_35", "compute_60"]), "-arch=compute_75");
        assert_eq!(chosen(&["sm_120", "sm_90a"]), "-arch=compute_90a");
    }
}
