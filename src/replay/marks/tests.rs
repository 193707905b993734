use super::*;
use crate::analysis::{History, Trace};
use crate::finding::{Element, Location, Thread};
use crate::lesson::Arrays;
use Action::{Barrier, Read, Write};

/// Events on one cell and one line, each as its thread, its action, the value that it finds and the one that it leaves.
fn run(moves: &[(u32, Action, u64, u64)], races: &[[usize; 2]]) -> Run {
    let event = |(step, &(thread, action, before, after)): (u64, _)| {
        let element = Element { name: "a[0]".into(), address: 64 };
        let touch = Touch { element, shared: false, offset: 0, bytes: 4, float: false, before, after, defined: true };
        let (thread, touch) = (Thread { block: 0, thread }, (action != Barrier).then_some(touch));
        Event { step, launch: 0, thread, action, file: "k".into(), line: 1, touch }
    };
    let trace = Trace { events: (0..).zip(moves).map(event).collect(), truncated: false };
    Run::new(0, History { trace, races: races.to_vec(), ..History::default() }, None, Arrays::new())
}

fn worst(run: &Run, right_run: Option<&Run>) -> Option<(usize, Fault, Vec<usize>)> {
    let race = Finding::error(Kind::DataRace, "").at(Location { file: "k".into(), line: 1, ..Location::default() });
    let marks = of_errors(run, &[&race], right_run);
    marks.into_iter().max_by_key(|mark| mark.fault.rank()).map(|mark| (mark.at, mark.fault, mark.others))
}

#[test]
fn an_update_is_lost_at_the_second_write_and_only_if_the_analysis_saw_a_race() {
    let moves = [(0, Read, 0, 0), (1, Read, 0, 0), (0, Write, 0, 1), (1, Write, 1, 1)];
    let lost = Fault::LostUpdate { read: 0, seen: true };
    assert_eq!(worst(&run(&moves, &[[1, 2], [0, 3]]), None), Some((3, lost, vec![2, 0])));
    assert_eq!(worst(&run(&moves, &[]), None), None);
}

#[test]
fn taking_turns_by_chance_is_a_race_that_does_no_harm() {
    let lucky = [(0, Read, 0, 0), (0, Write, 0, 1), (1, Read, 1, 1), (1, Write, 1, 2)];
    assert_eq!(worst(&run(&lucky, &[[1, 2], [1, 3]]), None), Some((2, Fault::Unordered, vec![1])));
}

#[test]
fn a_right_run_tells_a_read_that_is_early_from_one_that_is_late() {
    let write_first = run(&[(0, Write, 0, 7), (1, Read, 7, 7)], &[[0, 1]]);
    let read_first = run(&[(1, Read, 0, 0), (0, Write, 0, 7)], &[[0, 1]]);
    assert_eq!(worst(&read_first, Some(&write_first)), Some((0, Fault::Early(7), vec![1])));
    assert_eq!(worst(&write_first, Some(&read_first)), Some((1, Fault::Late(0), vec![0])));
}

#[test]
fn a_write_overwrites_only_the_value_that_the_other_thread_wrote() {
    let second_finds = |found| worst(&run(&[(0, Write, 0, 7), (1, Write, found, 3)], &[[0, 1]]), None);
    assert_eq!(second_finds(7), Some((1, Fault::Overwrites, vec![0])));
    assert_eq!(second_finds(9), Some((1, Fault::Unordered, vec![0])));
}

#[test]
fn a_read_before_a_barrier_is_no_part_of_an_update() {
    let moves = [(1, Read, 0, 0), (1, Barrier, 0, 0), (0, Write, 0, 7), (1, Write, 7, 3)];
    assert_eq!(worst(&run(&moves, &[[2, 3]]), None), Some((3, Fault::Overwrites, vec![2])));
}
