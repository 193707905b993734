//! Reads a command line that was written for nvcc.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Architecture;

/// The flags that take a value, each as its short name and its long name.
const WITH_VALUE: &str = "o output-file, include pre-include, l library, D define-macro, U undefine-macro, \
    I include-path, isystem system-include, L library-path, odir output-directory, ccbin compiler-bindir, \
    arbin archiver-binary, cudart cudart, cudadevrt cudadevrt, ldir libdevice-directory, target-dir target-directory, \
    opt-info optimization-info, O optimize, Ofc Ofast-compile, dopt dopt, ftemplate-depth ftemplate-depth, \
    ftemplate-backtrace-limit ftemplate-backtrace-limit, x x, std std, m machine, Xcompiler compiler-options, \
    Xlinker linker-options, Xarchive archive-options, Xptxas ptxas-options, Xnvlink nvlink-options, Xcicc Xcicc, \
    Xcudafe Xcudafe, Xfatbin Xfatbin, static-global-template-stub static-global-template-stub, t threads, \
    device-entity-has-hidden-visibility device-entity-has-hidden-visibility, split-compile split-compile, \
    keep-dir keep-dir, time time, run-args run-args, MF dependency-output, MT dependency-target-name, \
    arch gpu-architecture, code gpu-code, gencode generate-code, rdc relocatable-device-code, e entries, \
    maxrregcount maxrregcount, ftz ftz, prec-div prec-div, prec-sqrt prec-sqrt, fmad fmad, Werror Werror, \
    default-stream default-stream, diag-error diag-error, diag-suppress diag-suppress, diag-warn diag-warn, \
    compress-mode compress-mode, frandom-seed frandom-seed, optf options-file";
/// The flags that start like one of the above, and are not one.
const LOOKALIKES: [&str; 6] = ["-lineinfo", "-lib", "-link", "-lto", "-ltoir", "-objtemp"];

const OTHER_PRODUCTS: [&str; 10] =
    ["-c", "-dc", "-dlink", "-lib", "-shared", "--shared", "-ptx", "--ptx", "-cubin", "-E"];

/// One item of a command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Argument {
    File(PathBuf),
    /// A flag with no value, as it was written.
    Switch(String),
    /// A flag by its short name, with its value.
    Setting(&'static str, String),
}

/// What nvcc was asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    pub architecture: Architecture,
    /// All else, in order.
    pub arguments: Vec<Argument>,
}

/// The short name of the flag that `word` is, if that flag takes a value.
fn setting_named(word: &str) -> Option<&'static str> {
    let mut names = WITH_VALUE.split(", ").filter_map(|pair| pair.split_once(' '));
    let is_named = |&(short, long): &_| word.strip_prefix('-') == Some(short) || word.strip_prefix("--") == Some(long);
    names.find(is_named).map(|(short, _)| short)
}

impl Argument {
    /// Whether the next word belongs to this one.
    pub fn awaits_value(word: &str) -> bool {
        setting_named(word).is_some()
    }

    fn read(word: OsString, rest: &mut impl Iterator<Item = OsString>) -> Self {
        let Some(flag) = word.to_str().filter(|word| word.len() > 1 && word.starts_with('-')) else {
            return Self::File(word.into());
        };
        if let Some((name, value)) = setting_named(flag).and_then(|name| Some((name, rest.next()?))) {
            return Self::Setting(name, value.to_string_lossy().into_owned());
        }
        let joined = ["-D", "-U", "-I", "-L", "-l"].iter().find_map(|name| Some((*name, flag.strip_prefix(name)?)));
        let spellings = [flag.split_once('='), joined.filter(|_| !LOOKALIKES.contains(&flag))];
        let setting = spellings.into_iter().flatten().find_map(|(name, value)| Some((setting_named(name)?, value)));
        setting.map_or_else(|| Self::Switch(flag.into()), |(name, value)| Self::Setting(name, value.into()))
    }

    /// As nvcc takes it.
    pub(super) fn words(&self) -> Vec<OsString> {
        match self {
            Self::File(path) => vec![path.into()],
            Self::Switch(flag) => vec![flag.into()],
            Self::Setting(name, value) => vec![format!("-{name}").into(), value.into()],
        }
    }

