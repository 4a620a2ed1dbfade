//! Our chart in the place of KAI's binder, by the steps in docs/install.md.

use e2e::{items, name_of, repo_path};

use super::cluster::{Binder, NAMESPACE, REAL_NODE_TAINT, RESERVATIONS};
use super::team::{Team, fraction, on_the_real_node};
use crate::node::binding::GPU;
use crate::node::releases::identity;

#[test]
fn takes_over_from_kais_binder_and_hands_back() {
    let team = Team::new("chart");
    team.use_binder(Binder::Kais);
    let earlier = team.start(on_the_real_node(fraction("earlier", "0.75")));

    team.upgrade("--set binder.enabled=false");
    team.ready_pods(NAMESPACE, "app=binder", 0);
    team.wait_for(&format!("serviceaccounts -n {RESERVATIONS}"), "KAI's account gone", |list| {
        items(&list["items"]).iter().map(name_of).eq(["default"])
    });
    let chart = repo_path("deploy/charts/binder");
    let values = format!(
        "crds.enabled=false,reservation.runtimeClassName=nvidia,nodeSelector.kubernetes\\.io/hostname=node-1,\
         tolerations[0].key={REAL_NODE_TAINT},tolerations[0].operator=Exists"
    );
    let install =
        ["helm", "install", "gpu-binder", chart.to_str().unwrap(), "--wait", "-n", NAMESPACE, "--set", &values];
    team.run_with(&install, "");

    // These two upgrades make KAI's account again, and delete it again.
    team.upgrade("--set binder.enabled=false");
    team.upgrade("--set binder.enabled=false");
    assert_eq!(identity(&team.running("earlier")), identity(&earlier));
    team.assert_reserved_for(&[&earlier]);

    // The stand-in for NVML knows only one GPU, so the first must be free before a new agent reports it.
    team.delete("pod", "earlier");
    team.assert_reserved_for(&[]);
    let later = team.start(on_the_real_node(fraction("later", "0.5")));
    assert!(team.environment_of(&later).contains(&format!("NVIDIA_VISIBLE_DEVICES={GPU}\n")));
    assert_eq!(team.reservations()[0]["spec"]["serviceAccountName"], "gpu-binder-reservation");

    team.run(&format!("helm uninstall gpu-binder -n {NAMESPACE}"));
    team.ready_pods(NAMESPACE, "app.kubernetes.io/instance=gpu-binder", 0);
    team.upgrade("");
    let last = team.start(on_the_real_node(fraction("last", "0.5")));
    team.assert_reserved_for(&[&later, &last]);
    assert_eq!(identity(&team.running("later")), identity(&later));

    team.use_binder(Binder::Ours);
    team.finish();
}
