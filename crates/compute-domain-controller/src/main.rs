fn main() -> std::process::ExitCode {
    compute_domain_controller::main()
}
