//! A pod claims the channel on a real kubelet, with NVIDIA's kubelet plugin and daemon as pods, and our chart beside them.

use std::fs;
use std::path::Path;

use e2e::{Value, condition, items, json, name_of, repo_path, text};

use super::{MAIN, REPOSITORY, Release, V0_4, build_imex, install_programs, output, write};
use crate::compute_domain::fixture::{DRIVER, KEY, NAME, manifest};
use crate::node::machine::Node;
use crate::peers::{images, peer};

/// The release of the GPU driver that the mock's configuration names.
const GPU_DRIVER: &str = "580.65.06";

/// One story, because a node takes long to start.
#[test]
fn a_pod_gets_its_channel_from_the_real_plugin() {
    // CDI, by which the plugin hands over devices, came with containerd 1.7.
    let node = Node::start_with("dra", "", &[peer("containerd-1.7")]);
    images::import_ours(&node, &[NAME]);
    install_mock_gpu_driver(&node.state.join("gpu-driver"));
    node.run(&format!("kubectl create namespace {DRIVER}"));
    node.run("kubectl create namespace team");
    node.run("kubectl label node node-1 nvidia.com/gpu.present=true");

    for (release, mode) in [(V0_4, "driverManaged"), (MAIN, "driverManaged"), (MAIN, "hostManaged")] {
        println!("{}, {mode}", release.tag);
        import_image(&node, release);
        let chart = repo_path(format!("deploy/charts/{NAME}"));
        let values = format!("daemon.image.repository={REPOSITORY},daemon.image.tag={},imex.mode={mode}", release.tag);
        let helm = ["helm", "upgrade", "--install", NAME, chart.to_str().unwrap(), "--namespace", DRIVER, "--wait"];
        node.run_with(&[&helm[..], &["--set", &values]].concat(), "");
        install_plugin(&node, release, mode);
        run_a_job(&node, mode == "driverManaged");
    }
}

fn run_a_job(node: &Node, with_daemon: bool) {
    node.apply("team", &manifest("job", "channel", 1).to_string());
    let container =
        json!({"name": "worker", "image": "localhost/server:1", "resources": {"claims": [{"name": "channel"}]}});
    let claim = json!({"name": "channel", "resourceClaimTemplateName": "channel"});
    let metadata = json!({"name": "worker", "labels": {"app": "worker"}});
    let spec = json!({"containers": [container], "resourceClaims": [claim]});
    node.wait_for("resourceclaimtemplate channel -n team", "exists", |_| true);
    node.apply("team", &json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}).to_string());

    let worker = node.ready_pods("team", "app=worker", 1).remove(0);
    let id = text(&worker["status"]["containerStatuses"][0]["containerID"]).trim_start_matches("containerd://");
    let described = node.run(&format!("ctr --namespace k8s.io containers info --spec {id}"));
    let devices = serde_json::from_str::<Value>(&described).unwrap()["linux"]["devices"].take();
    assert!(
        items(&devices).iter().any(|device| device["path"] == "/dev/nvidia-caps-imex-channels/channel0"),
        "{devices}"
    );

    let reason = if with_daemon { "DaemonsReady" } else { "HostManaged" };
    let domain =
        node.wait_for("computedomain job -n team", reason, |domain| condition(domain, "Ready")["reason"] == reason);
    let daemons = node.ready_pods(DRIVER, KEY, usize::from(with_daemon));
    let members = items(&domain["status"]["nodes"]);
    assert_eq!(members.len(), daemons.len());
    for (member, daemon) in members.iter().zip(&daemons) {
        assert_eq!(member["ipAddress"], daemon["status"]["podIP"]);
        assert_eq!(member["cliqueID"], "00000000-0000-0000-0000-000000000001.0");
    }

    node.run(&format!("kubectl rollout restart deployment/{NAME} --namespace {DRIVER}"));
    node.run(&format!("kubectl rollout status deployment/{NAME} --namespace {DRIVER}"));
    let runs = |pods: &[Value]| -> Vec<_> {
        pods.iter().map(|pod| pod["status"]["containerStatuses"][0]["containerID"].clone()).collect()
    };
    assert_eq!(runs(&node.ready_pods(DRIVER, KEY, daemons.len())), runs(&daemons));

    // The plugin takes its label off the Node when the job ends, and the daemon goes with it.
    node.run("kubectl delete pod worker --namespace team");
    node.ready_pods(DRIVER, KEY, 0);
    node.wait_for("computedomain job -n team", "no members", |domain| domain["status"]["nodes"].is_null());
    node.run("kubectl delete computedomain job --namespace team");
    let left = format!("nodes,daemonsets,resourceclaimtemplates,computedomaincliques --all-namespaces -l {KEY}");
    node.wait_for(&left, "nothing is left", |list| items(&list["items"]).is_empty());
}

