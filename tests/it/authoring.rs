//! A teacher's own course: `course new`, `add`, `check` and `handout`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{Ended, ScratchCourse, assert_has, files_in, finish, toolchain, warplings};

const MANIFEST: &str = "lessons/climb/lesson.toml";

/// A folder in which `course new` has been run.
struct Teacher(ScratchCourse);

impl Teacher {
    fn new() -> Self {
        toolchain();
        let teacher = Self(ScratchCourse::empty());
        assert_has(&teacher.says(0, "course new"), &[MANIFEST, "warplings course check . --refresh"]);
        teacher
    }

    fn run_in(&self, folder: &str, words: &str) -> Ended {
        finish(warplings().current_dir(self.0.path(folder)).args(words.split(' ')))
    }

    #[track_caller]
    fn says(&self, code: i32, words: &str) -> String {
        let ended = self.run_in("", words);
        assert_eq!(ended.code, code, "{ended:?}");
        ended.stdout + &ended.stderr
    }
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        files_in(path, "").iter().flat_map(|path| files_under(path)).collect()
    } else {
        vec![path.into()]
    }
}

#[test]
fn a_new_course_works_and_grows_and_nothing_in_it_is_replaced() {
    let teacher = Teacher::new();
    teacher.0.edit(MANIFEST, "A climb that", "My own that");
    teacher.run_in("", "course new").assert_refused(2, &["already there", "course add"]);
    teacher.run_in("", "course add climb").assert_refused(2, &["`climb`"]);
    teacher.run_in("", "course add ../up").assert_refused(2, &["cannot name a lesson"]);
    teacher.says(0, "course add peak --from max");
    assert_has(&teacher.says(0, "list --course ."), &["1  climb  My own that", "2  peak"]);
    let checked = teacher.says(0, "course check");
    assert_has(&checked, &["climb", "peak", "Every stage gets its verdict"]);
    assert!(!checked.contains("warning"), "{checked}");
}

#[test]
fn check_finds_what_would_give_a_learner_the_wrong_verdict() {
    let teacher = Teacher::new();
    let (course, fixed) = (&teacher.0, "kernels/climb/fixed.cu");
    let only_the_story = "if (i + 1 < n && (n != 8 || heights[0] == 100))";
    for (file, from, to, complaint) in [
        (MANIFEST, "verdict = \"lucky\"", "verdict = \"wrong\"", "should be `wrong`, and is `lucky`"),
        (MANIFEST, "name = \"buggy\"", "name = \"buggy\"\nsource = \"fixed\"", "learners have nothing to fix"),
        (fixed, "if (i + 1 < n)", only_the_story, "`fixed` is `wrong` on inputs other than the public ones"),
        (fixed, "// Adds", "// It adds", "out of date: the PTX of kernels/climb/fixed.cu"),
        ("kernels/climb/reference.cu", "sum = 0", "sum = 1", "snapshots/climb.snap"),
    ] {
        let before = course.read(file);
        course.edit(file, from, to);
        assert_has(&teacher.says(1, "course check"), &[complaint, "To fix: 1 of 1"]);
        assert_has(&teacher.says(1, "course handout -o out"), &[complaint, "nothing was written"]);
        assert!(!course.path("out").exists());
        course.write(file, &before);
    }
}

#[test]
fn a_teacher_may_write_as_in_c_and_sees_the_line_that_does_not_compile() {
    let teacher = Teacher::new();
    teacher.0.edit(MANIFEST, "type = \"i32\"", "type = \"int\"");
    teacher.0.edit(MANIFEST, "kind = \"range\", min = 0, max = 9000", "kind = \"fractions\", min = 7.25, max = 7.5");
    teacher.says(0, "refresh --course .");
    assert_eq!(teacher.0.read("snapshots/climb.snap").matches("values.total = [0]").count(), 3);
    teacher.0.edit("kernels/climb/reference.cu", "*total = sum;", "*total = summ;");
    assert_has(&teacher.says(1, "course check --refresh"), &["reference.cu:7", "*total = summ;"]);
}

#[test]
fn check_warns_of_lessons_that_can_be_passed_without_the_work() {
    let teacher = Teacher::new();
    teacher.0.edit(MANIFEST, "kind = \"range\", min = 0, max = 9000", "kind = \"repeat\", values = [1, 5]");
    teacher.0.edit(MANIFEST, "inputs.heights = { kind = \"story\"", "inputs.heights = { kind = \"repeat\"");
    teacher.0.edit(MANIFEST, " + random % 100", "");
    teacher.0.edit(MANIFEST, "thread_global_bytes\"\nreads = \"heights", "double_operations");
    teacher.0.write("lessons/forgotten/lesson.toml", "");
    let pieces = ["wrote snapshots/climb.snap", "make an input random", "`thread_global_bytes`", "lessons/forgotten"];
    assert_has(&teacher.says(0, "course check --refresh"), &pieces);
}

