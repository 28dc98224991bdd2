//! The `stride` command, built again here: Cargo keeps fresh for a test only the programs of its own package.

fn main() -> std::process::ExitCode {
    stride_cli::run()
}
