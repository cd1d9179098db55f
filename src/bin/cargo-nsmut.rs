fn main() -> std::process::ExitCode {
    nsmut::main()
}
