fn main() -> std::process::ExitCode {
    okaeri::server_main()
}
