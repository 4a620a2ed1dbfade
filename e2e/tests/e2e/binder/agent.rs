//! The agent in the reservation pod, under that pod's account and with a stand-in for NVML.

use std::path::PathBuf;
use std::process::{Output, Stdio};

use e2e::{Value, json, name_of};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::fixture::*;

struct Node {
    kubeconfig: PathBuf,
    libraries: PathBuf,
}

impl Node {
    async fn new(kai: &Kai) -> Self {
        let libraries = kai.path("nvml");
        std::fs::create_dir_all(&libraries).unwrap();
        let source = e2e::repo_path("e2e/tests/e2e/binder/nvml.c");
        let mut compile = Command::new("cc");
        compile.args(["-shared", "-fPIC", "-o"]).arg(libraries.join("libnvidia-ml.so.1")).arg(source);
        assert!(compile.status().await.unwrap().success());

        let mut config = e2e::read_yaml(kai.kubeconfig()).remove(0);
        config["users"][0]["user"] = json!({"token": kai.token(HELD, HELD).await});
        let kubeconfig = libraries.join("kubeconfig");
        std::fs::write(&kubeconfig, config.to_string()).unwrap();
        Self { kubeconfig, libraries }
    }

    fn agent(&self, pod: &str, gpus: u32) -> Command {
        let mut command = Command::new(e2e::binary("gpu-reservation-agent"));
        command.env_clear().env("KUBECONFIG", &self.kubeconfig).env("LD_LIBRARY_PATH", &self.libraries);
        command.env("POD_NAMESPACE", HELD).env("POD_NAME", pod).env("GPU_COUNT", gpus.to_string());
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        command
    }
}

/// Waits for the agent to say which GPU it holds, then signals it.
async fn stop(mut agent: Child, signal: &str) -> (Option<String>, Output) {
    let said = BufReader::new(agent.stdout.take().unwrap()).lines().next_line().await.unwrap();
    let kill = format!("kill -{signal} {}", agent.id().unwrap());
    assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
    (said, agent.wait_with_output().await.unwrap())
}

fn errors(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[tokio::test]
async fn it_reports_its_gpu_once_and_sleeps_until_it_is_stopped() {
    let kai = Kai::new().await;
    let node = Node::new(&kai).await;
    let _binder = kai.binder().start().await;
    kai.schedule(&pod("job"), &["a"]).await;
    let reservation = kai.reservation("a").await;

    let (said, output) = stop(node.agent(name_of(&reservation), 1).spawn().unwrap(), "TERM").await;
    assert_eq!((said.as_deref(), output.status.code()), (Some("holding GPU-stand-in"), Some(0)), "{}", errors(&output));
    assert_eq!(errors(&output), "NVML is shut down\n");
    kai.bound("job").await;
    assert_eq!(kai.devices("job").await, "GPU-stand-in");

    let (said, output) = stop(node.agent(name_of(&reservation), 0).spawn().unwrap(), "INT").await;
    assert_eq!((said.as_deref(), output.status.code()), (Some("holding GPU-stand-in"), Some(0)));
    assert_eq!(errors(&output), "", "a restart does not load NVML");
}

#[tokio::test]
async fn any_error_is_a_message_and_exit_code_one() {
    let kai = Kai::new().await;
    let node = Node::new(&kai).await;
    let _rights_are_in_force = kai.binder().prepare().await;
    let waiting = kai.create(&merged(old_reservation("a"), json!({"metadata": {"annotations": null}}))).await;
    let name = name_of(&waiting);
    // The loader stops at a file that is no library, even on a machine that has the real one.
    let broken = Node { libraries: node.libraries.join("broken"), kubeconfig: node.kubeconfig.clone() };
    std::fs::create_dir_all(&broken.libraries).unwrap();
    std::fs::write(broken.libraries.join("libnvidia-ml.so.1"), "not a library").unwrap();

    for (mut agent, message) in [
        (node.agent(name, 0), "sees 0 GPUs"),
        (node.agent(name, 2), "sees 2 GPUs"),
        (node.agent("missing", 1), "missing not found"),
        (node.agent("", 1), "POD_NAME is not set"),
        (broken.agent(name, 1), "cannot start NVML"),
    ] {
        let output = agent.output().await.unwrap();
        assert!(output.status.code() == Some(1) && errors(&output).contains(message), "{message}: {output:?}");
    }
    assert_eq!(kai.get("Pod", HELD, name).await["metadata"]["annotations"], Value::Null);
}
