//! Finds the Kubernetes programs, or installs them from conda-forge into the user's cache folder.

use std::fs::{self, File};
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

const KUBERNETES: &str = "1.34.3";
const ETCD: &str = "etcd=3.4.16";
const HELM: &str = "4.2";
const RATTLER: &str = "py-rattler==0.22.0";

const RATTLER_SCRIPT: &str = r#"
import asyncio, sys
from rattler import VirtualPackage, install, solve

async def main():
    records = await solve(["conda-forge"], sys.argv[2:], virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=sys.argv[1], show_progress=False)

asyncio.run(main())
"#;

/// The version that is installed when `KUBEBUILDER_ASSETS` is not set.
pub fn kubernetes_version() -> String {
    variable("E2E_KUBERNETES").unwrap_or_else(|| KUBERNETES.to_owned())
}

/// The folder that holds `etcd`, `kube-apiserver`, `kube-controller-manager` and `kubectl`.
pub fn kubernetes() -> Result<PathBuf> {
    if let Some(folder) = variable("KUBEBUILDER_ASSETS").map(PathBuf::from) {
        for program in ["etcd", "kube-apiserver", "kube-controller-manager"] {
            ensure!(
                folder.join(program).is_file(),
                "KUBEBUILDER_ASSETS ({}) has no {program}. Add it, or unset the variable to have Kubernetes installed",
                folder.display()
            );
        }
        return Ok(folder);
    }
    let version = kubernetes_version();
    let (server, client) = (format!("kubernetes-server={version}"), format!("kubernetes-client={version}"));
    packages(&format!("kubernetes-{version}"), &[&server, &client, ETCD])
}

/// The `helm` program.
pub fn helm() -> Result<PathBuf> {
    Ok(packages(&format!("helm-{HELM}"), &[&format!("kubernetes-helm={HELM}")])?.join("helm"))
}

/// Installs conda-forge packages under `name`, unless that was done before, and returns their `bin` folder.
pub fn packages(name: &str, specs: &[&str]) -> Result<PathBuf> {
    once(name, specs, |installer, cache, prefix| installer.install(cache, prefix, specs))
}

/// The `python` of a virtual environment of this name, with these wheels from PyPI.
pub fn python(name: &str, requirements: &[&str]) -> Result<PathBuf> {
    let install = |installer: &Installer, _: &Path, prefix: &Path| {
        writeln!(std::io::stderr(), "Installing {} into {} (once)", requirements.join(" "), prefix.display())?;
        installer.venv(prefix, requirements)
    };
    Ok(once(name, requirements, install)?.join("python"))
}

fn once(name: &str, specs: &[&str], install: impl Fn(&Installer, &Path, &Path) -> Result<()>) -> Result<PathBuf> {
    let cache = cache_folder()?;
    let prefix = cache.join(name);
    let done = prefix.join(".installed");
    if !done.exists() {
        let lock = File::create(cache.join("install.lock"))?;
        lock.lock()?;
        if !done.exists() {
            // An interrupted install may have left half a folder.
            let _ = fs::remove_dir_all(&prefix);
            let installer = Installer { name, log: cache.join("install.log"), started: Instant::now() };
            install(&installer, &cache, &prefix).with_context(|| format!("cannot install {name}"))?;
            fs::write(done, specs.join("\n"))?;
        }
    }
    Ok(prefix.join("bin"))
}

fn cache_folder() -> Result<PathBuf> {
    let home = || variable("HOME").map(|home| Path::new(&home).join(".cache"));
    let base = variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(home).context("set HOME or XDG_CACHE_HOME")?;
    let folder = base.join("gpu-controllers");
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder)
}

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn on_path(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

struct Installer<'a> {
    name: &'a str,
    log: PathBuf,
    started: Instant,
}

impl Installer<'_> {
    fn install(&self, cache: &Path, prefix: &Path, specs: &[&str]) -> Result<()> {
        // Written past the test runner's capture: a silent download looks like a hang.
        writeln!(std::io::stderr(), "Installing {} from conda-forge into {} (once)", self.name, prefix.display())?;
        if let Some(conda) = ["micromamba", "mamba", "conda"].into_iter().find(|program| on_path(program)) {
            let create = ["create", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"];
            self.run(Command::new(conda).args(create).arg(prefix).args(specs))
        } else if on_path("pixi") {
            self.run(Command::new("pixi").args(["init", "--channel", "conda-forge"]).arg(prefix))?;
            self.run(Command::new("pixi").arg("add").args(specs).current_dir(prefix))?;
            Ok(std::os::unix::fs::symlink(".pixi/envs/default/bin", prefix.join("bin"))?)
        } else {
            ensure!(on_path("python3"), "this needs one of micromamba, mamba, conda, pixi or python3 on the PATH");
            let venv = cache.join("rattler-venv");
            let python = venv.join("bin/python");
            self.venv(&venv, &[RATTLER])?;
            self.run(Command::new(&python).args(["-c", RATTLER_SCRIPT]).arg(prefix).args(specs))
        }
    }

    fn venv(&self, folder: &Path, requirements: &[&str]) -> Result<()> {
        self.run(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
        let pip = ["-m", "pip", "install", "--only-binary", ":all:"];
        self.run(Command::new(folder.join("bin/python")).args(pip).args(requirements))
    }

    fn run(&self, command: &mut Command) -> Result<()> {
        let program = command.get_program().to_string_lossy().into_owned();
        let log = File::create(&self.log)?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let mut child = command.spawn().with_context(|| format!("cannot run {program}"))?;
        let mut progress = std::io::stderr();
        let (every, end) = if progress.is_terminal() { (1, '\r') } else { (15, '\n') };
        let mut shown = self.started.elapsed().as_secs();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            let seconds = self.started.elapsed().as_secs();
            if seconds >= shown + every {
                shown = seconds;
                write!(progress, "  downloading {}: {seconds} s{end}", self.name)?;
            }
            std::thread::sleep(Duration::from_millis(100));
        };
        if progress.is_terminal() {
            write!(progress, "\x1b[2K")?;
        }
        if !status.success() {
            bail!("{program} failed ({status}):\n{}", crate::sandbox::tail(&self.log, 20));
        }
        Ok(())
    }
}