/// NVIDIA's chart without its controller. The plugin needs neither a shell nor privileges for a mock.
fn install_plugin(node: &Node, release: Release, mode: &str) {
    let root = node.state.join("gpu-driver");
    let paths =
        format!("nvidiaDriverRoot={0},altProcDevices={0}/proc/devices,nvidiaCDIHookPath=/bin/true", root.display());
    let host_managed = "resources.computeDomains.imex.mode=hostManaged,featureGates.HostManagedIMEXDaemon=true";
    let mut objects =
        release.chart(&[&[paths.as_str()], (mode == "hostManaged").then_some(host_managed).as_slice()].concat());
    objects.retain(|object| object["kind"] != "Deployment");
    let plugin = objects.iter_mut().find(|object| object["kind"] == "DaemonSet").unwrap();
    let name = name_of(plugin).to_owned();
    let pod = &mut plugin["spec"]["template"]["spec"];
    pod["initContainers"] = json!([]);
    let container = &mut pod["containers"][0];
    (container["command"], container["args"]) = (json!(["compute-domain-kubelet-plugin", "-v", "4"]), json!([]));
    container["securityContext"] = json!({});
    for mount in container["volumeMounts"].as_array_mut().unwrap() {
        mount["mountPropagation"] = json!("None");
    }
    let configuration = json!({"name": "MOCK_NVML_CONFIG", "value": "/driver-root/config.yaml"});
    container["env"].as_array_mut().unwrap().push(configuration);

    node.apply(DRIVER, &json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
    let is_rolled_out = |set: &Value| {
        let status = &set["status"];
        status["observedGeneration"] == set["metadata"]["generation"]
            && ["currentNumberScheduled", "updatedNumberScheduled", "numberReady"]
                .iter()
                .all(|count| status[count] == 1)
    };
    node.wait_for(&format!("daemonset {name} -n {DRIVER}"), "rolled out", is_rolled_out);
    node.wait_for("resourceslices", "the plugin's devices", |list| !items(&list["items"]).is_empty());
}

fn import_image(node: &Node, release: Release) {
    let root = node.state.join(release.folder);
    if root.exists() {
        return;
    }
    // With chroot, the plugin asks the host's IMEX whether it is ready.
    let chroot = node.run_with(&["bash", "-c", "command -v chroot"], "").trim().into();
    install_programs(
        &root,
        &[release.file("compute-domain-daemon"), release.file("compute-domain-kubelet-plugin"), chroot],
    );
    let template = "compute-domain-daemon-config.tmpl.cfg";
    write(&root.join("templates").join(template), &fs::read_to_string(release.file(template)).unwrap());
    let script = r#"
        container=$(buildah from scratch)
        buildah copy --quiet "$container" "$1" /
        buildah config --env PATH=/usr/bin "$container"
        buildah commit --quiet --rm "$container" "docker-archive:$container.tar:$2"
        ctr --namespace k8s.io images import "$container.tar"
        rm "$container.tar""#;
    node.run_with(&["bash", "-ec", script, "import", root.to_str().unwrap(), &release.image()], "");
}

/// The files by which the plugin knows a GPU driver with an NVLink fabric. Its one device node is a second `/dev/null`.
fn install_mock_gpu_driver(root: &Path) {
    build_imex(&root.join("usr/bin"));
    let library = format!("libnvidia-ml.so.{GPU_DRIVER}");
    fs::create_dir_all(root.join("usr/lib64")).unwrap();
    fs::copy(peer("mock-nvml/libnvidia-ml.so.1"), root.join("usr/lib64").join(&library)).unwrap();
    std::os::unix::fs::symlink(library, root.join("usr/lib64/libnvidia-ml.so.1")).unwrap();
    fs::copy(peer("mock-nvml/config.yaml"), root.join("config.yaml")).unwrap();
    for (path, content) in [
        ("usr/bin/nvidia-smi", ""),
        ("proc/devices", "Character devices:\n240 nvidia-caps-imex-channels\n241 nvidia-caps\n\nBlock devices:\n"),
        ("proc/driver/nvidia/capabilities/fabric-imex-mgmt", "DeviceFileMinor: 512\nDeviceFileMode: 438\n"),
    ] {
        write(&root.join(path), content);
    }
    fs::create_dir(root.join("dev")).unwrap();
    output(std::process::Command::new("mknod").arg(root.join("dev/nvidiactl")).args(["c", "1", "3"]));
}
