//! The `warplings` command.

fn main() -> std::process::ExitCode {
    warplings::cli::main()
}
