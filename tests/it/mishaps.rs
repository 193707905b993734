//! Ctrl-C, a full disk, a bad cache and two warplings at once: no work is lost, and nothing is left behind.

use std::fs::{self, File, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use crate::common::{Ended, ScratchCourse, after, files_in, finish, toolchain, warplings};
use crate::workbook::terminal::Terminal;

const FIXED: &str = "kernels/histogram/fixed.cu";

/// Checks the course's fix with the tests' compiler, and with a cache and a temporary folder of its own.
fn check(course: &ScratchCourse) -> Command {
    fs::create_dir_all(course.path("tmp")).unwrap();
    let mut command = course.warplings();
    command.args(["check", "histogram", FIXED]).env("WARPLINGS_NVCC", toolchain().nvcc());
    command.env("WARPLINGS_CACHE", course.path("cache")).env("TMPDIR", course.path("tmp"));
    command
}

/// Runs `setup` with a stand-in for pip, which runs `script` with the folder to fill in `$target`.
fn setup(folder: &Path, script: &str) -> Command {
    let pip = "#!/bin/sh\n[ \"$3\" = install ] || exit 0\nwhile [ \"$1\" != --target ]; do shift; done; target=$2\n";
    // Written by a shell, since a file that another test's fork still holds open cannot be executed.
    let write = r#"printf %s "$1" >python3 && chmod +x python3"#;
    let mut shell = Command::new("/bin/sh");
    assert_eq!(finish(shell.args(["-c", write, "sh", &format!("{pip}{script}")]).current_dir(folder)).code, 0);
    let mut command = warplings();
    command.arg("setup").current_dir(folder).env("WARPLINGS_CACHE", folder.join("cache"));
    command.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    command
}

/// A script for [`setup`] that installs the tests' own compiler, and notes each time that it does.
fn working_pip() -> String {
    let packages = toolchain().nvcc().ancestors().nth(3).unwrap().display();
    format!("echo >>installs; mkdir \"$target\"; ln -s '{packages}' \"$target/nvidia\"")
}

fn twice_at_once(command: &Command) -> [Ended; 2] {
    thread::scope(|scope| {
        let mut copies = [after(":", command), after(":", command)].into_iter();
        let start = |_| copies.next().map(|mut copy| scope.spawn(move || finish(&mut copy))).unwrap();
        [0, 1].map(start).map(|running| running.join().unwrap())
    })
}

#[track_caller]
fn eventually(mut done: impl FnMut() -> bool) {
    let mut tries = (0..6_000).inspect(|_| thread::sleep(Duration::from_millis(10)));
    assert!(tries.any(|_| done()), "it did not happen within a minute");
}

/// Sends a signal, as a terminal would, once a tool of `command` waits on `fifo`. Returns when that tool is dead.
fn interrupt(command: &mut Command, fifo: &Path, signal: i32) {
    assert_eq!(finish(Command::new("mkfifo").arg(fifo)).code, 0);
    let mut child = command.process_group(0).stderr(Stdio::null()).spawn().unwrap();
    // This waits for a reader, and a write fails only once there is none.
    let mut pipe = File::create(fifo).unwrap();
    assert_eq!(finish(Command::new("/bin/sh").args(["-c", &format!("kill -{signal} -{}", child.id())])).code, 0);
    assert_eq!(child.wait().unwrap().signal(), Some(signal));
    eventually(|| pipe.write(b"\n").is_err_and(|error| error.kind() == ErrorKind::BrokenPipe));
}

#[test]
fn ctrl_c_or_a_kill_ends_the_compiler_and_clears_its_files() {
    for signal in [2, 9] {
        let course = ScratchCourse::of("histogram");
        // Only a course's own source may include such a file, so `refresh` is what compiles it.
        course.write(FIXED, &format!("#include {:?}\n", course.path("fifo")));
        std::fs::create_dir_all(course.path("tmp")).unwrap();
        interrupt(course.warplings().arg("refresh").env("TMPDIR", course.path("tmp")), &course.path("fifo"), signal);
        eventually(|| files_in(&course.path("tmp"), "").is_empty());
    }
}

#[test]
fn ctrl_c_at_a_progress_bar_leaves_the_terminal_as_it_was() {
    let mut terminal = Terminal::start(warplings().args(["lesson", "histogram", "--runs", "100000"]));
    let shown = terminal.expect("histogram [");
    terminal.press("\x03");
    assert_eq!(terminal.end().signal(), Some(2));
    assert!(!shown.contains("\x1b[?"), "it hid the cursor or changed a mode: {shown:?}");
}

#[test]
fn setup_downloads_only_after_a_yes() {
    let folder = tempfile::tempdir().unwrap();
    for (answer, code) in [("\n", 3), ("Y\n", 0)] {
        let mut terminal = Terminal::start(&setup(folder.path(), &working_pip()));
        terminal.expect("[y/N]");
        terminal.press(answer);
        assert_eq!((terminal.end().code(), folder.path().join("installs").exists()), (Some(code), code == 0));
    }
}

#[test]
fn ctrl_c_during_setup_leaves_no_half_compiler_and_the_next_try_works() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, stuck) = (folder.path(), "mkdir -p \"$target/nvidia\"; cat fifo");
    interrupt(setup(folder, stuck).arg("--yes"), &folder.join("fifo"), 2);
    eventually(|| files_in(&folder.join("cache"), "").iter().all(|entry| entry.is_file()));
    assert_eq!(finish(setup(folder, &working_pip()).arg("--yes")).code, 0);
}

