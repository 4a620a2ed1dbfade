//! The API server's account, and the rights that it needs to run jobs.

use controller_core::{Kind, sync::Child};
use k8s_openapi::api::{
    core::v1::ServiceAccount,
    rbac::v1::{PolicyRule, Role, RoleBinding, RoleRef, Subject},
};

use super::Customizer;

pub const ACCOUNT: Kind = Kind::of::<ServiceAccount>();
pub const ROLE: Kind = Kind::of::<Role>();
pub const BINDING: Kind = Kind::of::<RoleBinding>();

// Verbs and rules are in the order of NVIDIA's operator, so that taking a Role over changes nothing in it.
const READ: &[&str] = &["get", "list", "watch"];
const ALL: &[&str] = &["create", "get", "list", "watch", "update", "delete", "patch"];

pub fn service_account(customizer: &Customizer) -> Child {
    Child::new(&ServiceAccount { metadata: customizer.metadata(Default::default()), ..Default::default() })
}

pub fn role(customizer: &Customizer) -> Child {
    let mut rules = vec![
        PolicyRule {
            resource_names: Some(vec!["nonroot".into()]),
            ..rule(&["security.openshift.io"], &["securitycontextconstraints"], &["use"])
        },
        rule(&["batch"], &["jobs"], ALL),
        rule(&["batch"], &["jobs/status"], READ),
        rule(
            &[""],
            &["pods", "persistentvolumeclaims", "services", "configmaps"],
            &["create", "get", "list", "watch", "delete"],
        ),
        rule(&[""], &["events"], &["create", "get", "list", "watch"]),
        rule(&["nvidia.com"], &["nemotrainingjobs", "nemotrainingjobs/status", "nemoentityhandlers"], ALL),
    ];
    if customizer.uses_run_ai() {
        rules.push(rule(&["run.ai"], &["trainingworkloads", "runaijobs"], ALL));
    } else {
        rules.extend([
            rule(&["batch.volcano.sh"], &["jobs"], ALL),
            rule(&["batch.volcano.sh"], &["jobs/status"], READ),
            rule(&["nodeinfo.volcano.sh"], &["numatopologies"], READ),
            rule(
                &["scheduling.incubator.k8s.io", "scheduling.volcano.sh"],
                &["queues", "queues/status", "podgroups"],
                READ,
            ),
        ]);
    }
    Child::new(&Role { metadata: customizer.metadata(Default::default()), rules: Some(rules) })
}

fn rule(groups: &[&str], resources: &[&str], verbs: &[&str]) -> PolicyRule {
    let list = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
    PolicyRule {
        api_groups: Some(list(groups)),
        resources: Some(list(resources)),
        verbs: list(verbs),
        ..Default::default()
    }
}

pub fn role_binding(customizer: &Customizer) -> Child {
    let name = customizer.name();
    Child::new(&RoleBinding {
        metadata: customizer.metadata(Default::default()),
        role_ref: RoleRef { api_group: "rbac.authorization.k8s.io".into(), kind: "Role".into(), name: name.into() },
        subjects: Some(vec![Subject {
            kind: "ServiceAccount".into(),
            name: name.into(),
            namespace: Some(customizer.namespace().into()),
            api_group: None,
        }]),
    })
}
