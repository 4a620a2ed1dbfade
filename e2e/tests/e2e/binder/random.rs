//! Many pods over few groups, with requests, completions, deletions and crashes in a seeded random order.
//! `E2E_SEED` picks another order.

use std::collections::BTreeMap;

use e2e::{Dice, Match, Value, json, name_of, namespace_of, text, uid_of};

use super::fixture::*;

const STEPS: usize = 120;
const GROUPS: [(&str, [&str; 2]); 2] = [(NODE, ["a", "b"]), (OTHER_NODE, ["c", "d"])];

#[tokio::test]
async fn reservations_stay_true_to_their_sharers_through_churn_and_crashes() {
    let (kai, mut dice) = (Kai::new().await, Dice::seeded());
    let (pods, config_maps) = (kai.watch("Pod", "").await, kai.watch("ConfigMap", TEAM).await);
    let _stand_ins = (kai.run_kubelet(), kai.run_reservation_agent());
    let mut binder = kai.binder().start().await;
    let (mut alive, mut faults) = (Vec::<String>::new(), Vec::new());

    for step in 0..STEPS {
        // Few pods live at once, so that groups often lose their last sharer.
        let roll = if alive.len() > 4 { 10 + dice.below(5) } else { dice.below(20) };
        match roll {
            0..10 => {
                let (name, (node, groups)) = (format!("job-{step}"), GROUPS[dice.below(2)]);
                let groups = [&groups[..1], &groups[1..], &groups[..]][dice.below(3)];
                let pod = annotated(&name, json!({"gpu-fraction-num-devices": groups.len().to_string()}));
                kai.schedule_with(&pod, groups, json!({"selectedNode": node})).await;
                if dice.below(2) == 0 && binder.exit_status().is_none() {
                    let ended = async || {
                        let request = kai.get("BindRequest", TEAM, &name).await;
                        (request["status"].is_object() || binder.exit_status().is_some()).then_some(())
                    };
                    e2e::eventually("an outcome or a crash", ended).await;
                }
                alive.push(name);
            }
            10..16 if !alive.is_empty() => {
                let name = alive.swap_remove(dice.below(alive.len()));
                match roll {
                    10 | 11 => drop(kai.finish_pod(TEAM, &name, "Succeeded").await),
                    12 | 13 => kai.delete("Pod", TEAM, &name).await,
                    14 => kai.delete_now("Pod", TEAM, &name).await,
                    _ if kai.find("BindRequest", TEAM, &name).await.is_some() => {
                        kai.delete("BindRequest", TEAM, &name).await;
                        alive.push(name);
                    }
                    _ => alive.push(name),
                }
            }
            16 => faults.push(binder.kill_after(Match::writes().nth(1 + dice.below(8)))),
            17 => faults.push(binder.proxy().lose_reply(Match::writes().nth(1 + dice.below(8)))),
            18 => binder.proxy().expire_watches("*").await,
            _ => binder.kill(),
        }
        if binder.exit_status().is_some() {
            binder.spawn();
        }
    }
    faults.iter().for_each(e2e::Rule::lift);
    binder.kill();
    binder.start().await;

    let closed = |all: &[Value]| all.iter().all(|request| request["status"].is_object());
    kai.wait_for_list("BindRequest", TEAM, "all closed", closed).await;
    for name in alive {
        kai.finish_pod(TEAM, &name, "Succeeded").await;
    }
    kai.wait_for_list("Pod", HELD, "none left", <[Value]>::is_empty).await;
    binder.settle().await;

    let evictions = binder.proxy().matching(&Match::new("delete", "pods").namespace(TEAM));
    assert!(evictions.is_empty(), "{evictions:?}");
    let (binds, releases) = replay(&pods.changes(), &config_maps.changes());
    println!("{binds} binds, {releases} releases");
    assert!(binds >= 15 && releases >= 5, "this seed proves little: {binds} binds, {releases} releases");
}

fn groups(pod: &Value) -> impl Iterator<Item = &str> {
    group_labels(pod).into_iter().map(|key| text(&pod["metadata"]["labels"][key]))
}

fn version(object: &Value) -> u64 {
    text(&object["metadata"]["resourceVersion"]).parse().unwrap()
}

/// Checks every state that the cluster has been in, and counts the binds and releases.
fn replay(pods: &[(String, Value)], config_maps: &[(String, Value)]) -> (usize, usize) {
    let (mut present, mut devices) = (BTreeMap::<&str, &Value>::new(), BTreeMap::<&str, &str>::new());
    let mut releases = 0;
    for (change, changed) in pods {
        if change == "DELETED" {
            present.remove(uid_of(changed));
            releases += usize::from(namespace_of(changed) == HELD);
        } else {
            present.insert(uid_of(changed), changed);
        }
        let (reservations, users): (Vec<&Value>, Vec<&Value>) =
            present.values().partition(|pod| namespace_of(pod) == HELD);
        let mut held = BTreeMap::new();
        for reservation in reservations {
            let group = text(&reservation["metadata"]["labels"][GROUP_LABEL]);
            assert!(held.insert(group, reservation).is_none(), "two reservations for group {group}");
        }

        let is_sharing = |pod: &&Value| pod["spec"]["nodeName"].is_string() && pod["status"]["phase"] != "Succeeded";
        for sharer in users.into_iter().filter(is_sharing) {
            let name = name_of(sharer);
            let device = |group| {
                let reservation = held.get(group).filter(|pod| pod["metadata"]["deletionTimestamp"].is_null());
                text(
                    &reservation.unwrap_or_else(|| panic!("{name} lost group {group}"))["metadata"]["annotations"]
                        [DEVICE],
                )
            };
            // What its ConfigMap said at the moment of the Binding.
            let told = devices.entry(uid_of(sharer)).or_insert_with(|| {
                let own = |map: &Value| name_of(map) == format!("{name}-gpu-0") && version(map) < version(sharer);
                let (change, map) = config_maps.iter().rfind(|(_, map)| own(map)).unwrap();
                assert_ne!(change, "DELETED", "{name} was bound without its ConfigMap");
                text(&map["data"]["NVIDIA_VISIBLE_DEVICES"])
            });
            assert_eq!(*told, groups(sharer).map(device).collect::<Vec<_>>().join(","), "the devices of {name}");
        }
    }
    (devices.len(), releases)
}
