//! Making a plan with read-only rights, and holding it against what the controller then does.

use std::collections::BTreeSet;

use e2e::{Cluster, Controller, Launch, Value, items, json, name_of, text, uid_of};

const READS: [&str; 3] = ["get", "list", "watch"];

/// Runs `plan` under the controller's role less its writes, and returns the exit code and the output.
pub async fn run(launch: Launch, args: &[&str]) -> (Option<i32>, String) {
    let read_only = launch.edit_role(|objects| {
        for rules in objects.iter_mut().filter_map(|object| object.get_mut("rules")?.as_array_mut()) {
            for rule in rules.iter_mut() {
                rule["verbs"].as_array_mut().unwrap().retain(|verb| READS.contains(&text(verb)));
            }
            rules.retain(|rule| rule["verbs"] != json!([]));
        }
    });
    // With leader election on, to show that not even the Lease is written.
    let process = read_only.leader_elect().arg("plan").args(args).spawn().await;
    let code = process.wait_exit().await.code();
    let requests = process.requests();
    assert!(!requests.is_empty(), "{}", process.log());
    for request in requests {
        assert!(READS.contains(&request.verb.as_str()), "plan sent {}", request.summary());
    }
    (code, process.log())
}

pub struct Plan {
    /// All but those that say `nothing`.
    pub steps: Vec<Value>,
    pods_before: Vec<Value>,
}

impl Plan {
    pub async fn make(cluster: &Cluster, launch: Launch) -> Self {
        let (code, output) = run(launch.allow("", "pods", &["list"]), &["-o", "json"]).await;
        let plan: Value = serde_json::from_str(&output).unwrap_or_else(|_| panic!("not only JSON: {output}"));
        let steps: Vec<_> = items(&plan["steps"]).iter().filter(|step| step["action"] != "nothing").cloned().collect();
        assert_eq!(code, Some(i32::from(!steps.is_empty())), "{output}");
        Self { steps, pods_before: cluster.list("Pod", "").await }
    }

    pub fn assert_empty(&self) {
        assert!(self.steps.is_empty(), "{:#}", json!(self.steps));
    }

    pub fn step(&self, action: &str, kind: &str, name: &str) -> &Value {
        let found =
            self.steps.iter().find(|step| step["action"] == action && step["kind"] == kind && step["name"] == name);
        found.unwrap_or_else(|| panic!("no step would {action} {kind} {name}: {:#}", json!(self.steps)))
    }

    /// The pods that would restart or be deleted.
    pub fn pods(&self) -> BTreeSet<&str> {
        self.steps.iter().flat_map(|step| items(&step["disruption"]["pods"])).map(text).collect()
    }

    /// The controller wrote the objects of the plan in the way planned, and no others; and exactly the pods named are
    /// gone. A status also follows what pods do afterwards, so it may be written more often than planned.
    pub async fn assert_came_true(&self, cluster: &Cluster, controller: &Controller) {
        let (mut planned, mut planned_statuses) = (BTreeSet::new(), BTreeSet::new());
        for step in &self.steps {
            let resource = cluster.url(text(&step["kind"]), "", "").await;
            let object = format!(
                "{} {}/{}",
                resource.rsplit('/').next().unwrap(),
                text(&step["namespace"]),
                text(&step["name"])
            );
            let is_status = |change: &Value| text(&change["path"]).starts_with("status");
            match text(&step["action"]) {
                "update" if items(&step["changes"]).iter().all(is_status) => planned_statuses.insert(object),
                "update" | "adopt" => planned.insert(format!("update {object}")),
                action => planned.insert(format!("{action} {object}")),
            };
        }
        let (mut done, mut statuses) = (BTreeSet::new(), BTreeSet::new());
        for write in controller.writes().iter().filter(|write| write.status < 300 && write.resource != "events") {
            let object = format!("{} {}/{}", write.resource, write.namespace, write.name);
            let metadata = &write.body["metadata"];
            let drops_last_finalizer =
                metadata["deletionTimestamp"].is_string() && items(&metadata["finalizers"]).is_empty();
            match write.subresource.as_str() {
                "status" => statuses.insert(object),
                _ if drops_last_finalizer => done.insert(format!("delete {object}")),
                _ => done.insert(format!("{} {object}", write.verb.replace("patch", "update"))),
            };
        }
        assert_eq!(planned, done, "planned, and done");
        assert!(planned_statuses.is_subset(&statuses), "planned {planned_statuses:?}, and wrote {statuses:?}");

        let now = cluster.list("Pod", "").await;
        let lives = |pod: &Value| {
            now.iter().any(|it| uid_of(it) == uid_of(pod) && it["metadata"]["deletionTimestamp"].is_null())
        };
        let gone: BTreeSet<_> = self.pods_before.iter().filter(|pod| !lives(pod)).map(name_of).collect();
        assert_eq!(self.pods(), gone, "the pods named, and those that went");
    }
}
