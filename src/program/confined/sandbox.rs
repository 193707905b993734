//! What keeps a student's host code in. None of it needs privileges.
//!
//! Landlock limits the files that the process can open. Seccomp lets through only the system calls of a program that
//! computes, uses threads and reads and writes files, so there are no sockets, no new processes, and no signals or
//! tracing of others. Resource limits bound the rest.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, make_bitflags, path_beneath_rules,
};
use libc::*;
use rustix::process::{Resource, Rlimit, Signal, getrlimit, set_parent_process_death_signal, setrlimit};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::{CPU_SECONDS, FILE_BYTES, MEMORY_BYTES};

const READABLE: [&str; 7] =
    ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom", "/dev/zero"];

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_close, SYS_dup, SYS_dup3,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_getcwd, SYS_getdents64, SYS_fsync, SYS_unlinkat,
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_memfd_create,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_clock_nanosleep, SYS_nanosleep, SYS_times, SYS_getrusage,
    SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getrandom, SYS_uname,
    SYS_sendto, SYS_recvfrom, SYS_execve, SYS_exit, SYS_exit_group,
    #[cfg(target_arch = "x86_64")] SYS_arch_prctl,
    #[cfg(target_arch = "x86_64")] SYS_access,
    #[cfg(target_arch = "x86_64")] SYS_stat,
    #[cfg(target_arch = "x86_64")] SYS_dup2,
    #[cfg(target_arch = "x86_64")] SYS_unlink,
    #[cfg(target_arch = "x86_64")] SYS_time,
];

/// Stands in the filter for the process's own ID, which is known only once it has started. No ID is this large.
const OWN_ID: u32 = 0x7fff_1d1d;

/// Whether this system can confine a process. It is asked once, so a later failure stops a program and never frees it.
pub(crate) fn can_confine() -> bool {
    // SAFETY: asking for the mode changes nothing.
    static ANSWER: LazyLock<bool> = LazyLock::new(|| ruleset().is_ok() && unsafe { prctl(PR_GET_SECCOMP) } >= 0);
    *ANSWER
}

/// Makes a command start under the limits and, if the system [can](can_confine), confined. It keeps only `channel` of
/// our open files, may read `libraries`, and may write only in `folder`. If any step fails, it does not start.
pub(super) fn apply(
    command: &mut Command,
    executable: &File,
    libraries: &Path,
    folder: &Path,
    channel: RawFd,
) -> io::Result<()> {
    let walls = || {
        Ok::<_, io::Error>((
            files(executable, libraries, folder).map_err(io::Error::other)?,
            calls().map_err(io::Error::other)?,
        ))
    };
    let mut walls = can_confine().then(walls).transpose()?;
    let enter = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        let limits = [(Resource::Cpu, 2 * CPU_SECONDS), (Resource::As, MEMORY_BYTES), (Resource::Fsize, FILE_BYTES)];
        for (resource, most) in limits.into_iter().chain([(Resource::Nofile, 64), (Resource::Core, 0)]) {
            let most = Some(getrlimit(resource).maximum.map_or(most, |given| given.min(most)));
            setrlimit(resource, Rlimit { current: most, maximum: most })?;
        }
        // SAFETY: this only marks files to be closed when the program starts. Every Linux with Landlock has it.
        let marked = unsafe { syscall(SYS_close_range, 3, c_uint::MAX, CLOSE_RANGE_CLOEXEC) } == 0;
        // SAFETY: the caller keeps the channel open until the command has started.
        rustix::io::fcntl_setfd(unsafe { BorrowedFd::borrow_raw(channel) }, rustix::io::FdFlags::empty())?;
        let Some((files, mut calls)) = walls.take() else { return Ok(()) };
        calls.iter_mut().filter(|step| step.k == OWN_ID).for_each(|step| step.k = std::process::id());
        let entered = marked && files.restrict_self().is_ok() && seccompiler::apply_filter(&calls).is_ok();
        if entered { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    };
    // SAFETY: between the fork and the program's start, `enter` makes only system calls, on what was built before.
    unsafe { command.pre_exec(enter) };
    Ok(())
}

/// Landlock's first version is enough, since seccomp refuses the calls that later ones cover.
fn ruleset() -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V1))?
        .create()
}

fn files(executable: &File, libraries: &Path, folder: &Path) -> Result<RulesetCreated, RulesetError> {
    let run = make_bitflags!(AccessFs::{ReadFile | Execute});
    let own = make_bitflags!(AccessFs::{ReadFile | ReadDir | WriteFile | MakeReg | RemoveFile});
    ruleset()?
        .add_rule(PathBeneath::new(executable, run))?
        .add_rules(path_beneath_rules(READABLE.map(Path::new).into_iter().chain([libraries]), run))?
        .add_rules(path_beneath_rules([folder, Path::new("/dev/null")], own))
}

/// Any other call fails as if Linux did not have it.
fn calls() -> Result<BpfProgram, seccompiler::BackendError> {
    use SeccompCmpOp::{Eq, Le, MaskedEq};
    let rule = |argument, width, test, value: c_int| {
        SeccompRule::new(vec![SeccompCondition::new(argument, width, test, value as u64)?])
    };
    let int = |argument, test, value| rule(argument, SeccompCmpArgLen::Dword, test, value);
    let has = |argument, flag: c_int| int(argument, MaskedEq(flag as u64), flag);
    let mut rules: BTreeMap<_, _> = ALLOWED.iter().map(|&call| (call, Vec::new())).collect();
    rules.extend([
        (SYS_clone, vec![has(0, CLONE_THREAD)?]),
        (SYS_tgkill, vec![int(0, Eq, OWN_ID as c_int)?]),
        // A file that may only be read could still be emptied by opening it.
        (
            SYS_openat,
            vec![
                int(2, MaskedEq(O_TRUNC as u64), 0)?,
                int(2, MaskedEq(O_ACCMODE as u64), O_WRONLY)?,
                int(2, MaskedEq(O_ACCMODE as u64), O_RDWR)?,
            ],
        ),
        // The later commands include one that directs signals at another process.
        (SYS_fcntl, vec![int(1, Le, F_SETFL)?]),
        // The runtime gives back the pages of managed memory so.
        (SYS_fallocate, vec![has(1, FALLOC_FL_PUNCH_HOLE)?]),
        (SYS_prlimit64, vec![rule(2, SeccompCmpArgLen::Qword, Eq, 0)?]),
    ]);
    SeccompFilter::new(
        rules,
        SeccompAction::Errno(ENOSYS as u32),
        SeccompAction::Allow,
        std::env::consts::ARCH.try_into()?,
    )?
    .try_into()
}
