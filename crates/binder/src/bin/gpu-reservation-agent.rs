use std::process::ExitCode;

use clap::Parser;

/// Runs in a reservation pod: reports the UUID of the pod's one GPU in an annotation, then sleeps.
///
/// It finds its pod through POD_NAME and POD_NAMESPACE.
#[derive(Parser)]
#[command(name = "gpu-reservation-agent", version)]
struct Arguments {}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    Arguments::parse();
    match binder::agent::run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
