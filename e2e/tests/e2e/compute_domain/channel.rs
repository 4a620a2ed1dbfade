//! The channel's name, which the schema does not check.

use e2e::{Match, json};

use super::fixture::*;

#[tokio::test]
async fn a_taken_channel_name_is_explained_left_alone_and_recovers() {
    let (cluster, mut controller) = start().await;
    let theirs = cluster.create(&template(&cluster, json!({"namespace": TEAM, "name": "job"})).await).await;
    let domain = Domain::create(&cluster, "job", 0).await;
    let blocked = domain.wait_ready("ChannelTemplateConflict").await;
    assert!(message(&blocked, "Ready").contains("team/job"));
    assert_eq!(cluster.wait_for_event(&blocked, "ChannelTemplateConflict").await["type"], "Warning");
    controller.assert_at_rest().await;
    assert_eq!(cluster.get(TEMPLATE, TEAM, "job").await, theirs);

    cluster.delete(TEMPLATE, TEAM, "job").await;
    domain.wait_ready("DaemonsReady").await;
    assert_eq!(cluster.get(TEMPLATE, TEAM, "job").await["metadata"]["labels"][KEY], domain.uid);
}

#[tokio::test]
async fn deleting_a_domain_spares_the_channel_of_the_domain_that_had_the_name_first() {
    let (cluster, _controller) = start().await;
    Domain::set_up(&cluster, 0).await;
    let theirs = cluster.get(TEMPLATE, TEAM, "job").await;
    let second = Domain::from(&cluster, &manifest("second", "job", 0)).await;
    second.wait_ready("ChannelTemplateConflict").await;
    second.delete().await;
    second.wait_gone().await;
    assert_eq!(cluster.get(TEMPLATE, TEAM, "job").await, theirs);
}

#[tokio::test]
async fn channel_names_that_look_like_other_yaml_types_work() {
    let (cluster, _controller) = start().await;
    for name in ["123", "true", "null", "1e3"] {
        Domain::create(&cluster, name, 0).await.wait_ready("DaemonsReady").await;
        cluster.get(TEMPLATE, TEAM, name).await;
    }
}

#[tokio::test]
async fn an_invalid_or_missing_channel_name_is_explained_and_never_sent() {
    let (cluster, mut controller) = start().await;
    let mut without_spec = manifest("no-spec", "", 0);
    without_spec.as_object_mut().unwrap().remove("spec");
    let mut domains = Vec::new();
    for (manifest, named) in [
        (manifest("capitals", "Not_Valid", 0), "\"Not_Valid\""),
        (manifest("lines", "a\n  namespace: other", 0), r#""a\n  namespace: other""#),
        (manifest("empty", "", 0), "\"\""),
        (manifest("long", &"a".repeat(40_000), 0), "aaa"),
        (without_spec, "is missing"),
    ] {
        let domain = Domain::from(&cluster, &manifest).await;
        let invalid = domain.wait_ready("ChannelTemplateInvalid").await;
        let message = message(&invalid, "Ready");
        assert!(message.contains("spec.channel.resourceClaimTemplate.name") && message.contains(named), "{message}");
        assert_eq!(cluster.wait_for_event(&invalid, "ChannelTemplateInvalid").await["type"], "Warning");
        domains.push(domain);
    }
    assert!(controller.proxy().matching(&Match::new("*", "resourceclaimtemplates").namespace(TEAM)).is_empty());
    controller.assert_at_rest().await;
    for domain in domains {
        domain.delete().await;
        domain.wait_gone().await;
    }
}
