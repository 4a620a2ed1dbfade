//! One run of a story, clean or with a fault in some of its steps.

use std::time::Instant;

use e2e::{Background, Cluster, Controller, Match, Request, Rule};

use super::harm::{Harm, Witness};
use super::points::{Fault, Point, Write};
use crate::scenarios::{self, Scenario, State, Step};

/// What one step of the clean run came to.
pub struct Outcome {
    pub state: State,
    /// Since the start of the story.
    pub harm: Harm,
    pub writes: Vec<Request>,
    pub watched: Vec<String>,
}

pub struct Run<'a> {
    scenario: &'a dyn Scenario,
    pub controller: Controller,
    witness: Witness,
    _stand_ins: [Background; 3],
    cluster: Cluster,
}

pub async fn clean(scenario: &dyn Scenario) -> Vec<Outcome> {
    let run = Run::start(scenario, Cluster::lease().await).await;
    let mut outcomes = Vec::new();
    for &step in scenario.steps() {
        run.controller.clear_requests();
        scenario.act(&run.cluster, step).await;
        outcomes.push(Outcome {
            state: scenarios::finish(scenario, step, &run.cluster, &run.controller).await,
            harm: run.witness.harm(),
            writes: run.controller.writes(),
            watched: run.controller.proxy().watched(),
        });
    }
    outcomes
}

impl<'a> Run<'a> {
    pub async fn start(scenario: &'a dyn Scenario, cluster: Cluster) -> Self {
        Self {
            scenario,
            witness: Witness::start(&cluster, scenario.precious()).await,
            controller: cluster.controller(scenario.controller()).start().await,
            _stand_ins: scenarios::stand_ins(&cluster),
            cluster,
        }
    }

    pub async fn undisturbed(&mut self, step: Step, expected: &Outcome) {
        self.scenario.act(&self.cluster, step).await;
        self.converge(&expected.state, &[]).await;
    }

    /// Takes one step under a fault, and ends the fault. Returns whether it struck.
    pub async fn disturbed(&mut self, point: &Point, expected: &Outcome) -> bool {
        self.controller.clear_requests();
        let rules = self.disturb(point).await;
        self.converge(&expected.state, &point.faults).await;
        rules.iter().flatten().for_each(Rule::lift);

        for (what, count) in self.witness.harm() {
            let allowed = expected.harm.get(&what).copied().unwrap_or_default();
            assert!(count <= allowed, "{what} {count} times, and {allowed} times in the clean run");
        }
        let (writes, clean) = (self.controller.writes().len(), expected.writes.len());
        assert!(writes <= 3 * clean + 20, "{writes} writes, against {clean} in the clean run");
        let lacked_right = point.has(|fault| matches!(fault, Fault::RightRemoved(_)));
        if lacked_right {
            self.controller.restore_rights().await;
        }
        let struck = |rules: &Vec<Rule>| rules.is_empty() || rules.iter().any(|rule| rule.hits() > 0);
        (!lacked_right || self.was_refused()) && rules.iter().all(struck)
    }

    /// Performs the step under the faults. Returns, for each, the rules that still wait for a request.
    async fn disturb(&mut self, point: &Point) -> Vec<Vec<Rule>> {
        let rules = point.faults.iter().map(|fault| self.rules(fault)).collect();
        let mut held = Vec::new();
        for fault in &point.faults {
            let proxy = self.controller.proxy();
            match fault {
                Fault::StaleWatch(resource) => held.push(proxy.hold_watches(resource)),
                Fault::ExpiredWatches | Fault::BrokenWatches | Fault::ServerRestart => {
                    held.push(proxy.hold_watches("*"))
                }
                Fault::HangingWatches => proxy.hang_watches("*").await,
                Fault::Down => self.controller.kill(),
                Fault::RightRemoved(Write { verb, target }) => self.controller.revoke(verb, target).await,
                _ => {}
            }
        }

        self.scenario.act(&self.cluster, point.step).await;

        for fault in &point.faults {
            match fault {
                Fault::StaleWatch(_) => {
                    for _ in 0..3 {
                        self.controller.settle_or_exit().await;
                        self.scenario.tend(&self.cluster).await;
                    }
                }
                Fault::ExpiredWatches => self.controller.proxy().expire_watches("*").await,
                Fault::BrokenWatches => self.controller.proxy().break_watches("*").await,
                Fault::Down => self.restart().await,
                Fault::ServerRestart => {
                    self.cluster.stop_api_server();
                    held.iter().for_each(Rule::lift);
                    self.cluster.start_api_server().await;
                }
                _ => {}
            }
        }
        held.iter().for_each(Rule::lift);
        rules
    }

    fn rules(&self, fault: &Fault) -> Vec<Rule> {
        let proxy = self.controller.proxy();
        let nth = |Write { verb, target }: &Write, n| Match::new(verb, target).nth(n);
        let unwatched = Match::any().when(|request| request.verb != "watch");
        let changes = Match::writes().when(|request| request.verb != "create");
        match fault {
            Fault::Crash(write, n) => vec![self.controller.kill_after(nth(write, *n))],
            Fault::LostReply(write, n) => vec![proxy.lose_reply(nth(write, *n))],
            Fault::Throttled => vec![proxy.fail_with_retry_after(unwatched.times(3), 429, 1)],
            Fault::ServerErrors => {
                vec![proxy.fail(Match::new("get", "*").times(2), 503), proxy.fail(Match::writes().times(2), 500)]
            }
            Fault::Conflicts => vec![proxy.fail(changes.times(2), 409)],
            _ => Vec::new(),
        }
    }

    /// The other fault of a pair may kill the new process before it has been seen ready.
    async fn restart(&mut self) {
        self.controller.spawn();
        let has_started = async || {
            (self.controller.probe("/readyz").await == Some(200) || self.controller.exit_status().is_some())
                .then_some(())
        };
        e2e::eventually("the controller to start", has_started).await;
    }

    /// Waits until the cluster is in the wanted state and stays there. Meanwhile it does what a kubelet does about a
    /// crash, and an administrator about a missing right.
    async fn converge(&mut self, wanted: &State, faults: &[Fault]) {
        let slack = if faults.iter().any(Fault::is_slow) { 3 } else { 1 };
        let deadline = Instant::now() + e2e::timeout() * slack;
        let mut may_crash = faults.iter().any(|fault| matches!(fault, Fault::Crash(..)));
        let mut lacks_right = faults.iter().any(|fault| matches!(fault, Fault::RightRemoved(_)));
        let mut was_there = false;
        loop {
            if self.controller.exit_status().is_some() {
                assert!(std::mem::take(&mut may_crash), "the controller exited by itself");
                self.controller.start().await;
                was_there = false;
            }
            if lacks_right && self.was_refused() {
                self.controller.restore_rights().await;
                lacks_right = false;
            }
            self.scenario.tend(&self.cluster).await;
            let state = State::read(&self.cluster, self.scenario.kinds()).await;
            let is_there = state == *wanted;
            if is_there && was_there {
                return;
            }
            assert!(Instant::now() < deadline, "it does not end as the clean run did:\n{}", state.differences(wanted));
            was_there = is_there;
            self.controller.settle_or_exit().await;
        }
    }

    fn was_refused(&self) -> bool {
        self.controller.writes().iter().any(|write| write.status == 403)
    }
}
