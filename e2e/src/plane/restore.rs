//! Taking a snapshot of etcd and restoring it with `etcdctl`, as Kubernetes' manual describes.

use std::process::Command;

use super::Plane;
use crate::Cluster;

impl Cluster {
    /// Saves the state that [`Self::restore_etcd`] goes back to.
    pub fn snapshot_etcd(&self) {
        self.plane().etcdctl(&format!("--endpoints={} snapshot save snapshot.db", self.plane().etcd_url()));
    }

    /// Stops the control plane and starts it from the snapshot, so that its revision goes back.
    pub async fn restore_etcd(&self) {
        let plane = self.plane();
        self.stop_api_server();
        plane.others.lock().clear();
        std::fs::remove_dir_all(self.path("etcd")).unwrap();
        let peer = format!("http://{}", plane.peer_port.address());
        plane.etcdctl(&format!(
            "snapshot restore snapshot.db --data-dir=etcd --initial-cluster=default={peer} --initial-advertise-peer-urls={peer}"
        ));
        plane.start_etcd().await;
        plane.start_api_server().await;
        plane.start_controller_manager();
    }
}

impl Plane {
    fn etcdctl(&self, arguments: &str) {
        let mut command = Command::new(self.programs.join("etcdctl"));
        command.args(arguments.split(' ')).env_clear().current_dir(self.sandbox.path(""));
        let output = command.output().expect("etcdctl is beside etcd");
        assert!(output.status.success(), "etcdctl {arguments}: {}", String::from_utf8_lossy(&output.stderr));
    }
}
