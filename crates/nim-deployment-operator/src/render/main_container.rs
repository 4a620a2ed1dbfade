//! The container `main`, which runs the server.

use controller_core::Failure;
use k8s_openapi::api::core::v1::{Container, EnvFromSource, Probe, ResourceRequirements, SecretEnvSource, VolumeMount};

use super::probes::{Patience, named};
use super::{Server, command, env, list, ports, security, text};
use crate::api::MainContainer;

const LIVENESS: Patience = Patience { delay: 10, timeout: 20, failures: 6 };
const READINESS: Patience = Patience { delay: 5, timeout: 5, failures: 12 };

pub fn container(
    server: &Server,
    resources: ResourceRequirements,
    mut mounts: Vec<VolumeMount>,
) -> Result<Container, Failure> {
    let given = server.overrides().cloned().unwrap_or_default();
    let MainContainer { command, args, .. } = given;
    let start_line = command::start_line(server)?;
    let (command, args) = if server.is_generic() || command.is_some() || args.is_some() {
        (command.and_then(list), args.and_then(list))
    } else {
        (Some(vec!["sh".into(), "-c".into()]), Some(vec![start_line]))
    };

    let mut container_ports = vec![ports::tcp(ports::HTTP, server.ports.server)];
    container_ports.extend(given.ports.into_iter().filter(|port| !ports::is_http(port)));
    mounts.extend(given.volume_mounts);
    let terminal = (!server.is_generic()).then_some(true);

    Ok(Container {
        name: "main".into(),
        image: Some(server.image.into()),
        image_pull_policy: text(&given.image_pull_policy),
        command,
        args,
        working_dir: text(&given.working_dir),
        tty: terminal,
        stdin: terminal,
        ports: Some(container_ports),
        env: Some(env::of_server(server)),
        env_from: text(&server.spec.env_from_secret).map(|name| vec![all_keys_of_secret(name)]),
        resources: Some(resources),
        volume_mounts: list(mounts),
        liveness_probe: server.spec.liveness_probe.as_deref().cloned().or_else(|| default_liveness(server)),
        readiness_probe: server.spec.readiness_probe.as_deref().cloned().or_else(|| Some(default_readiness(server))),
        startup_probe: given.startup_probe.map(|probe| *probe),
        lifecycle: given.lifecycle.map(|hooks| *hooks),
        security_context: security::of_server(server)?,
        ..Default::default()
    })
}

fn all_keys_of_secret(name: String) -> EnvFromSource {
    EnvFromSource { secret_ref: Some(SecretEnvSource { name, optional: None }), ..Default::default() }
}

/// An unknown server gets none: it may need many minutes to load its model.
fn default_liveness(server: &Server) -> Option<Probe> {
    (!server.is_generic()).then(|| LIVENESS.get("/livez", named(ports::HTTP)))
}

fn default_readiness(server: &Server) -> Probe {
    let port = named(ports::HTTP);
    if server.is_generic() { READINESS.connect(port) } else { READINESS.get("/readyz", port) }
}
