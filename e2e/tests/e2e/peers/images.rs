//! Puts programs into the test node's containerd, as images.

use std::path::Path;

use e2e::binary;

use crate::node::machine::Node;

pub const OUR_TAG: &str = env!("CARGO_PKG_VERSION");

/// Our images, as `localhost/NAME` with [`OUR_TAG`].
pub fn import_ours(node: &Node, names: &[&str]) {
    let xtask = binary("xtask");
    let folder = xtask.parent().unwrap().to_str().unwrap();
    let command = [xtask.to_str().unwrap(), "image", "--binaries", folder, "--save", "images"];
    node.run_with(&[&command, names].concat(), "");
    for name in names {
        node.run(&format!("ctr --namespace k8s.io images import images/{name}.tar"));
    }
}

/// An image that holds only this program, as its entry point, and the libraries that it loads.
pub fn import_program(node: &Node, program: &Path, image: &str) {
    let script = r#"
        container=$(buildah from scratch)
        root=$(buildah mount "$container")
        install -m 755 "$1" "$root/app"
        for library in $(ldd "$1" | grep -o '/[^ ]*'); do install -D "$library" "$root$library"; done
        buildah config --entrypoint '["/app"]' --user 65532:65532 "$container"
        buildah commit --quiet --rm "$container" "docker-archive:$container.tar:$2"
        ctr --namespace k8s.io images import "$container.tar"
        rm "$container.tar""#;
    node.run_with(&["bash", "-ec", script, "import", program.to_str().unwrap(), image], "");
}
