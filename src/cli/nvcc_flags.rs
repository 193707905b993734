//! Lets `run` take nvcc's flags, which clap cannot read, among its own.

use std::ffi::OsString;

use crate::toolchain::Argument;

/// The hidden flag of `run` that carries one of nvcc's words.
pub(super) const CARRIER: &str = "nvcc-flag";

/// Rewrites a `run` command line: each word that is meant for nvcc, such as `-arch=sm_80`, gets the carrier before it.
pub(super) fn marked(cli: &clap::Command, mut words: Vec<OsString>) -> Vec<OsString> {
    let Some(start) = (1..words.len()).find(|&at| words[at - 1] != "--course" && !is_flag(&words[at])) else {
        return words;
    };
    let Some(run) = cli.find_subcommand(&words[start]).filter(|command| command.get_name() == "run") else {
        return words;
    };
    let is_ours = |word: &str| {
        let name = word.split('=').next().and_then(|name| name.strip_prefix("--"));
        let mut longs = run.get_arguments().chain(cli.get_arguments()).filter_map(clap::Arg::get_long);
        ["-h", "--help"].contains(&word)
            || word.starts_with("-D")
            || word.starts_with("-I")
            || longs.any(|long| Some(long) == name)
    };
    let mut is_value = false;
    for word in words[start..].iter_mut().take_while(|word| *word != "--") {
        let text = word.to_string_lossy().into_owned();
        if is_value || is_flag(word) && !is_ours(&text) {
            *word = format!("--{CARRIER}={text}").into();
            is_value = !is_value && Argument::awaits_value(&text);
        }
    }
    words
}

fn is_flag(word: &OsString) -> bool {
    word.len() > 1 && word.as_encoded_bytes().starts_with(b"-")
}
