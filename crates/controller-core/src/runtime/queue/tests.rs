use tokio::time::sleep;

use super::*;
use crate::Metrics;

const SECOND: Duration = Duration::from_secs(1);

const BACKOFF: Backoff = Backoff::seconds(1, 20);

fn queue() -> Queue<&'static str> {
    Queue::with(Metrics::new().unwrap().queue("test"), Arc::default(), Connection::default(), BACKOFF)
}

/// Pushes each key at its second, for a minute; gives the second at which each pass began, and the keys left.
async fn run<F>(
    workers: usize,
    pushes: &[(u64, &'static str)],
    pass: fn(&'static str, Worker) -> F,
) -> (Vec<(u64, &'static str)>, usize)
where
    F: Future<Output = Next> + Send + 'static,
{
    let queue = queue();
    let (start, log) = (Instant::now(), Mutex::new(Vec::new()));
    let driver = async {
        for &(second, key) in pushes {
            tokio::time::sleep_until(start + Duration::from_secs(second)).await;
            queue.push(key);
        }
        tokio::time::sleep_until(start + 60 * SECOND).await;
    };
    let logged = |key, worker| {
        log.lock().push((start.elapsed().as_secs(), key));
        pass(key, worker)
    };
    tokio::select! { () = queue.run(workers, logged) => {}, () = driver => {} }
    (log.into_inner(), queue.0.state.lock().keys.len())
}

#[tokio::test(start_paused = true)]
async fn triggers_during_a_pass_become_one_more_and_idle_keys_are_forgotten() {
    let slow = |_, _| sleep(10 * SECOND).map(|()| Next::Done);
    assert_eq!(run(4, &[(0, "a"), (1, "a"), (2, "a"), (3, "b")], slow).await, (vec![(0, "a"), (3, "b"), (10, "a")], 0));
}

#[tokio::test(start_paused = true)]
async fn back_off_doubles_with_timed_retries_only() {
    let (log, _) = run(1, &[(0, "a"), (4, "a"), (5, "a")], |_, _| async { Next::Retry }).await;
    let expected = [0..=0, 1..=1, 3..=3, 4..=4, 5..=5, 7..=8, 15..=18, 31..=38, 47..=58];
    assert!(log.len() == 9 && log.iter().zip(expected).all(|((at, _), range)| range.contains(at)), "{log:?}");
}

#[tokio::test(start_paused = true)]
async fn the_echo_of_a_failure_does_not_defeat_the_back_off() {
    for (next, passes_due) in [(Next::Retry, 0), (Next::Done, 1)] {
        let queue = queue();
        queue.push("a");
        queue.change(State::line_up);
        queue.change(|state| state.start(&"a"));
        queue.push_unless_failing("a");
        queue.change(|state| state.finish("a", next, BACKOFF));
        assert_eq!(queue.0.state.lock().ready.len(), passes_due);
        queue.push_unless_failing("a");
        assert_eq!(queue.0.state.lock().ready.len(), passes_due);
    }
}

#[tokio::test(start_paused = true)]
async fn a_panic_stops_no_other_key_and_is_retried() {
    let pass = |key, _| async move { if key == "bad" { panic!("on purpose") } else { Next::Done } };
    let (log, _) = run(1, &[(0, "bad"), (2, "good")], pass).await;
    assert_eq!(log[..4], [(0, "bad"), (1, "bad"), (2, "good"), (3, "bad")]);
}

#[tokio::test(start_paused = true)]
async fn working_is_bounded_but_waiting_is_not() {
    let pass = |key, mut worker: Worker| async move {
        if key == "waits" {
            worker.release_during(sleep(30 * SECOND)).await
        } else {
            sleep(4 * SECOND).await
        }
        Next::Done
    };
    let expected = vec![(0, "waits"), (0, "a"), (4, "b")];
    assert_eq!(run(1, &[(0, "waits"), (0, "a"), (0, "b")], pass).await, (expected, 0));
}

#[tokio::test(start_paused = true)]
async fn slow_retries_hold_up_no_healthy_key() {
    let pass =
        |key, _| async move { if key == "good" { Next::Done } else { sleep(10 * SECOND).map(|()| Next::Retry).await } };
    let (log, _) = run(1, &[(0, "bad"), (0, "worse"), (25, "good")], pass).await;
    assert!(log.contains(&(25, "good")), "{log:?}");
}

#[tokio::test(start_paused = true)]
async fn a_thousand_stuck_keys_delay_a_healthy_one_by_seconds_wherever_they_are() {
    let passes: [fn(_, _) -> futures::future::BoxFuture<'static, Next>; 4] = [
        |_, _| sleep(2 * SECOND).map(|()| Next::Retry).boxed(),
        |_, _| sleep(30 * SECOND).map(|()| Next::Retry).boxed(),
        |_, _| std::future::pending().boxed(),
        |_, mut worker: Worker| {
            Box::pin(async move {
                loop {
                    sleep(30 * SECOND).await;
                    worker.back_off(sleep(SECOND)).await;
                }
            })
        },
    ];
    let layouts: [fn(usize) -> String; 3] =
        [|n| format!("other/{n}"), |n| format!("team/{n}"), |n| format!("other-{n}/a")];
    for (pass, layout) in passes.into_iter().flat_map(|pass| layouts.map(|layout| (pass, layout))) {
        for arrival in [0, 7, 45] {
            let stuck = (0..1000).map(|n| (0, &*layout(n).leak()));
            let pushes: Vec<_> = stuck.chain([(arrival, "team/healthy")]).collect();
            let (log, _) = run(10, &pushes, pass).await;
            let start = log.iter().find(|(_, key)| *key == "team/healthy").map(|(second, _)| second - arrival);
            assert!(start.is_some_and(|waited| waited <= 10), "{start:?} after {arrival} s beside {}", layout(0));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_healthy_namespace_keeps_its_pace_beside_a_stuck_one() {
    let pass =
        |key: &str, _| sleep(if key.starts_with("team/") { SECOND / 10 } else { 100 * SECOND }).map(|()| Next::Done);
    let keys = |namespace: &'static str| (0..100).map(move |n| (0, &*format!("{namespace}/{n}").leak()));
    let (log, _) = run(10, &keys("stuck").chain(keys("team")).collect::<Vec<_>>(), pass).await;
    assert_eq!(log.iter().filter(|(second, key)| key.starts_with("team/") && *second <= 7).count(), 100);
}

#[tokio::test(start_paused = true)]
async fn passes_that_never_end_are_not_started_without_bound() {
    let pushes: Vec<_> = (0..1000).map(|n| (0, &*format!("team/{n}").leak())).collect();
    let (log, _) = run(10, &pushes, |_, _| std::future::pending()).await;
    assert!((80..=85).contains(&log.len()), "{}", log.len());
}