#[test]
fn setup_says_why_pip_failed_and_replaces_a_damaged_compiler() {
    let folder = tempfile::tempdir().unwrap();
    let nvcc = folder.path().join("cache").join(toolchain().nvcc().strip_prefix(cache_of_tests()).unwrap());
    fs::create_dir_all(nvcc.parent().unwrap()).unwrap();
    fs::write(nvcc, "half a compiler").unwrap();
    finish(setup(folder.path(), "echo No space left on device; exit 1").arg("--yes"))
        .assert_refused(3, &["No space left"]);
    assert_eq!(finish(setup(folder.path(), &working_pip()).arg("--yes")).code, 0);
}

fn cache_of_tests() -> &'static Path {
    toolchain().nvcc().ancestors().nth(5).unwrap()
}

#[test]
fn two_setups_at_once_install_once() {
    let folder = tempfile::tempdir().unwrap();
    let both = twice_at_once(setup(folder.path(), &format!("sleep 1; {}", working_pip())).arg("--yes"));
    assert!(both.iter().all(|ended| ended.code == 0), "{both:?}");
    assert_eq!(fs::read_to_string(folder.path().join("installs")).unwrap(), "\n");
}

#[test]
fn a_shared_damaged_or_unwritable_cache_changes_no_result() {
    let course = ScratchCourse::of("histogram");
    let [first, second] = twice_at_once(&check(&course));
    let same = |ended: Ended| assert_eq!((ended.code, &ended.stdout), (0, &first.stdout), "{ended:?}");
    same(second);

    let builds = files_in(&course.path("cache"), "").remove(0);
    for entry in files_in(&builds, "") {
        let bytes = fs::read(&entry).unwrap();
        fs::write(entry, String::from_utf8_lossy(&bytes).replace("add", "sub").replace("13.", "1.")).unwrap();
    }
    fs::set_permissions(&builds, Permissions::from_mode(0o555)).unwrap();
    same(finish(&mut check(&course)));
    fs::set_permissions(&builds, Permissions::from_mode(0o755)).unwrap();

    // Permissions do not bind root, but nobody can make a folder inside a file.
    same(finish(check(&course).env("WARPLINGS_CACHE", course.path(FIXED).join("cache"))));
    assert!(files_in(&course.path("tmp"), "").is_empty());
}

/// The same command, whose writes fail past the first 512 bytes of a file, as on a disk that has just filled up.
fn on_a_full_disk(command: &Command) -> Ended {
    finish(&mut after("trap '' XFSZ; ulimit -f 1", command))
}

#[test]
fn a_full_disk_is_never_the_kernels_fault() {
    let course = ScratchCourse::of("histogram");
    assert_eq!(finish(&mut check(&course)).code, 0);
    let full = File::create("/dev/full").unwrap();
    finish(check(&course).stdout(full)).assert_refused(3, &["No space left"]);

    course.edit(FIXED, "\n", "\n\n");
    on_a_full_disk(&check(&course)).assert_refused(3, &["disk"]);
    assert_eq!(finish(&mut check(&course)).code, 0);
}

#[test]
fn a_full_disk_leaves_the_file_that_was_to_be_replaced() {
    let (course, snapshot) = (ScratchCourse::of("histogram"), "snapshots/histogram.snap");
    let before = course.read(snapshot);
    course.edit("lessons/histogram/lesson.toml", "n = 333", "n = 334");
    on_a_full_disk(course.warplings().arg("refresh")).assert_refused(2, &[snapshot, "free space"]);
    assert_eq!(course.read(snapshot), before);
    assert_eq!(files_in(&course.path("snapshots"), ""), [course.path(snapshot)]);
}
