//! The running totals of each of the `accounts` rows of `days` `changes`, as `balances`. They wrap, as a GPU's do.

use super::{Answer, Array, Problem};

pub(super) fn answer(problem: &Problem) -> Answer {
    let days = problem.count("days")?;
    let mut balances = problem.input::<i32>("changes", problem.count("accounts")?.saturating_mul(days))?.to_vec();
    for account in balances.chunks_mut(days) {
        for day in 1..days {
            account[day] = account[day].wrapping_add(account[day - 1]);
        }
    }
    Ok(vec![("balances", Array::of(&balances))])
}
