fn main() -> std::process::ExitCode {
    nim_deployment_operator::main()
}
