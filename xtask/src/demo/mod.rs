//! `cargo xtask demo`: the four controllers on a real API server, from the examples to a repair.
//!
//! Every line with a tick was checked against the cluster. A wait that times out panics, and so fails the demo.

mod examples;
mod mishaps;
mod screen;
mod stand_ins;

use std::time::Instant;

use anyhow::{Context, Result};
use e2e::{Cluster, Controller, Value};

use self::screen::{done, heading, note};

#[derive(clap::Args)]
pub struct Args {
    /// Leave everything running until Ctrl-C, and print a KUBECONFIG for kubectl
    #[arg(long)]
    keep: bool,
}

pub async fn run(args: Args) -> Result<()> {
    // Build and download first, so that their progress lines do not interrupt the story.
    let names = crate::controllers::names();
    e2e::binary(names[0]);
    let programs = e2e::install::kubernetes()?;
    let started = Instant::now();

    heading("Starting Kubernetes on loopback");
    let cluster = Cluster::fresh().await;
    let version = cluster.request("GET", "/version", &Value::Null).await?;
    done(&format!("etcd, kube-apiserver {} and kube-controller-manager", e2e::text(&version["gitVersion"])), "");
    let crds: usize = names.iter().map(|name| e2e::read_yaml(format!("crds/{name}")).len()).sum();
    done(&format!("{crds} CRDs from crds/"), "");
    let _stand_ins = stand_ins::start(&cluster).await;
    note("No container runs and no GPU is needed. The demo stands in for the nodes, the");
    note("schedulers, the kubelets, the GPUs and the IMEX daemons. The rest is real.");

    heading("Starting the controllers, each under its own role");
    let mut controllers = Vec::new();
    for name in &names {
        controllers.push(cluster.controller(name).start().await);
        done(name, "ready");
    }

    for (name, controller) in names.iter().zip(&controllers) {
        heading(&format!("Applying deploy/examples/{name}"));
        examples::show(&cluster, name, controller).await;
    }

    mishaps::edit_a_child(&cluster).await?;
    mishaps::remove_an_input(&cluster).await;

    heading("Restarting the controllers, now that there is nothing to do");
    cluster.wait_for_list("Deployment", "", "all are rolled out", |all| all.iter().all(is_rolled_out)).await;
    for (name, controller) in names.iter().zip(&mut controllers) {
        controller.assert_at_rest().await;
        done(name, &format!("0 writes, {} MiB resident in a debug build", resident_mib(controller).await?));
    }

    heading(&format!("Done in {} s", started.elapsed().as_secs()));
    if !args.keep {
        note("To try your own manifests on this cluster, run `cargo xtask demo --keep`.");
        return Ok(());
    }
    note("The cluster, the controllers and the stand-ins stay up until Ctrl-C. In another shell:");
    println!("\n    export KUBECONFIG={}", cluster.kubeconfig().display());
    println!("    export PATH={}:$PATH", programs.display());
    println!("    kubectl get bindrequests,computedomains,nemocustomizers,compoundainimdeployments -A");
    println!("    ls {}\n", cluster.path("*.log").display());
    Ok(tokio::signal::ctrl_c().await?)
}

fn is_rolled_out(deployment: &Value) -> bool {
    let status = &deployment["status"];
    let counts = ["replicas", "updatedReplicas", "availableReplicas"];
    status["observedGeneration"] == deployment["metadata"]["generation"]
        && counts.iter().all(|count| status[count] == deployment["spec"]["replicas"])
}

async fn resident_mib(controller: &Controller) -> Result<u64> {
    let bytes = controller.metric("process_resident_memory_bytes").await.context("the memory metric is missing")?;
    Ok(bytes as u64 >> 20)
}
