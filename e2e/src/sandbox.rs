//! Child processes, a state folder and ports, none of which outlives this process, however it ends.

use std::fs::{self, DirBuilder, File};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;

/// Its input ends when the sandbox is dropped or this process dies, also by SIGKILL. A dying child can still add a file,
/// hence the second try.
const JANITOR: &str =
    r#"trap '' INT TERM HUP; read -r _; kill -s KILL -- "-$1"; rm -rf "$2" || { sleep 1; rm -rf "$2"; }"#;

pub(crate) struct Sandbox {
    folder: PathBuf,
    /// Leads the process group that every child joins.
    leader: Child,
    janitor: Child,
}

impl Sandbox {
    pub fn new() -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().subsec_nanos();
        let folder = std::env::temp_dir().join(format!("e2e-{}-{}-{now:x}", std::process::id(), serial()));
        let spawn = |command: &mut Command| {
            command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            command.spawn().expect("sh runs")
        };
        let leader = spawn(Command::new("sh").args(["-c", "read -r _"]));
        let janitor = spawn(Command::new("sh").args(["-c", JANITOR, "janitor", &leader.id().to_string()]).arg(&folder));
        DirBuilder::new().mode(0o700).create(&folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
        Self { folder, leader, janitor }
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    pub fn write(&self, file: &str, content: &str) -> PathBuf {
        let path = self.path(file);
        fs::write(&path, content).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        path
    }

    /// Starts a child whose output is appended to the file `log`.
    pub fn spawn(&self, command: &mut Command, log: &Path) -> Process {
        let output = File::options().create(true).append(true).open(log).unwrap();
        // Everything is on loopback, where the user's HTTP proxy must not be asked. One that a test sets stays.
        for variable in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
            if command.get_envs().all(|(name, _)| name != variable) {
                command.env_remove(variable).env_remove(variable.to_lowercase());
            }
        }
        command.process_group(self.leader.id().cast_signed()).current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(output.try_clone().unwrap()).stderr(output);
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
        Process { child: Mutex::new(child), log: log.to_owned() }
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // `wait` closes the child's input first.
        let _ = self.janitor.wait();
        let _ = self.leader.wait();
    }
}

/// A child that is killed when dropped.
pub(crate) struct Process {
    child: Mutex<Child>,
    pub log: PathBuf,
}

impl Process {
    pub fn id(&self) -> u32 {
        self.child.lock().id()
    }

    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.child.lock().try_wait().unwrap()
    }

    pub fn signal(&self, name: &str) {
        // While we hold the lock the child is not reaped, so its id cannot go to another process.
        let mut child = self.child.lock();
        if child.try_wait().unwrap().is_none() {
            Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &child.id().to_string()]).status().unwrap();
        }
    }

    pub fn kill(&self) {
        let mut child = self.child.lock();
        let _ = child.kill();
        let _ = child.wait();
    }

    /// Whether a thread is running or waiting for a core. On a busy machine, silence alone does not mean idleness.
    pub fn is_busy(&self) -> bool {
        let threads = crate::json::entries(Path::new(&format!("/proc/{}/task", self.id())));
        threads.iter().any(|thread| fs::read_to_string(thread.join("stat")).is_ok_and(|stat| stat.contains(") R ")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A loopback TCP port, reserved for a child to listen on.
///
/// It lies below the range that the kernel hands out. Holding the UDP port of the same number keeps other test
/// processes off it.
pub struct Port(UdpSocket);

impl Port {
    pub fn reserve() -> Self {
        const FIRST: u32 = 20_000;
        const COUNT: u32 = 10_000;
        let candidates = (0..COUNT).map(|_| FIRST + std::process::id().wrapping_mul(97).wrapping_add(serial()) % COUNT);
        let mut free = candidates.filter_map(|number| {
            let address = SocketAddr::from((Ipv4Addr::LOCALHOST, u16::try_from(number).ok()?));
            UdpSocket::bind(address).ok().filter(|_| !has_listener(address))
        });
        Self(free.next().expect("a free port"))
    }

    pub fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }
}

/// Asks the kernel's tables. A trial listener of our own could leak into a child that another thread is starting.
fn has_listener(address: SocketAddr) -> bool {
    let port = format!(":{:04X}", address.port());
    ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().filter_map(|table| fs::read_to_string(table).ok()).any(|table| {
        table.lines().any(|row| {
            let mut columns = row.split_whitespace();
            columns.nth(1).is_some_and(|local| local.ends_with(&port)) && columns.nth(1) == Some("0A")
        })
    })
}

/// A number that this process has not used before.
pub(crate) fn serial() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub(crate) fn read_log(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

pub(crate) fn tail(path: &Path, count: usize) -> String {
    let log = read_log(path);
    let lines: Vec<_> = log.lines().collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}
