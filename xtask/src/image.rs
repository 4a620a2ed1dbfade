//! Builds the OCI images from binaries of this machine, so that no base image is pulled.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, process};

use anyhow::{Context, Result, bail, ensure};

use crate::cargo::{self, root};
use crate::{controllers, documents};

const AGENT: &str = "gpu-reservation-agent";
const ENGINES: [&str; 3] = ["buildah", "podman", "docker"];
const VERSION: &str = env!("CARGO_PKG_VERSION");
const MIB: f64 = 1024.0 * 1024.0;
const LIMIT_MIB: f64 = 15.0;

/// What NVIDIA's `libnvidia-ml.so.1` links to, besides libc.
const NVML_NEEDS: [&str; 4] = ["libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"];
/// The public authorities alone, on Debian and its relatives. The bundles also hold whatever this machine was told to trust.
const PUBLIC_AUTHORITIES: &str = "/usr/share/ca-certificates/mozilla";
const BUNDLES: [&str; 3] =
    ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];

#[derive(clap::Args)]
pub struct Args {
    /// Only these images
    #[arg(value_parser = images())]
    name: Vec<String>,
    /// What comes before each image's name, such as registry.example.com/team
    #[arg(long, default_value = "localhost")]
    registry: String,
    /// The images' tag
    #[arg(long, default_value = VERSION)]
    tag: String,
    /// Push the images to the registry
    #[arg(long, requires = "registry")]
    push: bool,
    /// Also save each image as FOLDER/NAME.tar, for `ctr images import` or `kind load image-archive`
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
    /// The program that builds them [default: the first of these on the PATH]
    #[arg(long, value_parser = ENGINES)]
    engine: Option<String>,
    /// Take the binaries from this folder in place of a release build, whatever their size
    #[arg(long, value_name = "FOLDER")]
    binaries: Option<PathBuf>,
    /// The PEM file of authorities that nim-deployment-operator trusts [default: this machine's public ones]
    #[arg(long, value_name = "FILE")]
    ca_bundle: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the images hold this machine's binaries, so build them on Linux");
    let engine = args.engine.as_deref().or_else(find_engine);
    let engine = engine.context("building an image takes buildah, podman or docker, and none is on the PATH")?;
    let names: Vec<_> =
        images().into_iter().filter(|name| args.name.is_empty() || args.name.iter().any(|n| n == name)).collect();
    let binaries = args.binaries.clone().map_or_else(|| build_release(&names), Ok)?;
    for name in names {
        let context = Scratch(env::temp_dir().join(format!("xtask-image-{}-{name}", process::id())));
        fs::create_dir(&context.0).with_context(|| format!("cannot create {}", context.0.display()))?;
        let files = context.0.join("root");
        stage(name, &binaries.join(name), args.ca_bundle.as_deref(), &files)?;
        let size = open_to_all(&files)? as f64 / MIB;
        ensure!(
            args.binaries.is_some() || size <= LIMIT_MIB,
            "{name} takes {size:.1} MiB, over the {LIMIT_MIB} allowed"
        );

        let image = format!("{}/{name}:{}", args.registry.trim_end_matches('/'), args.tag);
        build(engine, name, &image, &context.0)?;
        println!("built {image} ({size:.1} MiB unpacked)");
        if let Some(folder) = &args.save {
            fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
            save(engine, &image, &folder.join(format!("{name}.tar")))?;
        }
        if args.push {
            cargo::run(Command::new(engine).args(["push", &image]))?;
        }
    }
    Ok(())
}

fn images() -> Vec<&'static str> {
    [controllers::names(), vec![AGENT]].concat()
}

fn find_engine<'a>() -> Option<&'a str> {
    let path = env::var_os("PATH").unwrap_or_default();
    ENGINES.into_iter().find(|engine| env::split_paths(&path).any(|folder| folder.join(engine).is_file()))
}

fn build_release(names: &[&str]) -> Result<PathBuf> {
    cargo::run(
        cargo::command().args(["build", "--release", "--locked"]).args(names.iter().flat_map(|n| ["--bin", n])),
    )?;
    let xtask = env::current_exe()?;
    Ok(xtask.ancestors().nth(2).context("xtask is in no target folder")?.join("release"))
}

/// Fills `files` with all that one image holds.
fn stage(name: &str, binary: &Path, ca_bundle: Option<&Path>, files: &Path) -> Result<()> {
    let installed = Path::new("/usr/local/bin").join(name);
    let copy = place(binary, files, &installed)?;
    cargo::run(Command::new("strip").arg(&copy))?;
    let libraries = libraries(&cargo::output(Command::new("ldd").arg(binary))?)?;
    for library in &libraries {
        place(library, files, library)?;
    }
    if name == AGENT {
        let libc = libraries.iter().find(|library| library.ends_with("libc.so.6"));
        let libc = libc.context("NVIDIA's library needs glibc, and the agent is not linked to it")?;
        for library in NVML_NEEDS.map(|file| libc.with_file_name(file)) {
            place(&library, files, &library)?;
        }
        // The container runtime writes ld.so.cache there.
        fs::create_dir_all(files.join("etc"))?;
    }
    let controller = controllers::TABLE.iter().find(|controller| controller.name == name);
    if controller.is_some_and(|controller| controller.runs_as_manager) {
        symlink(&installed, files.join("manager"))?;
    }
    if controller.is_some_and(|controller| controller.needs_authorities) {
        fs::create_dir_all(files.join("etc/ssl/certs"))?;
        fs::write(files.join("etc/ssl/certs/ca-certificates.crt"), authorities(ca_bundle)?)?;
    }
    place(&root().join("LICENSE"), files, Path::new("/LICENSE")).map(drop)
}

