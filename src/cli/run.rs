//! `warplings run`: builds a whole CUDA program from its sources, and checks it on the simulator.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::checking::{Checking, judge, note, reject};
use super::{Error, Exit, Global, eprint, headers, nvcc_flags, setup};
use crate::program::{self, Program};
use crate::toolchain::{CompileError, Flags, Options, Source};

#[derive(clap::Args)]
#[command(after_help = "nvcc's flags work too: -arch=sm_80 -O3 -std=c++20 -rdc=true -lcublas -Xcompiler -fopenmp\n\n\
    The host code runs on this machine with your rights: run only programs that you trust.")]
pub(super) struct Args {
    /// The program's sources, one of which has a `main`, and any objects or libraries to link
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=V]")]
    defines: Vec<String>,
    /// Look for headers in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    /// The words that are meant for nvcc
    #[arg(long = nvcc_flags::CARRIER, value_name = "FLAG", hide = true)]
    nvcc_flags: Vec<OsString>,
    #[command(flatten)]
    checking: Checking,
    /// The program's own arguments
    #[arg(last = true, value_name = "PROGRAM ARGS")]
    arguments: Vec<OsString>,
}

pub(super) fn run(args: &Args, _: &Global) -> Result<Exit, Error> {
    let (built, sources): (Vec<_>, Vec<_>) = args.files.iter().partition(|file| ends_in(file, &["o", "a", "so"]));
    let sources = sources.into_iter().map(|file| read(file)).collect::<Result<Vec<_>, _>>()?;
    if sources.is_empty() {
        return Err(Error::usage("name a source file too; `warplings exec` runs what is built already"));
    }
    if let Some(folder) = args.include_folders.iter().find(|folder| !folder.is_dir()) {
        return Err(Error::usage(format!("-I {}: there is no such folder; check the path", folder.display())));
    }
    let words = built.into_iter().map(Into::into).chain(args.nvcc_flags.iter().cloned());
    let flags = Flags::parse(words).and_then(Flags::for_a_whole_program).map_err(Error::usage)?;
    args.checking.check()?;

    let has_openmp = flags.values("Xcompiler").any(|flag| flag.contains("-fopenmp"));
    if !has_openmp && sources.iter().any(|source| source.text().contains("#pragma omp")) {
        eprint(&note(
            "`#pragma omp` is ignored, so one thread does the work; to use OpenMP, add `-Xcompiler -fopenmp`",
        ));
    }
    let options =
        Options { defines: args.defines.clone(), include_folders: args.include_folders.clone(), ..Options::default() };
    let toolchain = setup::toolchain()?.with_flags(flags);
    let built = headers::supplying(
        || Program::build_all(&toolchain, &sources, &options),
        |built| match built {
            Err(program::Error::Compile(CompileError::Rejected(findings))) => findings,
            _ => &[],
        },
    );
    match built? {
        Err(program::Error::Compile(CompileError::Rejected(findings))) => reject(&findings, &sources, &args.checking),
        Err(program::Error::Compile(CompileError::Failed(log))) if log.starts_with("nvcc fatal") => {
            Err(Error::usage(format!("{log}\ncheck the flags; `warplings run --help` lists ours")))
        }
        built => judge(built?, &args.arguments, &args.checking),
    }
}

fn read(file: &Path) -> Result<Source, Error> {
    if ends_in(file, &["py", "ipynb"]) {
        return Err(Error::usage(format!(
            "{} is Python, and `run` takes CUDA C++; copy the kernels into a .cu file, with a `main` that launches them",
            file.display()
        )));
    }
    Ok(Source::read(file)?)
}

fn ends_in(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|ending| endings.iter().any(|it| ending == *it))
}
