//! The `stride` command.

fn main() -> std::process::ExitCode {
    stride_cli::run()
}
