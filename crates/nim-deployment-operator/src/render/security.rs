//! Security contexts, and the guard against pods that reach into their node.

use controller_core::Failure;
use k8s_openapi::api::core::v1::{Capabilities, PodSpec, SeccompProfile, SecurityContext};

use super::{Server, Switch};
use crate::fault;

pub fn of_sidecar(server: &Server) -> Option<SecurityContext> {
    server.options.restricted.then(|| restricted(1000))
}

pub fn of_debugger() -> SecurityContext {
    let mut context = SecurityContext::default();
    allow_ptrace(&mut context);
    context
}

pub fn of_server(server: &Server) -> Result<Option<SecurityContext>, Failure> {
    let mut context = SecurityContext::default();
    if server.options.restricted {
        if let Some(switch) = [Switch::Privileged, Switch::Root].into_iter().find(|switch| server.is_on(*switch)) {
            return Err(switch.refused("cannot be used while the operator has ENABLE_RESTRICTED_SECURITY_CONTEXT=true"));
        }
        context = restricted(1034);
    }
    if server.is_on(Switch::Privileged) {
        context.privileged = Some(true);
    }
    if server.is_on(Switch::Root) {
        context.run_as_user = Some(0);
    }
    if server.is_on(Switch::Ptrace) {
        allow_ptrace(&mut context);
    }
    if let Some(given) = server.overrides().and_then(|main| main.security_context.as_deref()) {
        context = overlay(context, given.clone());
    }
    Ok((context != SecurityContext::default()).then_some(context))
}

fn restricted(user: i64) -> SecurityContext {
    SecurityContext {
        allow_privilege_escalation: Some(false),
        run_as_non_root: Some(true),
        run_as_user: Some(user),
        run_as_group: Some(1000),
        seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None }),
        capabilities: Some(Capabilities { add: None, drop: Some(vec!["ALL".into()]) }),
        ..Default::default()
    }
}

fn allow_ptrace(context: &mut SecurityContext) {
    context.capabilities.get_or_insert_default().add = Some(vec!["SYS_PTRACE".into()]);
}

/// Only the fields that this file can compute need a fallback.
fn overlay(computed: SecurityContext, given: SecurityContext) -> SecurityContext {
    SecurityContext {
        allow_privilege_escalation: given.allow_privilege_escalation.or(computed.allow_privilege_escalation),
        capabilities: given.capabilities.or(computed.capabilities),
        privileged: given.privileged.or(computed.privileged),
        run_as_group: given.run_as_group.or(computed.run_as_group),
        run_as_non_root: given.run_as_non_root.or(computed.run_as_non_root),
        run_as_user: given.run_as_user.or(computed.run_as_user),
        seccomp_profile: given.seccomp_profile.or(computed.seccomp_profile),
        ..given
    }
}

/// Looks at the finished pod, so that it does not matter which field asked.
pub fn refuse_privileges(pod: &PodSpec) -> Result<(), Failure> {
    let namespaces = [
        ("hostIPC", pod.host_ipc, Switch::HostIpc),
        ("hostNetwork", pod.host_network, Switch::HostNetwork),
        ("hostPID", pod.host_pid, Switch::HostPid),
    ];
    let namespaces = namespaces
        .into_iter()
        .filter(|(_, shared, _)| *shared == Some(true))
        .map(|(field, _, switch)| format!("{field} ({})", switch.key()));
    let containers = (pod.init_containers.iter().flatten().chain(&pod.containers))
        .filter(|container| container.security_context.as_ref().is_some_and(|it| it.privileged == Some(true)))
        .map(|container| format!("privileged container {:?}", container.name));
    let volumes = (pod.volumes.iter().flatten())
        .filter(|volume| volume.host_path.is_some())
        .map(|volume| format!("hostPath volume {:?}", volume.name));

    let asked: Vec<_> = namespaces.chain(containers).chain(volumes).collect();
    if asked.is_empty() { Ok(()) } else { Err(fault::privilege_not_allowed(&asked.join(", "))) }
}