/// Copies a file, through any links, to the absolute path `to` of an image.
fn place(from: &Path, files: &Path, to: &Path) -> Result<PathBuf> {
    let copy = files.join(to.strip_prefix("/")?);
    fs::create_dir_all(copy.parent().unwrap_or(files))?;
    fs::copy(from, &copy).with_context(|| format!("cannot copy {}", from.display()))?;
    Ok(copy)
}

/// The loader and the libraries that `ldd` names.
fn libraries(listing: &str) -> Result<Vec<PathBuf>> {
    if let Some(line) = listing.lines().find(|line| line.contains("not found")) {
        bail!("a library is missing: {}", line.trim());
    }
    Ok(listing.split_whitespace().filter(|word| word.starts_with('/')).map(PathBuf::from).collect())
}

fn authorities(given: Option<&Path>) -> Result<String> {
    let files = match given {
        Some(file) => vec![file.to_owned()],
        None if Path::new(PUBLIC_AUTHORITIES).is_dir() => documents::entries(Path::new(PUBLIC_AUTHORITIES))?,
        None => BUNDLES.iter().map(PathBuf::from).find(|bundle| bundle.is_file()).into_iter().collect(),
    };
    let read = |file: &PathBuf| fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()));
    let bundle = files.iter().map(read).collect::<Result<Vec<_>>>()?.join("\n");
    ensure!(bundle.contains("-----BEGIN CERTIFICATE-----"), "no authorities found: name a PEM file with --ca-bundle");
    ensure!(!bundle.contains("PRIVATE KEY-----"), "the authorities hold a private key, which an image must not");
    Ok(bundle)
}

/// Lets any user run the image, whatever the builder's umask. Returns the bytes in it.
fn open_to_all(path: &Path) -> Result<u64> {
    let metadata = path.symlink_metadata()?;
    if metadata.is_symlink() {
        return Ok(0);
    }
    let mode = if metadata.permissions().mode() & 0o100 == 0 { 0o644 } else { 0o755 };
    fs::set_permissions(path, Permissions::from_mode(mode))?;
    if metadata.is_dir() { documents::entries(path)?.iter().map(|e| open_to_all(e)).sum() } else { Ok(metadata.len()) }
}

fn build(engine: &str, name: &str, image: &str, context: &Path) -> Result<()> {
    let revision = cargo::output(Command::new("git").args(["rev-parse", "HEAD"]).current_dir(root()));
    let labels = [
        ("title", name),
        ("description", &format!("{name}, from gpu-controllers")),
        ("version", VERSION),
        ("revision", revision.as_deref().unwrap_or_default().trim()),
        ("licenses", env!("CARGO_PKG_LICENSE")),
    ];
    let mut command = Command::new(engine);
    command.args(["build", "--quiet", "--target", name, "--tag", image]);
    command.arg("--file").arg(root().join("deploy/images/Containerfile"));
    for (key, value) in labels.into_iter().filter(|(_, value)| !value.is_empty()) {
        command.args(["--label", &format!("org.opencontainers.image.{key}={value}")]);
    }
    if engine != "docker" {
        // The same files then give the same digest.
        command.args(["--timestamp", "0"]);
    }
    cargo::output(command.arg(context)).map(drop)
}

fn save(engine: &str, image: &str, file: &Path) -> Result<()> {
    // Some engines refuse to replace an archive.
    let _ = fs::remove_file(file);
    let mut command = Command::new(engine);
    match engine {
        "buildah" => command.args(["push", "--quiet", image, &format!("docker-archive:{}:{image}", file.display())]),
        _ => command.args(["save", "--output"]).arg(file).arg(image),
    };
    cargo::run(&mut command)
}

/// A folder that is removed when dropped.
struct Scratch(PathBuf);

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loader_and_each_library_are_read_from_ldd() {
        let listing = "\tlinux-vdso.so.1 (0x1)\n\tlibc.so.6 => /lib/libc.so.6 (0x2)\n\t/lib64/ld.so.2 (0x3)\n";
        assert_eq!(libraries(listing).unwrap(), ["/lib/libc.so.6", "/lib64/ld.so.2"].map(PathBuf::from));
        assert!(libraries("\tstatically linked\n").unwrap().is_empty());
        assert!(libraries("\tlibz.so.1 => not found\n").unwrap_err().to_string().contains("libz.so.1"));
    }

    #[test]
    fn a_bundle_must_hold_certificates_and_no_key() {
        let folder = Scratch(env::temp_dir().join(format!("xtask-bundle-{}", process::id())));
        fs::create_dir(&folder.0).unwrap();
        let read = |text: &str| {
            fs::write(folder.0.join("bundle"), text).unwrap();
            authorities(Some(&folder.0.join("bundle"))).map_err(|error| error.to_string())
        };
        assert!(read("-----BEGIN CERTIFICATE-----\n").is_ok());
        assert!(read("").unwrap_err().contains("--ca-bundle"));
        assert!(
            read("-----BEGIN CERTIFICATE-----\n-----BEGIN PRIVATE KEY-----\n").unwrap_err().contains("private key")
        );
    }
}
