fn main() -> std::process::ExitCode {
    customizer_operator::main()
}
