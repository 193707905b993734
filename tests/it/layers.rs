//! The table on the manual's Architecture page is true: it lists every module, and each imports only those above it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{checkout, files_in};

/// It stands outside the layers, since a module exports its released names from there.
const COMPAT: &str = "compat";

fn layers() -> Vec<String> {
    let page = fs::read_to_string(checkout("book/src/manual/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Module")).take_while(|line| line.starts_with('|'));
    rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0.to_owned())).collect()
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return files_in(path, "").iter().flat_map(|entry| rust_files(entry)).collect();
    }
    Vec::from_iter(path.extension().is_some_and(|ending| ending == "rs").then(|| path.to_owned()))
}

/// The modules that a source names after `crate::`, outside comments and exports of released names.
fn imports(source: &str) -> Vec<String> {
    let is_code =
        |line: &&str| !["//", "pub use crate::compat"].iter().any(|start| line.trim_start().starts_with(start));
    let code: String = source.lines().filter(is_code).collect();
    let first_word = |path: &str| path.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    let mut modules = Vec::new();
    for path in code.split("crate::").skip(1) {
        // Each path of a group, as in `crate::{ptx, sim::{A, B}}`, starts at depth 1.
        let mut depth = 0;
        for (at, c) in path.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => modules.push(first_word(&path[at + 1..])),
                _ => {}
            }
        }
        modules.push(first_word(path));
    }
    modules.retain(|module: &String| !module.is_empty());
    modules
}

#[test]
fn imports_are_found_alone_and_in_groups() {
    let source =
        "use crate::{ptx, sim::{A, B},\n lesson};\n// crate::cli\npub use crate::compat::C;\ncrate::grade::f(a, b)";
    assert_eq!(imports(source), ["ptx", "sim", "lesson", "grade"]);
}

#[test]
fn each_module_imports_only_those_above_it() {
    let (layers, mut faults) = (layers(), Vec::new());
    for entry in files_in(&checkout("src"), "") {
        let module = entry.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main", COMPAT].contains(&module) {
            continue;
        }
        let Some(row) = layers.iter().position(|layer| layer == module) else {
            faults.push(format!("the table has no row for `{module}`"));
            continue;
        };
        for file in rust_files(&entry) {
            let mut below = imports(&fs::read_to_string(&file).unwrap());
            below.retain(|import| import == COMPAT || !layers[..=row].contains(import));
            faults.extend(below.iter().map(|import| format!("{} imports `{import}`", file.display())));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
