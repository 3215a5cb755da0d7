//! The `casefile` program.

fn main() -> std::process::ExitCode {
    casefile::run_command_line()
}
