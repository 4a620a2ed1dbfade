use super::*;
use crate::observed::fixtures::{daemon_set, domain, observe, owned_pod, template, terminating};

const NEW: &str = "computedomain-daemon-UID";

fn view(daemon_sets: &[Value], templates: &[Value], busy: bool) -> View {
    View {
        daemon_sets: daemon_sets.iter().map(observe).collect(),
        templates: templates.iter().map(observe).collect(),
        busy,
        ..View::default()
    }
}

fn both() -> [Value; 2] {
    [template("driver", "daemons", "Daemon"), template("team", "channel", "Workload")]
}

fn outdated(mut daemon_set: Value) -> Value {
    daemon_set["spec"]["template"]["spec"]["containers"][0]["image"] = json!("old");
    daemon_set
}

fn decided(view: &View, sent: Option<&Sent>) -> (Vec<String>, Option<Held>) {
    let repairs = decide(&Config::example(), &domain(), view, sent);
    let steps = repairs.steps.iter().map(|step| match step {
        Step::CreateDaemonTemplate { namespace, name } => format!("create {namespace}/{name}"),
        Step::CreateDaemonSet { claim_template, rollout, .. } => format!("create {rollout:?} with {claim_template}"),
        Step::UpdateDaemonSet { daemon_set, claim_template } => {
            format!("update {} with {claim_template}", daemon_set.head.key)
        }
        Step::RemoveDaemonSet(one) => format!("remove {}", one.head.key),
        Step::RemoveTemplate(one) => format!("remove {}", one.head.key),
        Step::HoldDaemonSet(one) => format!("hold {}", one.head.key),
        Step::HoldTemplate(one, _) => format!("hold {}", one.head.key),
    });
    (steps.chain(repairs.needs_channel.then(|| "create channel".into())).collect(), repairs.held)
}

fn steps(view: &View) -> Vec<String> {
    decided(view, None).0
}

#[test]
fn a_new_domain_gets_its_children_in_order() {
    let wanted = [format!("create driver/{NEW}"), format!("create Rolling with {NEW}"), "create channel".into()];
    assert_eq!(steps(&View::default()), wanted);
}

#[test]
fn children_under_any_name_and_in_any_managed_namespace_need_nothing() {
    let templates = [template("earlier", "daemons", "Daemon"), template("team", "channel", "Workload")];
    for busy in [false, true] {
        assert_eq!(decided(&view(&[daemon_set("earlier", "x", 0)], &templates, busy), None), (vec![], None));
    }
}

#[test]
fn a_missing_daemon_template_comes_back_where_the_daemon_set_looks_for_it() {
    let elsewhere = view(&[daemon_set("earlier", "x", 0)], &both(), true);
    assert_eq!(steps(&elsewhere), ["create earlier/daemons", "remove driver/daemons"]);
}

#[test]
fn a_daemon_set_created_under_a_job_rolls_no_pod_until_the_job_ends() {
    assert_eq!(steps(&view(&[], &both(), true)), ["create OnDelete with daemons"]);
    let mut frozen = daemon_set("driver", "x", 0);
    frozen["spec"]["updateStrategy"] = json!({"type": "OnDelete"});
    let sent = Sent { uid: "x".into(), generation: 1, rollout: Rollout::OnDelete };
    assert_eq!(decided(&view(&[frozen.clone()], &both(), true), Some(&sent)), (vec![], None));
    assert_eq!(decided(&view(&[frozen], &both(), false), Some(&sent)).0, ["update driver/x with daemons"]);
}

#[test]
fn an_outdated_daemon_set_waits_for_the_job() {
    let daemon_sets = [outdated(daemon_set("driver", "x", 0))];
    let held = Held::Update { name: "driver/x".into(), fields: vec!["image"] };
    assert_eq!(decided(&view(&daemon_sets, &both(), true), None), (vec![], Some(held)));
    assert_eq!(steps(&view(&daemon_sets, &both(), false)), ["update driver/x with daemons"]);
}

#[test]
fn what_the_server_made_of_our_own_write_is_not_sent_again() {
    let mutated = view(&[outdated(daemon_set("driver", "x", 0))], &both(), false);
    let sent = |uid: &str, generation| Sent { uid: uid.into(), generation, rollout: Rollout::Rolling };
    assert_eq!(decided(&mutated, Some(&sent("x", 1))), (vec![], None));
    assert_eq!(decided(&mutated, Some(&sent("x", 0))).0.len(), 1);
    assert_eq!(decided(&mutated, Some(&sent("a-namesake", 1))).0.len(), 1);
}

