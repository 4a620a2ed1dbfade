//! Many pods over few groups, with requests, completions, deletions, crashes and reboots in a seeded random order.
//! `E2E_SEED` picks another order.

use std::collections::{BTreeMap, BTreeSet};

use e2e::{Dice, Match, Value, json, name_of, namespace_of, text, uid_of};

use super::device_plugin::device;
use super::fixture::*;

const STEPS: usize = 120;
const GROUPS: [(&str, [&str; 2]); 2] = [(NODE, ["a", "b"]), (OTHER_NODE, ["c", "d"])];

#[tokio::test]
async fn reservations_stay_true_to_their_sharers_through_churn_crashes_and_reboots() {
    let (kai, mut dice) = (Kai::new().await, Dice::seeded());
    let (pods, config_maps) = (kai.watch("Pod", "").await, kai.watch("ConfigMap", TEAM).await);
    let _stand_ins = (kai.run_kubelet(), kai.run_device_plugin(&["GPU-0", "GPU-1", "GPU-2"]));
    let mut binder = kai.binder().start().await;
    let (mut alive, mut faults) = (Vec::<String>::new(), Vec::new());

    for step in 0..STEPS {
        // Few pods live at once, so that groups often lose their last sharer.
        let roll = if alive.len() > 4 { 10 + dice.below(5) } else { dice.below(23) };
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
            19 => binder.kill(),
            _ => kai.reboot(GROUPS[dice.below(2)].0).await,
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
    let all_held = async || (binder.metric("binder_gpus_not_held").await? == 0.0).then_some(());
    binder.settle().await;
    e2e::eventually("every GPU in use to be held", all_held).await;
    for name in alive {
        kai.finish_pod(TEAM, &name, "Succeeded").await;
    }
    kai.wait_for_list("Pod", HELD, "none left", <[Value]>::is_empty).await;
    binder.settle().await;

    let evictions = binder.proxy().matching(&Match::new("delete", "pods").namespace(TEAM));
    assert!(evictions.is_empty(), "{evictions:?}");
    let (binds, releases, losses) = replay(&pods.changes(), &config_maps.changes());
    let tally = format!("{binds} binds, {releases} releases, {losses} GPUs lost in a reboot");
    println!("{tally}");
    assert!(binds >= 15 && releases >= 5 && losses >= 2, "this seed proves little: {tally}");
}

fn groups(pod: &Value) -> impl Iterator<Item = &str> {
    group_labels(pod).into_iter().map(|key| text(&pod["metadata"]["labels"][key]))
}

fn version(object: &Value) -> u64 {
    text(&object["metadata"]["resourceVersion"]).parse().unwrap()
}

/// Checks every state that the cluster has been in, and counts the binds, the releases and the reservations lost in use.
fn replay(pods: &[(String, Value)], config_maps: &[(String, Value)]) -> (usize, usize, usize) {
    let (mut present, mut devices) = (BTreeMap::<&str, &Value>::new(), BTreeMap::<&str, &str>::new());
    let (mut releases, mut lost) = (0, BTreeSet::new());
    for (change, changed) in pods {
        if change == "DELETED" {
            present.remove(uid_of(changed));
            releases += usize::from(namespace_of(changed) == HELD);
        } else {
            present.insert(uid_of(changed), changed);
        }
        let (reservations, users): (Vec<&Value>, Vec<&Value>) =
            present.values().partition(|pod| namespace_of(pod) == HELD);
        let is_sharing = |pod: &&Value| pod["spec"]["nodeName"].is_string() && pod["status"]["phase"] != "Succeeded";
        let (mut device_of_group, mut group_of_device) = (BTreeMap::new(), BTreeMap::new());
        for sharer in users.into_iter().filter(is_sharing) {
            let name = name_of(sharer);
            // What its ConfigMap said at the moment of the Binding.
            let told = *devices.entry(uid_of(sharer)).or_insert_with(|| {
                let own = |map: &Value| name_of(map) == format!("{name}-gpu-0") && version(map) < version(sharer);
                let (change, map) = config_maps.iter().rfind(|(_, map)| own(map)).unwrap();
                assert_ne!(change, "DELETED", "{name} was bound without its ConfigMap");
                text(&map["data"]["NVIDIA_VISIBLE_DEVICES"])
            });
            assert_eq!(told.split(',').count(), groups(sharer).count(), "the devices of {name}");
            for (group, told) in groups(sharer).zip(told.split(',')) {
                let node = text(&sharer["spec"]["nodeName"]);
                assert_eq!(*device_of_group.entry(group).or_insert(told), told, "group {group} has two devices");
                assert_eq!(*group_of_device.entry((node, told)).or_insert(group), group, "{told} is in two groups");
            }
        }

        // Replacements apart, a group has one reservation pod at most that has not been failed by a reboot.
        let is_running = |pod: &Value| pod["status"]["phase"] != "Failed";
        let is_replacement =
            |pod: &Value| pod["metadata"]["annotations"]["binder.gpu-controllers/wanted-device"].is_string();
        let mut held = BTreeSet::new();
        for group in
            reservations.iter().filter(|pod| is_running(pod) && !is_replacement(pod)).flat_map(|pod| groups(pod))
        {
            assert!(held.insert(group), "two reservations for group {group}");
        }
        for (group, told) in device_of_group {
            let own = |pod: &&&Value| {
                groups(pod).eq([group]) && device(pod) == told && pod["metadata"]["deletionTimestamp"].is_null()
            };
            let own: Vec<_> = reservations.iter().filter(own).collect();
            assert!(!own.is_empty(), "group {group} lost its reservation of {told}");
            lost.extend(own.into_iter().filter(|pod| !is_running(pod)).map(|pod| uid_of(pod)));
        }
    }
    (devices.len(), releases, lost.len())
}
