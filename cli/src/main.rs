//! The `treecert` command.

fn main() -> std::process::ExitCode {
    treecert_cli::main()
}
