//! The `punchboard` command.

fn main() -> std::process::ExitCode {
    punchboard::cli::run_command_line()
}
