fn main() -> std::process::ExitCode {
    okaeri::main()
}
