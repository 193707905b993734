//! One cause is reported once, before its effects, and with advice that is enough to fix it.

use warplings::finding::{Finding, Kind};

use crate::findings::{load, run};

fn findings(name: &str, blocks: &str, threads: &str) -> Vec<Finding> {
    run(&load("causes.cu").1, &[name, blocks, threads], 0)
}

fn help(finding: &Finding) -> &str {
    finding.help.as_deref().unwrap()
}

#[test]
fn races_on_one_array_that_share_a_line_are_one_finding() {
    let [race] = &findings("volatile_tree", "1", "32")[..] else { panic!("there is one cause") };
    let lines: std::collections::BTreeSet<_> = race.locations.iter().map(|place| place.line).collect();
    assert_eq!(Vec::from_iter(lines), [8, 9, 10, 11, 12]);
    assert_eq!(findings("two_arrays_that_race_apart", "1", "64").len(), 2);
}

#[test]
fn an_overrun_comes_before_the_race_that_it_causes() {
    let kinds: Vec<_> = findings("rows_that_are_too_long", "1", "64").iter().map(|finding| finding.kind).collect();
    assert_eq!(kinds, [Kind::OutOfBounds, Kind::DataRace]);
}

#[test]
fn a_race_is_shown_between_its_widest_pair() {
    let race = &findings("neighbours_within_and_between_warps", "1", "64")[0];
    assert_ne!(race.threads[0].thread / 32, race.threads[1].thread / 32);
    assert!(help(race).contains("__syncthreads()") && !help(race).contains("__syncwarp()"));
}

#[test]
fn advice_on_a_shuffle_fits_its_mask() {
    assert!(help(&findings("shuffle_among_whoever_is_here", "1", "32")[0]).contains("__activemask()"));
    assert!(help(&findings("shuffle_after_some_have_left", "1", "32")[0]).contains("lowest value for a maximum"));
}

#[test]
fn an_index_far_below_zero_suggests_overflow() {
    assert!(help(&findings("index_that_overflows", "1", "1")[0]).contains("overflows"));
}

#[test]
fn a_volatile_counter_is_told_to_use_an_atomic() {
    assert!(help(&findings("volatile_counter", "2", "32")[0]).contains("use an atomic"));
}

#[test]
fn a_missing_fence_is_an_error_that_asks_for_fences() {
    let [race] = &findings("flag_with_no_fence", "2", "1")[..] else { panic!("there is one cause") };
    assert!(race.is_error() && race.message.contains("no fence on the sending side"));
    assert!(help(race).contains("__threadfence()"));
}
