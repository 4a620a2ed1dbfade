//! Counts what a user would feel: deleted objects and restarted workloads.

use std::collections::{BTreeMap, HashMap};

use e2e::{Cluster, Value, Watch, name_of, namespace_of, text, uid_of};

/// How often each thing happened, such as `Deployment team/web restarted`.
pub type Harm = BTreeMap<String, usize>;

pub struct Witness(Vec<Watch>);

impl Witness {
    pub async fn start(cluster: &Cluster, kinds: &[&str]) -> Self {
        Self(futures::future::join_all(kinds.iter().map(|kind| cluster.watch(kind, ""))).await)
    }

    pub fn harm(&self) -> Harm {
        let mut harm = Harm::new();
        let mut templates = HashMap::new();
        for (change, object) in self.0.iter().flat_map(Watch::changes) {
            let template = object["spec"]["template"].clone();
            let before = templates.insert(uid_of(&object).to_owned(), template.clone());
            // A reservation that nobody has used yet is given up when an attempt fails. Losing one that is in use
            // shows as the eviction of its sharers, or in the GPU that they are told.
            if change == "DELETED" && namespace_of(&object) != "kai-resource-reservation" {
                *harm.entry(format!("{} deleted", label(&object))).or_default() += 1;
            } else if before.is_some_and(|before| before != template) {
                *harm.entry(format!("{} restarted", label(&object))).or_default() += 1;
            }
        }
        harm
    }
}

/// Without the parts of the name that are random.
fn label(object: &Value) -> String {
    let name =
        if name_of(object).starts_with("computedomain-daemon-") { "computedomain-daemon" } else { name_of(object) };
    format!("{} {}/{name}", text(&object["kind"]), namespace_of(object))
}
