//! What the binder asks of the API server.

use e2e::Request;

use super::fixture::*;

#[tokio::test]
async fn a_whole_gpu_bind_is_four_writes_and_no_read() {
    let kai = Kai::new().await;
    kai.create(&old_reservation("a")).await;
    kai.create(&sharer("neighbour", "a")).await;
    let pod = kai.create(&pod("job")).await;
    let binder = kai.binder().start().await;
    binder.clear_requests();
    kai.create(&request(&pod, &[])).await;
    kai.bound("job").await;
    binder.settle().await;

    let requests: Vec<_> = binder.requests().iter().filter(|r| r.verb != "watch").map(Request::summary).collect();
    assert_eq!(requests, ["create pods/binding", "create events", "patch pods/status", "patch bindrequests/status"]);
}

#[tokio::test]
async fn a_fractional_bind_is_seven_writes_and_a_new_group_one_more() {
    let kai = Kai::new().await;
    let _agent = kai.run_reservation_agent();
    let (first, second) = (kai.create(&pod("first")).await, kai.create(&pod("second")).await);
    let binder = kai.binder().start().await;
    let seven = [
        "patch pods",
        "create configmaps",
        "create configmaps",
        "create pods/binding",
        "create events",
        "patch pods/status",
        "patch bindrequests/status",
    ];

    kai.create(&request(&first, &["a"])).await;
    kai.bound("first").await;
    binder.settle().await;
    assert_eq!(writes(&binder), [&["create pods"], &seven[..]].concat());
    assert_eq!(binder.proxy().matching(&node_lists()).len(), 1);

    binder.clear_requests();
    kai.create(&request(&second, &["a"])).await;
    kai.bound("second").await;
    binder.settle().await;
    let requests: Vec<_> = binder.requests().iter().filter(|r| r.verb != "watch").map(Request::summary).collect();
    assert_eq!(requests, seven);
}

#[tokio::test]
async fn a_backlog_of_new_groups_shares_one_list_of_their_node() {
    let kai = Kai::new().await;
    let _agent = kai.run_reservation_agent();
    let groups = ["a", "b", "c", "d"];
    for group in groups {
        kai.schedule(&pod(group), &[group]).await;
    }
    let binder = kai.binder().start().await;
    for group in groups {
        kai.bound(group).await;
    }
    assert_eq!(binder.proxy().matching(&node_lists()).len(), 1);
}

#[tokio::test]
async fn other_schedulers_pods_and_config_maps_are_never_fetched() {
    let kai = Kai::new().await;
    let binder = kai.binder().start().await;
    binder.settle().await;

    let scope = |request: &Request| {
        let selector = request.query.split('&').find_map(|pair| pair.strip_prefix("fieldSelector="));
        format!("{} {}{}", request.resource, request.namespace, selector.unwrap_or_default()).trim().to_owned()
    };
    let scopes: std::collections::BTreeSet<_> =
        binder.requests().iter().filter(|r| !r.resource.is_empty()).map(scope).collect();
    assert_eq!(
        Vec::from_iter(scopes),
        [
            "bindrequests",
            "nodes",
            "pods kai-resource-reservation",
            "pods kai-scale-adjust",
            "pods spec.schedulerName=kai-scheduler"
        ]
    );
}
