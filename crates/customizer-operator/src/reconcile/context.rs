//! What the passes share: the client and the watches.

use controller_core::{
    Api, Cache, Events, Key, Kind, Object, Process, Queue, Referenced,
    sync::{Children, Claims, Policy},
};
use k8s_openapi::api::{
    core::v1::ServiceAccount,
    rbac::v1::{Role, RoleBinding},
};

use crate::{
    api,
    config::Flags,
    render::{
        self, OUR_CHILDREN, OUR_MONITORS, autoscaler, config_map, deployment, http_route, ingress, monitor, secret,
        service,
    },
};

const POLICY: Policy = Policy {
    owner: api::KIND,
    annotation: "apps.nvidia.com/rendered",
    keep: &["nvidia.com/parent-spec-hash", "nvidia.com/last-applied-hash"],
    adopt: |owner, _, live| render::bears_our_labels(live, owner.key.name()),
};

const BUILT_IN_CHILDREN: [Kind; 9] = [
    Kind::of::<ServiceAccount>(),
    Kind::of::<Role>(),
    Kind::of::<RoleBinding>(),
    service::KIND,
    ingress::KIND,
    autoscaler::KIND,
    config_map::KIND,
    secret::KIND,
    deployment::KIND,
];

pub struct Context {
    pub resources: Cache<Object>,
    pub(super) api: Api,
    pub(super) events: Events,
    pub(super) children: Children,
    pub(super) claims: Claims,
    /// The users' own ConfigMaps and Secrets.
    pub(super) inputs: [(Kind, Referenced); 2],
    pub(super) operator_version: String,
}

impl Context {
    /// Starts the watches, which put into `queue` each resource that a change concerns.
    pub fn start(process: &Process, flags: &Flags, queue: &Queue<Key>) -> Self {
        let shard = &flags.operator.shard;
        let wake = || {
            let queue = queue.clone();
            move |key: &Key| queue.push(key.clone())
        };
        let children = BUILT_IN_CHILDREN.map(|kind| shard.related(kind).labels(OUR_CHILDREN)).into_iter().chain([
            shard.related(http_route::KIND).labels(OUR_CHILDREN).optional(),
            shard.related(monitor::KIND).labels(OUR_MONITORS).optional(),
        ]);
        let changed = queue.clone();
        Self {
            resources: Cache::start(process, shard.resources(api::KIND), move |key, old, new| {
                changed.push_resource(key, old, new)
            }),
            api: process.api().clone(),
            events: Events::new(process.api(), "nemo-customizer-service-controller"),
            children: Children::start(process, POLICY, children, queue),
            claims: Claims::start(process, &shard.namespaces, OUR_CHILDREN, queue),
            inputs: [config_map::KIND, secret::KIND]
                .map(|kind| (kind, Referenced::start(process, shard.related(kind), wake()))),
            operator_version: flags.operator_version.clone(),
        }
    }

    /// Drops all that is kept for a resource which is gone, or is now another shard's.
    pub(super) fn forget(&self, key: &Key) {
        self.children.forget(key);
        self.claims.forget(key);
        self.inputs.iter().for_each(|(_, referenced)| referenced.refer(key, []));
    }
}
