//! Logs, on standard error.

use std::io::{self, IsTerminal};

use tracing::{Level, level_filters::LevelFilter};
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use super::settings::Log;

pub(super) fn init(log: Log) {
    let layer = fmt::layer().with_writer(io::stderr).with_target(false);
    let layer = if log.json {
        layer.json().flatten_event(true).with_span_list(false).boxed()
    } else {
        layer.with_ansi(io::stderr().is_terminal()).boxed()
    };
    // It fails only if there is a subscriber already, as in a test.
    let _ = tracing_subscriber::registry().with(filter(log.level)).with(layer).try_init();
}

/// kube logs a reply whole when it fails to decode, and the HTTP libraries log headers: either may hold a secret.
fn filter(level: Level) -> Targets {
    let libraries = ["kube", "hyper", "tower", "rustls"];
    Targets::new().with_default(level).with_targets(libraries.map(|library| (library, LevelFilter::OFF)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_that_may_quote_a_secret_are_silent_at_every_level() {
        let filter = filter(Level::TRACE);
        assert!(!filter.would_enable("kube_client::client", &Level::ERROR));
        assert!(!filter.would_enable("hyper_util::client", &Level::ERROR));
        assert!(filter.would_enable("controller_core::sync", &Level::DEBUG));
    }
}
