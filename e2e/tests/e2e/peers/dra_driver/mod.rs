//! compute-domain-controller beside the real programs of NVIDIA's DRA driver. Only `nvidia-imex` and NVML are stand-ins.

mod daemon;
mod members;
mod plugin;

use std::path::{Path, PathBuf};
use std::process::Command;

use e2e::{Value, install, parse_yaml, repo_path};

use super::peer;
use crate::compute_domain::fixture::DRIVER;

#[derive(Clone, Copy)]
struct Release {
    folder: &'static str,
    /// The tag of its image.
    tag: &'static str,
}

const V25_12: Release = Release { folder: "dra-driver-v25.12.0", tag: "v25.12.0" };
const V0_4: Release = Release { folder: "dra-driver-v0.4.1", tag: "v0.4.1" };
const MAIN: Release = Release { folder: "dra-driver-main", tag: "v0.5.0-dev" };

const REPOSITORY: &str = "localhost/dra-driver";

impl Release {
    fn file(self, name: &str) -> PathBuf {
        peer(&format!("{}/{name}", self.folder))
    }

    fn image(self) -> String {
        format!("{REPOSITORY}:{}", self.tag)
    }

    /// What NVIDIA's chart installs for compute domains, without its CRDs.
    fn chart(self, values: &[&str]) -> Vec<Value> {
        let mut helm = Command::new(install::helm().unwrap());
        helm.args(["template", "dra", "--namespace", DRIVER, "--kube-version", "1.34.0"]).arg(self.file("chart"));
        helm.args(["--api-versions", "resource.k8s.io/v1", "--set", "resources.gpus.enabled=false"]);
        helm.args(["--set", &format!("image.repository={REPOSITORY},image.tag={}", self.tag)]);
        let mut objects = parse_yaml(&output(helm.args(values.iter().flat_map(|value| ["--set", value]))));
        // Under OwnerReferencesPermissionEnforcement, a daemon needs this to add itself to a clique's owners.
        let delete = e2e::json!({"apiGroups": ["resource.nvidia.com"], "resources": ["computedomaincliques"], "verbs": ["delete"]});
        for role in objects.iter_mut().filter(|object| e2e::name_of(object) == "compute-domain-daemon-role") {
            role["rules"].as_array_mut().unwrap().push(delete.clone());
        }
        objects
    }
}

/// Builds `nvidia-imex` and `nvidia-imex-ctl` into a folder.
fn build_imex(folder: &Path) {
    std::fs::create_dir_all(folder).unwrap();
    let imex = folder.join("nvidia-imex");
    output(Command::new("cc").args(["-static", "-O", "-o"]).arg(&imex).arg(repo_path("e2e/node/imex.c")));
    std::fs::copy(imex, folder.join("nvidia-imex-ctl")).unwrap();
}

/// Copies programs into `root/usr/bin`, and the libraries that they load to their own paths in `root`.
fn install_programs(root: &Path, programs: &[PathBuf]) {
    let script = r#"
        root=$1
        shift
        for program; do
            install -D -t "$root/usr/bin" "$program"
            for library in $(ldd "$program" | grep -o '/[^ ]*'); do install -D "$library" "$root$library"; done
        done"#;
    output(Command::new("bash").args(["-ec", script, "install"]).arg(root).args(programs));
}

fn write(path: &Path, content: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
