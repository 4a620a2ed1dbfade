//! One workload for our controller, the floor and any peers, each on a new cluster.

use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use e2e::{Cluster, Value};

use super::Run;
use super::backlog::{Backlog, Drained, SAMPLES};
use super::floor::Floor;
use super::meter::Cost;
use super::stage::Stage;
use super::turns;

pub struct Contest<'a> {
    pub run: Run,
    pub binaries: &'a Path,
}

/// What a peer is compared with.
pub struct Ours {
    wall: f64,
    cpu: f64,
    peak_mib: f64,
}

impl Contest<'_> {
    /// A shared machine's speed drifts. So both clusters are made ready first, and the two take turns to begin.
    pub async fn against_floor(&self, rounds: NonZeroUsize) -> Result<Ours> {
        let (mut results, mut peak_mib) = (Vec::new(), 0.0_f64);
        for round in 1..=rounds.get() {
            let (mut backlog, floor) = self.prepare().await?;
            let (ours, cost) = if round % 2 == 1 {
                (backlog.drain().await?, floor.drain().await?)
            } else {
                let cost = floor.drain().await?;
                (backlog.drain().await?, cost)
            };
            drop(floor);
            println!("  ours   {ours}\n  floor  {cost}");
            peak_mib = peak_mib.max(ours.peak_mib);
            results.push((ours, cost));
            if round == rounds.get() {
                let aftermath = backlog.aftermath().await?;
                println!("  ours   {aftermath}");
                peak_mib = peak_mib.max(aftermath.peak_mib);
            }
        }

        let line = |name: &str, figure: fn(&Drained, &Cost) -> f64| {
            report(name, results.iter().map(|(ours, floor)| figure(ours, floor)).collect())
        };
        let wall = line("wall s", |ours, _| ours.cost.wall);
        let cpu = line("CPU s", |ours, _| ours.cpu);
        line("wall over the floor's", |ours, floor| ours.cost.wall / floor.wall);
        line("CPU over the API server's and etcd's", |ours, _| ours.cpu / ours.cost.servers());
        line("CPU over the API server's", |ours, _| ours.cpu / ours.cost.api_server);
        Ok(Ours { wall, cpu, peak_mib })
    }

    /// Both drain over the same stretch of time, and so at the same speed of the machine.
    pub async fn beside_floor(&self, rounds: NonZeroUsize) -> Result<()> {
        let (mut walls, mut servers, mut shares) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..rounds.get() {
            let (mut backlog, floor) = self.prepare().await?;
            let sides = [backlog.side(), floor.side()];
            let both = async { tokio::try_join!(backlog.drain(), floor.drain()) };
            let ((mut ours, mut floor), [our_turns, floor_turns]) = turns::take(sides, both).await?;
            (ours.cost.wall, floor.wall) = (our_turns.wall(&ours.cost), floor_turns.wall(&floor));
            println!("  ours   {ours}\n  floor  {floor}");
            walls.push(ours.cost.wall / floor.wall);
            servers.push(ours.cost.servers() / floor.servers());
            shares.push(ours.cpu / ours.cost.api_server);
        }
        report("wall over the floor's", walls);
        report("servers' CPU over the floor's", servers);
        report("CPU over the API server's", shares);
        Ok(())
    }

    pub async fn against_peer(&self, ours: &Ours, line: &str, crds: &[Value]) -> Result<()> {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("exec {line}")]);
        let mut backlog = Backlog::prepare(self.stage(crds).await?, self.run, command).await?;
        let (peer, aftermath) = (backlog.drain().await?, backlog.aftermath().await?);
        println!("  peer   {peer}\n         {aftermath}");
        let (wall, cpu) = (ours.wall / peer.cost.wall, ours.cpu / peer.cpu);
        let peak = ours.peak_mib / peer.peak_mib.max(aftermath.peak_mib);
        println!("         ours takes {wall:.2} of its wall time, {cpu:.2} of its CPU and {peak:.2} of its memory");
        Ok(())
    }

    async fn prepare(&self) -> Result<(Backlog, Floor)> {
        let command = super::ours(self.run.workload, self.binaries);
        let backlog = async { Backlog::prepare(self.stage(&[]).await?, self.run, command).await };
        let floor = async { Floor::prepare(self.stage(&[]).await?, self.run, self.binaries).await };
        tokio::try_join!(backlog, floor)
    }

    async fn stage(&self, crds: &[Value]) -> Result<Stage> {
        let stage = Stage::new(Cluster::bare(crds).await).await?;
        stage.add_shared(self.run.workload, self.run.units() + SAMPLES).await?;
        if self.run.noise {
            stage.add_noise().await?;
        }
        Ok(stage)
    }
}

/// Gives the median.
fn report(name: &str, figures: Vec<f64>) -> f64 {
    let [least, median, most] = spread(figures);
    println!("  median {name:<36} {median:.3} ({least:.3} to {most:.3})");
    median
}

/// The least, the median and the most of at least one figure.
fn spread(mut figures: Vec<f64>) -> [f64; 3] {
    figures.sort_by(f64::total_cmp);
    let last = figures.len() - 1;
    [figures[0], f64::midpoint(figures[last / 2], figures[last.div_ceil(2)]), figures[last]]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_an_even_number_lies_between_the_middle_two() {
        assert_eq!(spread(vec![2.0]), [2.0, 2.0, 2.0]);
        assert_eq!(spread(vec![9.0, 1.0, 2.0]), [1.0, 2.0, 9.0]);
        assert_eq!(spread(vec![9.0, 3.0, 1.0, 2.0]), [1.0, 2.5, 9.0]);
    }
}
