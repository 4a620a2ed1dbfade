fn main() -> std::process::ExitCode {
    binder::main()
}