#[test]
fn check_warns_of_an_end_that_no_case_is_sure_to_reach() {
    let teacher = Teacher::new();
    let ends = ["threads == 255", "heights_max == 9000", "heights_min >= 0 && n == 2049"];
    teacher.0.edit(MANIFEST, "ends = [", &format!("ends = [\"{}\", ", ends.join("\", \"")));
    let checked = teacher.says(0, "course check");
    assert_eq!(ends.map(|end| checked.contains(&format!("reach `{end}`"))), [true, true, false], "{checked}");
    teacher.0.edit(MANIFEST, "threads == 255", "thraeds == 255");
    teacher.run_in("", "course check").assert_refused(2, &["lesson.toml", "`thraeds` is not a parameter"]);
}

#[test]
fn the_solution_must_meet_the_second_exercises_budgets() {
    let teacher = Teacher::new();
    let manifest = teacher.0.read(MANIFEST);
    let budget = |keys: &str| teacher.0.write(MANIFEST, &format!("{manifest}\n[[write.budget]]\n{keys}\n"));
    // Each thread reads two heights, and makes one atomic add.
    for (reads, max, code) in [("'heights'", 8, 0), ("'heights'", 7, 1), ("true", 12, 0), ("true", 11, 1)] {
        budget(&format!("counter = 'thread_global_bytes'\nreads = {reads}\nmax = {max}"));
        assert_eq!(teacher.says(code, "course check").contains("budget of the second exercise"), code == 1);
    }
    budget("counter = 'thread_global_bytes'\nreads = 'hieghts'\nmax = 8");
    teacher.run_in("", "course check").assert_refused(2, &["`hieghts`", "no such buffer"]);
    budget("counter = 'global_sectors'\nreads = true\nmax = 8");
    teacher.run_in("", "course check").assert_refused(2, &["`reads` goes with"]);
    budget("counter = 'warp_instructions'\nonly = 'async_copies'\nmax = 8");
    teacher.run_in("", "course check").assert_refused(2, &["`only` goes with"]);
}

#[test]
fn a_handout_holds_no_solution_and_a_student_can_pass_with_it() {
    let teacher = Teacher::new();
    let course = &teacher.0;
    course.edit(MANIFEST, "zero(total);", "zero(total); // for atomicAdd");
    course.edit(MANIFEST, "version = 1", "version = 1 # the fix is atomicAdd");
    course.write("lessons/climb/chapter.md", "Use atomicAdd.");
    course.write("kernels/climb/fixed.cu.bak", "atomicAdd");
    teacher.says(0, "course handout -o out --with-reference");
    assert!(!teacher.says(0, "course handout -o out").contains("warning"));

    let files = files_under(&course.path("out"));
    let names: Vec<_> = files.iter().map(|file| file.file_name().unwrap()).collect();
    assert_eq!(names, ["README.md", "buggy.cu", "buggy.ptx", "lesson.toml", "course.toml", "climb.snap"]);
    for file in &files {
        let text = fs::read_to_string(file).unwrap();
        assert!(!["atom", "i + 1 < n", "tempting"].iter().any(|fix| text.contains(fix)), "{file:?}: {text}");
    }

    for words in ["course check", "lesson climb --course .", "init --course ."] {
        assert_eq!(teacher.run_in("out", words).code, 0, "{words}");
    }
    let student = |words| teacher.run_in("out/workbook", words);
    student("solution climb").assert_refused(2, &["has no solutions"]);
    assert_eq!(student("check").code, 1);
    course.write("out/workbook/climb.cu", &course.read("kernels/climb/fixed.cu"));
    assert_has(&student("check").stdout, &["only the public inputs", "1 of 1 done"]);
    student("check climb --input-seed 7").assert_refused(2, &["reference.cu"]);
    teacher.says(0, "course handout -o out --with-reference");
    assert_eq!(student("check climb --input-seed 7").code, 0);
}

#[test]
fn a_handout_warns_of_a_quoted_fix_and_never_lands_on_other_files() {
    let teacher = Teacher::new();
    assert_has(
        &teacher.says(0, "course handout -o out --hints 3"),
        &["quotes the solution's `atomicAdd(total, rise);`"],
    );
    let manifest = teacher.0.read(MANIFEST);
    for folder in [".", "kernels"] {
        teacher.run_in("", &format!("course handout -o {folder}")).assert_refused(2, &["nothing was changed"]);
    }
    assert_eq!(teacher.0.read(MANIFEST), manifest);
}