    /// Whether it changes how device code is stored or assembled. The simulator needs plain, optimised PTX.
    fn is_ours_to_choose(&self) -> bool {
        match self {
            Self::File(_) => false,
            Self::Switch(flag) => {
                ["-G", "--device-debug", "-dlto", "--dlink-time-opt", "-lto", "--lto"].contains(&flag.as_str())
            }
            Self::Setting(name, _) => ["arch", "code", "gencode", "Xfatbin", "compress-mode", "dopt"].contains(name),
        }
    }
}

impl Flags {
    /// Fails with the name of an architecture that is not one.
    pub fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Self, String> {
        let mut words = words.into_iter();
        let arguments = std::iter::from_fn(|| Some(Argument::read(words.next()?, &mut words))).collect();
        let mut flags = Self { arguments, ..Self::default() };
        let generated = flags.values("gencode").filter_map(|value| value.split("arch=").nth(1)?.split(',').next());
        let names = flags.values("arch").last().into_iter().chain(generated).map(|name| name.trim_matches('"'));
        let wanted = names.map(|name| match name {
            "native" | "all" | "all-major" => Ok(Architecture::default()),
            name => Architecture::named(name).ok_or_else(|| format!("`{name}` is no GPU architecture; try sm_80")),
        });
        flags.architecture = Architecture::among(&wanted.collect::<Result<Vec<_>, _>>()?);
        flags.arguments.retain(|argument| !argument.is_ours_to_choose());
        Ok(flags)
    }

    /// The same flags, for building a program in another folder than ours. Fails if they ask for something else.
    pub fn for_a_whole_program(mut self) -> Result<Self, String> {
        if let Some(flag) =
            OTHER_PRODUCTS.iter().find(|flag| self.arguments.contains(&Argument::Switch(flag.to_string())))
        {
            return Err(format!("with `{flag}`, nvcc makes no program to run; leave it out, or use `warplings exec`"));
        }
        self.arguments.retain(|argument| {
            !matches!(argument, Argument::Setting("o", _)) && *argument != Argument::Switch("-run".into())
        });
        let whole = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.into());
        for argument in &mut self.arguments {
            match argument {
                Argument::File(path) => *path = whole(path),
                Argument::Setting("I" | "L" | "isystem" | "include" | "optf", path) if Path::new(path).exists() => {
                    *path = whole(Path::new(path)).display().to_string();
                }
                _ => {}
            }
        }
        Ok(self)
    }

    /// The values that were given to the flag with this short name.
    pub fn values(&self, wanted: &str) -> impl Iterator<Item = &str> {
        self.arguments.iter().filter_map(move |argument| match argument {
            Argument::Setting(name, value) if *name == wanted => Some(value.as_str()),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Flags {
        Flags::parse(line.split(' ').map(Into::into)).unwrap()
    }

    #[test]
    fn a_value_may_be_joined_or_apart_and_is_never_a_file() {
        let flags = parse("-DA=1 -D B --define-macro=C -lineinfo -lm -Xcompiler -G -o out a.cu");
        assert_eq!(Vec::from_iter(flags.values("D")), ["A=1", "B", "C"]);
        assert_eq!(Vec::from_iter(flags.values("l").chain(flags.values("Xcompiler"))), ["m", "-G"]);
        let files = flags.arguments.iter().filter(|argument| matches!(argument, Argument::File(_)));
        assert_eq!(Vec::from_iter(files), [&Argument::File("a.cu".into())]);
    }

    #[test]
    fn every_way_to_name_an_architecture_is_read_and_dropped() {
        for (line, number) in [
            ("-arch sm_86", 86),
            ("--gpu-architecture=compute_75 --gpu-code=sm_75", 75),
            ("-arch=native -G", 80),
            ("-gencode arch=compute_60,code=sm_60", 75),
            ("--generate-code=arch=compute_89,code=[compute_89,sm_89] -gencode=arch=compute_90,code=sm_90", 89),
        ] {
            let flags = parse(line);
            assert_eq!((flags.architecture.number, flags.arguments.len()), (number, 0), "{line}");
        }
        assert!(Flags::parse(["-arch=fast".into()]).is_err());
    }
}
