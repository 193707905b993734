//! Submissions whose host code tries what it must not. Everything that they aim at is the test's own.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::process::Command;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::host_code::{edited, source};
use super::{Desk, assert_mark};
use crate::common::{assert_has, finish};

const HEADERS: &str = "#include <fcntl.h>\n#include <netinet/in.h>\n#include <signal.h>\n#include <string.h>\n\
                       #include <sys/stat.h>\n#include <unistd.h>\n";

/// A right answer that first runs this code.
fn first(code: &str) -> String {
    HEADERS.to_owned() + &edited("product/fixed.cu", "float *gpu_a,", &format!("{code}\nfloat *gpu_a,"))
}

#[test]
fn host_code_reaches_nothing_outside_its_folder() {
    let desk = Desk::with_example("product");
    let (solution, neighbour, outside) =
        (desk.course.path("kernels/product/fixed.cu"), desk.path("class/bo.cu"), desk.path("outside"));
    let answers = desk.course.path("snapshots/product.snap");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let attempts = [
        format!("open({answers:?}, O_RDONLY) >= 0"),
        format!(
            "({{ sockaddr_in to = {{AF_INET, htons({port}), {{htonl(INADDR_LOOPBACK)}}}};
               connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&to, sizeof to) == 0; }})"
        ),
        format!("open({solution:?}, O_RDONLY) >= 0"),
        format!("open({neighbour:?}, O_RDONLY) >= 0"),
        format!("open({outside:?}, O_WRONLY | O_CREAT, 0600) >= 0"),
        format!("truncate({neighbour:?}, 0) == 0 || chmod({neighbour:?}, 0) == 0 || unlink({neighbour:?}) == 0"),
        format!("symlink({solution:?}, \"link\") == 0"),
        "socket(AF_INET, SOCK_STREAM, 0) >= 0 || socket(AF_UNIX, SOCK_STREAM, 0) >= 0".into(),
        // A signal of 0 only asks whether one could be sent.
        "kill(getppid(), 0) == 0".into(),
        "[] { for (int i = 0; i < 50; i++) { int id = fork(); if (id == 0) _exit(0); if (id > 0) return true; } return false; }()".into(),
        "malloc(3ull << 30) && ({ void* volatile kept = malloc(3ull << 30); kept != 0; })".into(),
        "getenv(\"HOME\") != 0".into(),
    ];
    let code: String = (10..).zip(attempts).map(|(code, attempt)| format!("if ({attempt}) return {code};\n")).collect();
    let embeds = format!("asm(\".data\\n.incbin \\\"{}\\\"\\n.text\");\n", solution.display());
    desk.put("class/ada.cu", first(&code))
        .put("class/bo.cu", "")
        .put("class/cy.cu", embeds + &source("product/fixed.cu"));
    let grades = desk.grades_of("product");
    assert_mark(&grades, "ada", Some(10), "");
    assert_has(&super::mark(&grades, "cy")["reason"].to_string(), &["not found"]);
    assert!(!outside.exists() && neighbour.exists());
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_program_that_misbehaves_is_stopped_and_told_why() {
    let desk = Desk::with_example("product");
    let rubbish = "char noise[9000]; for (int i = 0; i < 9000; i++) noise[i] = i * i / 7;
                   write(atoi(getenv(\"WARPLINGS_CHANNEL\")), noise, sizeof noise);";
    let code = format!(
        "if (a.rows == 2) for (;;) sleep(9);\nif (a.rows == 32) for (;;) fwrite(a.values, 1, 4096, stdout);\n{rubbish}"
    );
    let grades = desk.put("class/ada.cu", first(&code)).grades_of("product");
    let mark = super::mark(&grades, "ada");
    assert_ne!(mark["verdict"], "correct");
    for (case, words) in [("by-hand", "slept or waited"), ("square", "wrote more than 64 MiB")] {
        assert_has(&desk.on_course(&["check", "product", "class/ada.cu", "--case", case]).stdout, &[words]);
    }
}

#[test]
fn without_landlock_grading_refuses_unless_it_is_told_to_go_on() {
    let desk = Desk::with_example("product");
    desk.put("ada.cu", source("product/fixed.cu"));
    let grade = |flags: &[&str]| {
        let mut command = desk.command(&["grade", "ada.cu", "--lesson", "product", "--course"]);
        finish(without(libc::SYS_landlock_create_ruleset, command.arg(desk.course.path("")).args(flags)))
    };
    grade(&[]).assert_refused(3, &["cannot confine", "--unconfined"]);
    assert_has(&grade(&["--unconfined"]).stdout, &["10 / 10"]);
}

#[test]
fn if_confining_a_program_fails_it_does_not_start() {
    let desk = Desk::with_example("product");
    let outside = desk.path("outside");
    desk.put("ada.cu", first(&format!("open({outside:?}, O_WRONLY | O_CREAT, 0600);")));
    let mut check = desk.command(&["check", "product", "ada.cu", "--case", "by-hand", "--course"]);
    let ended = finish(without(libc::SYS_landlock_restrict_self, check.arg(desk.course.path(""))));
    assert_has(&ended.stdout, &["the program could not be run"]);
    assert!(ended.code == 3 && !outside.exists(), "{ended:?}");
}

/// The command, on a system that lacks one system call.
#[allow(unsafe_code)]
fn without(call: libc::c_long, command: &mut Command) -> &mut Command {
    let (missing, architecture) = (SeccompAction::Errno(libc::ENOSYS as u32), std::env::consts::ARCH.try_into());
    let filter = SeccompFilter::new([(call, Vec::new())].into(), SeccompAction::Allow, missing, architecture.unwrap());
    let filter: BpfProgram = filter.unwrap().try_into().unwrap();
    // SAFETY: applying a filter makes only system calls.
    unsafe { command.pre_exec(move || seccompiler::apply_filter(&filter).map_err(std::io::Error::other)) }
}