#[test]
fn a_deleted_daemon_set_is_let_go_only_without_a_job() {
    let daemon_sets = [terminating(daemon_set("driver", "x", 0))];
    let held = Held::Terminating { name: "driver/x".into(), foreign: vec![] };
    assert_eq!(decided(&view(&daemon_sets, &both(), true), None), (vec![], Some(held)));
    assert_eq!(steps(&view(&daemon_sets, &both(), false)), ["remove driver/x", "create Rolling with daemons"]);
}

#[test]
fn a_deleted_template_is_replaced_even_under_a_job() {
    assert_eq!(
        steps(&view(&[daemon_set("driver", "x", 0)], &both().map(terminating), true)),
        ["remove driver/daemons", "remove team/channel", "create driver/daemons", "create channel"]
    );
}

#[test]
fn a_child_that_someone_else_holds_is_waited_for() {
    let lingering = |child: Value| {
        let mut child = terminating(child);
        child["metadata"]["finalizers"] = json!(["example.com/backup"]);
        child
    };
    let held = Held::Terminating { name: "driver/x".into(), foreign: vec!["example.com/backup".into()] };
    let view = view(&[lingering(daemon_set("driver", "x", 0))], &both().map(lingering), false);
    assert_eq!(decided(&view, None), (vec![], Some(held)));
}

#[test]
fn of_several_daemon_sets_those_with_pods_outlast_the_job_and_then_the_oldest_stays() {
    let daemon_sets = [daemon_set("driver", "c", 3), daemon_set("driver", "b", 2), daemon_set("driver", "a", 1)];
    let mut view = view(&daemon_sets, &both(), true);
    assert_eq!(steps(&view), ["remove driver/b", "remove driver/c"]);

    view.pods = vec![owned_pod("b"), owned_pod("c")];
    let held = Held::Duplicates(vec!["driver/b".into(), "driver/c".into()]);
    assert_eq!(decided(&view, None), (vec!["remove driver/a".into()], Some(held)));

    view.busy = false;
    assert_eq!(decided(&view, None), (vec!["remove driver/b".into(), "remove driver/c".into()], None));
}

#[test]
fn a_daemon_template_stays_while_any_daemon_set_refers_to_it() {
    let mut second = daemon_set("driver", "b", 2);
    second["spec"]["template"]["spec"]["resourceClaims"][0]["resourceClaimTemplateName"] = json!("second");
    let mut templates = both().to_vec();
    templates.extend([template("driver", "second", "Daemon"), template("driver", "spare", "Daemon")]);
    let mut view = view(&[daemon_set("driver", "a", 1), second], &templates, true);
    view.pods = vec![owned_pod("a"), owned_pod("b")];
    assert_eq!(steps(&view), ["remove driver/spare"]);
}

#[test]
fn a_stripped_finalizer_or_target_label_is_put_back() {
    let (mut daemon_set, mut templates) = (daemon_set("driver", "x", 0), both());
    daemon_set["metadata"]["finalizers"] = json!([]);
    templates[0]["metadata"]["finalizers"] = json!([]);
    templates[1]["metadata"]["labels"] = json!({crate::api::DOMAIN_LABEL: "UID"});
    assert_eq!(
        steps(&view(&[daemon_set], &templates, true)),
        ["hold driver/daemons", "hold driver/x", "hold team/channel"]
    );
}

#[test]
fn nothing_is_created_where_the_account_is_known_to_be_missing() {
    let view = View { without_account: vec!["driver".into()], ..View::default() };
    let repairs = decide(&Config::example(), &domain(), &view, None);
    assert!(repairs.steps.is_empty() && repairs.withheld);
}

#[test]
fn a_daemon_set_that_cannot_start_pods_gives_way_to_one_that_can_unless_it_has_some() {
    let templates = [template("earlier", "daemons", "Daemon"), template("team", "channel", "Workload")];
    let mut view = view(&[daemon_set("earlier", "x", 0)], &templates, true);
    view.without_account = vec!["earlier".into()];
    let (template, daemon_set) = (format!("create driver/{NEW}"), format!("create OnDelete with {NEW}"));
    assert_eq!(steps(&view), ["remove earlier/x", &template, &daemon_set, "remove earlier/daemons"]);
    view.pods = vec![owned_pod("x")];
    assert_eq!(steps(&view), [""; 0]);
}

#[test]
fn a_daemon_template_in_an_unmanaged_namespace_is_never_spare() {
    let templates = [both().as_slice(), &[template("other", "daemons", "Daemon")]].concat();
    assert_eq!(steps(&view(&[daemon_set("driver", "x", 0)], &templates, true)), [""; 0]);
}
