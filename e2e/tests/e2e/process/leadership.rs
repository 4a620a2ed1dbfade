//! Two replicas with the default lease times: 15 s duration, 10 s renew deadline, 2 s between tries.

use std::time::{Duration, Instant};

use e2e::{Cluster, Controller, Match};

use crate::scenarios::{self, Scenario, Step};

const LEASE_DURATION: Duration = Duration::from_secs(15);

fn lease_writes() -> Match {
    Match::new("*", "leases").when(|request| request.verb != "get" && (200..300).contains(&request.status))
}

/// When the replica first wrote the lease since its record was cleared.
async fn takes_over(replica: &Controller) -> Instant {
    replica.proxy().wait_for(lease_writes(), 1).await[0].at
}

/// Returns once the replica has looked at the lease, and found it taken.
async fn stand_by(replica: &mut Controller) {
    replica.clear_requests();
    replica.start().await;
    replica.proxy().wait_for(Match::new("get", "leases"), 1).await;
}

/// The four run side by side, because most of the time goes into waiting for leases to run out.
#[tokio::test]
async fn one_replica_leads_and_the_other_takes_over_in_time() {
    let cluster = Cluster::lease().await;
    futures::future::join_all(scenarios::ALL.map(|scenario| hand_over(scenario, &cluster))).await;
}

async fn hand_over(scenario: &dyn Scenario, cluster: &Cluster) {
    let name = scenario.controller();
    let mut first = cluster.controller(name).leader_elect().start().await;
    let mut second = cluster.controller(name).leader_elect().prepare().await;
    takes_over(&first).await;
    stand_by(&mut second).await;

    scenario.act(cluster, Step::Create).await;
    first.proxy().wait_for(Match::writes(), 3).await;
    first.settle().await;
    second.settle().await;
    second.assert_no_writes("as the standby");
    assert!(second.proxy().matching(&lease_writes()).is_empty(), "{name}: both hold the lease");

    let stopped = Instant::now();
    assert!(first.terminate().await.success(), "{name}: SIGTERM is no failure");
    let wait = takes_over(&second).await - stopped;
    assert!(wait < Duration::from_secs(5), "{name}: took over {wait:?} after SIGTERM");

    stand_by(&mut first).await;
    let killed = Instant::now();
    second.kill();
    let took_over = takes_over(&first).await;
    let last_renewal = second.proxy().matching(&lease_writes()).last().unwrap().at;
    assert!(took_over - killed < Duration::from_secs(20), "{name}: took over {:?} after SIGKILL", took_over - killed);
    assert!(took_over - last_renewal >= LEASE_DURATION, "{name}: took a lease that had not run out");

    // Silence is harder on a leader than a refusal, because no error ever tells it.
    first.proxy().hold(Match::any());
    first.proxy().hold_watches("*");
    assert!(!first.wait_exit().await.success(), "{name}: losing the lease is a failure");
    let held = first.proxy().matching(&lease_writes()).last().unwrap().at.elapsed();
    assert!(held < LEASE_DURATION, "{name}: still ran {held:?} after its last renewal");
}
