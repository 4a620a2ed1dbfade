//! The images and charts as real pods, on a kubelet and containerd that run in namespaces of their own.
//!
//! These tests need root and the programs of `.ci/node-packages.sh`, so only `cargo xtask test --node` runs them.

mod alerts;
pub mod binding;
mod examples;
mod images;
pub mod machine;
mod operations;
pub mod releases;
mod serving;

use std::time::Instant;

use self::machine::{Node, host};

type Step = fn(&Node);

/// One story, because a node takes long to start and each step builds on the last.
#[test]
fn the_charts_run_as_real_pods() {
    let steps: [(&str, Step); 10] = [
        ("images", images::build_and_run_as_any_user),
        ("each packaged chart alone", releases::install_each_alone),
        ("all charts together", releases::install_together),
        ("binding", binding::bound_pods_start),
        ("serving", serving::answers_through_changes),
        ("metrics", operations::exports_what_alerts_and_dashboards_read),
        ("handover", operations::a_standby_takes_over),
        ("uninstalling", releases::uninstalling_leaves_workloads),
        ("shards", operations::shards_run_under_their_own_rights),
        ("beside KAI", binding::leaves_kais_reservation_objects_alone),
    ];
    let before = host();
    let started = Instant::now();
    let node = Node::start();
    for (name, step) in steps {
        println!("{:>3} s: {name}", started.elapsed().as_secs());
        step(&node);
    }
    drop(node);
    assert_eq!(host(), before, "the host is not as it was");
}
