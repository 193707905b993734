//! `mutate`: a sample of every lesson's mutants, that weak cases are found out, and that the manual's figures are true.

use std::fs;

use warplings::lesson::Course;
use warplings::mutation::{MutationTest, Target};

use crate::common::{Ended, ScratchCourse, checkout, finish, toolchain, warplings};

const FIXED: &str = "kernels/guard/fixed.cu";
const HARMLESS: &str = "kernels/guard/harmless.toml";

fn mutate(course: &ScratchCourse) -> Ended {
    toolchain();
    finish(course.warplings().args(["mutate", "guard"]))
}

fn harmless(line: u32, to: &str, why: &str) -> String {
    format!("version = 1\n[[mutant]]\nline = {line}\nfrom = 'i < n'\nto = '{to}'\nwhy = '{why}'\n")
}

#[test]
fn a_seeded_sample_of_every_lessons_mutants_is_caught_or_known_to_be_harmless() {
    toolchain();
    let args = ["mutate", "--sample", "2", "--seed", "1", "--input-seeds", "2", "--format", "json"];
    let ended = finish(warplings().args(args));
    let report = ended.json();
    let lessons = report["lessons"].as_array().unwrap();
    let mutants: Vec<_> = lessons.iter().flat_map(|lesson| lesson["mutants"].as_array().unwrap()).collect();
    assert_eq!(mutants.len(), 2 * Course::built_in().unwrap().names().len(), "{}", ended.stdout);
    for mutant in mutants {
        assert!(mutant["fate"] == "caught" || mutant["fate"] == "harmless", "{mutant}");
    }
    assert_eq!(ended.code, 0);
}

#[test]
fn cases_that_are_too_tidy_let_a_mutant_survive() {
    let course = ScratchCourse::of("guard");
    let path = "lessons/guard/lesson.toml";
    let manifest = course.read(path);
    let (before, after) =
        (manifest.split_once("[[case]]").unwrap().0, &manifest[manifest.find("[[stage]]").unwrap()..]);
    course.write(path, &format!("{before}[[case]]\nname = 'tidy'\nparams = {{ n = 64, threads = 32 }}\n{after}"));
    assert_eq!(finish(course.warplings().arg("refresh")).code, 0);

    let ended = mutate(&course);
    let survivors: Vec<_> = ended.stdout.lines().filter_map(|line| line.strip_prefix("survived: ")).collect();
    let wanted = ["i <= n", "true"].map(|to| format!("{FIXED}:5: `i < n` becomes `{to}`"));
    assert_eq!((ended.code, survivors), (1, wanted.iter().map(String::as_str).collect()), "{ended:?}");

    // The entries that it offers can be pasted in, once they have a reason.
    let offered: Vec<_> = ended.stdout.lines().filter(|line| line.starts_with("    ")).collect();
    course.write(HARMLESS, &format!("version = 1\n{}", offered.join("\n").replace("\"\"", "'n is always 64'")));
    assert_eq!(mutate(&course).code, 0);
}

#[test]
fn a_mutant_that_fails_may_not_be_called_harmless() {
    let course = ScratchCourse::of("guard");
    course.write(HARMLESS, &harmless(5, "true", "it looks fine"));
    let ended = mutate(&course);
    assert!(ended.code == 1 && ended.stdout.starts_with("not harmless: "), "{ended:?}");
}

#[test]
fn a_fixed_kernel_that_fails_catches_nothing() {
    let course = ScratchCourse::of("guard");
    course.edit(FIXED, "0.5f", "0.25f");
    let ended = mutate(&course);
    assert!(ended.code == 1 && ended.stdout.contains("itself is `wrong`, so no mutant"), "{ended:?}");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let course = ScratchCourse::of("guard");
    for (text, cause) in [
        (harmless(4, "true", "why not"), "no mutant of line 4"),
        (harmless(5, "true", " "), "`why` of line 5 is empty"),
        (harmless(5, "true", "why not").replace("why =", "reason ="), "reason"),
        ("version = 2".into(), "upgrade"),
    ] {
        course.write(HARMLESS, &text);
        mutate(&course).assert_refused(2, &[HARMLESS, cause]);
    }
    finish(warplings().args(["mutate", "gaurd"])).assert_refused(2, &["did you mean `guard`"]);
    finish(warplings().args(["mutate", "--sample", "0"])).assert_refused(2, &["--sample"]);
    finish(warplings().args(["mutate", "--input-seeds", "0"])).assert_refused(2, &["--input-seeds"]);
}

#[test]
fn the_manual_has_the_count_and_every_harmless_mutant() {
    let course = Course::built_in().unwrap();
    let trials: Vec<_> = course.names().iter().map(|name| (name, MutationTest::new(&course, name).unwrap())).collect();
    let all = || trials.iter().flat_map(|(name, trial)| trial.mutants().iter().map(move |(it, why)| (name, it, why)));

    let row = |label: &str, target: Option<Target>| {
        let chosen = || all().filter(|(_, mutant, _)| target.is_none_or(|target| mutant.target == target));
        let (count, harmless) = (chosen().count(), chosen().filter(|(.., why)| why.is_some()).count());
        format!("| {label} | {count} | {} | {harmless} |\n", count - harmless)
    };
    let targets = [
        ("Barriers", Target::Barrier),
        ("Fences", Target::Fence),
        ("Atomics", Target::Atomic),
        ("Guards", Target::Guard),
    ];
    let counts = targets.map(|(label, target)| row(label, Some(target))).concat() + &row("**All**", None);
    let survivors: String = all()
        .filter_map(|(name, it, why)| Some((name, it, why.as_ref()?)))
        .map(|(name, it, why)| format!("| `{name}` | {} | `{}` | `{}` | {why} |\n", it.line, it.from, it.to))
        .collect();

    let page = fs::read_to_string(checkout("book/src/manual/mutation.md")).unwrap().replace("-:|", "-|");
    for rows in [counts, survivors] {
        assert!(page.contains(&format!("-|\n{rows}\n")), "run `warplings mutate`, and give mutation.md:\n{rows}");
    }
}
