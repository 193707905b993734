//! Bad usage and bad input: one clear message, the right exit code, and no panic.

use crate::common::{finish, warplings};

#[test]
fn an_unknown_command_is_bad_usage() {
    let ended = finish(warplings().arg("lits"));
    assert_eq!((ended.code, ended.stdout.as_str()), (2, ""));
    assert!(ended.stderr.contains("list"), "{ended:?}");
}
