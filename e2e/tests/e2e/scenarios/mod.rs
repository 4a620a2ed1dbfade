//! One life story for each controller, told in the same terms, so that a test can be written once for all four.

mod binder;
mod compute_domain;
mod operators;
mod state;

use std::time::{Duration, Instant};

use e2e::{Background, Cluster, Controller, Value, json, name_of, namespace_of, text};
use futures::future::LocalBoxFuture;

pub use self::state::State;

/// Where a scenario puts its users' objects.
pub const NAMESPACE: &str = "team";

pub const BINDER: &dyn Scenario = &binder::Binder;
pub const COMPUTE_DOMAIN: &dyn Scenario = &compute_domain::ComputeDomain;
pub const CUSTOMIZER: &dyn Scenario = &operators::CUSTOMIZER;
pub const NIM: &dyn Scenario = &operators::NIM;
pub const ALL: [&dyn Scenario; 4] = [BINDER, COMPUTE_DOMAIN, CUSTOMIZER, NIM];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Create,
    Update,
    /// Delete an object, by force if need be, and create it again under the same name.
    Recreate,
    Delete,
}

pub trait Scenario {
    fn controller(&self) -> &'static str;

    /// The kind that the controller is for, and its plural.
    fn kind(&self) -> (&'static str, &'static str);

    /// The kinds that make up the outcome.
    fn kinds(&self) -> &'static [&'static str];

    /// The kinds of which one deletion or restart too many is harm.
    fn precious(&self) -> &'static [&'static str];

    fn steps(&self) -> &'static [Step] {
        &[Step::Create, Step::Update, Step::Recreate, Step::Delete]
    }

    /// Does what the user does in this step. It never waits for the controller.
    fn act<'a>(&'a self, cluster: &'a Cluster, step: Step) -> LocalBoxFuture<'a, ()>;

    /// Plays one round for the controller's partners, such as KAI's scheduler.
    fn tend<'a>(&'a self, _cluster: &'a Cluster) -> LocalBoxFuture<'a, ()> {
        Box::pin(async {})
    }

    /// After [`Step::Create`]: the manifest of one more valid resource. All else that it needs exists.
    fn another<'a>(&'a self, cluster: &'a Cluster, name: &'a str) -> LocalBoxFuture<'a, Value>;

    fn is_done(&self, step: Step, state: &State) -> bool;
}

pub fn stand_ins(cluster: &Cluster) -> [Background; 3] {
    [cluster.run_scheduler(), cluster.run_kubelet(), cluster.run_reservation_agent()]
}

/// Waits until a step is done and nothing moves any more, and returns the outcome.
pub async fn finish(scenario: &dyn Scenario, step: Step, cluster: &Cluster, controller: &Controller) -> State {
    let deadline = Instant::now() + e2e::timeout();
    loop {
        scenario.tend(cluster).await;
        let state = State::read(cluster, scenario.kinds()).await;
        if scenario.is_done(step, &state) {
            controller.settle().await;
            if state == State::read(cluster, scenario.kinds()).await {
                return state;
            }
        }
        assert!(Instant::now() < deadline, "{}: {step:?} does not finish:\n{state}", scenario.controller());
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

/// Deletes the object without waiting for its finalizers, and applies it again.
async fn recreate(cluster: &Cluster, object: &Value) {
    let (kind, namespace, name) = (text(&object["kind"]), namespace_of(object), name_of(object));
    cluster.delete(kind, namespace, name).await;
    // It may be gone already.
    let _ = cluster.try_patch(kind, namespace, name, &json!({"metadata": {"finalizers": null}})).await;
    cluster.wait_gone(kind, namespace, name).await;
    cluster.apply(object).await;
}
