#!/usr/bin/env bash
# The first process of the namespaces that run.sh makes. Starts Kubernetes in the current folder, prints its own process
# id as the host sees it, and waits for standard input to end.
set -euo pipefail
[[ $$ == 1 ]] || { echo "start this through run.sh" >&2 && exit 1; }

group=$1
here=$(dirname "${BASH_SOURCE[0]}")
address=10.200.0.1
read -r outer_id _ </proc/self/stat

start() {
    GOGC=200 "$@" >"logs/$1.log" 2>&1 </dev/null &
    echo $! >"logs/$1.pid"
}

# Repeats a command until it succeeds, for three minutes.
await() {
    local deadline=$((SECONDS + 180))
    until "$@" >logs/await.log 2>&1; do
        if ((SECONDS > deadline)); then
            echo "timed out waiting for: $*" >&2
            tail -n 15 logs/*.log >&2
            exit 1
        fi
        sleep 0.3
    done
}

isolate() {
    mount -t proc proc /proc
    mount -t tmpfs tmpfs /run
    mkdir lib logs sysctl
    mount --bind lib /var/lib
    mount --bind logs /var/log
    hostname node-1

    # The kubelet insists on these host-wide settings. It gets plain files that say so.
    for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
        kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
        local path=${setting%=*}
        echo "${setting#*=}" >"sysctl/${path##*/}"
        mount --bind "sysctl/${path##*/}" "/proc/sys/$path"
    done
    mount --make-rshared /

    # There is no route out.
    ip link set lo up
    ip link add cni0 address 02:00:0a:c8:00:01 up type bridge
    ip address add "$address/24" dev cni0
    ip route add 10.96.0.0/16 dev cni0
}

certify() {
    local name=$1 subject=$2
    shift 2
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "$subject" \
        -keyout "$name.key" -out "$name.crt" "$@" 2>logs/openssl.log
}

write_credentials() {
    local signed=(-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE)
    certify ca /CN=authority
    certify server /CN=server "${signed[@]}" -addext "subjectAltName=IP:$address,IP:10.96.0.1"
    certify admin /CN=admin/O=system:masters "${signed[@]}"
    openssl genrsa -out accounts.key 2048
    cat >kubeconfig <<EOF
apiVersion: v1
kind: Config
current-context: node
contexts: [{name: node, context: {cluster: node, user: admin}}]
clusters: [{name: node, cluster: {server: "https://$address:6443", certificate-authority: $PWD/ca.crt}}]
users: [{name: admin, user: {client-certificate: $PWD/admin.crt, client-key: $PWD/admin.key}}]
EOF
    chmod 600 kubeconfig
}

start_api_server() {
    start etcd --data-dir /run/etcd --unsafe-no-fsync --listen-peer-urls http://127.0.0.1:2380 \
        --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379
    # With WatchList on, this etcd fails every watch that names no version, and KWOK relies on those.
    start kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$address" \
        --feature-gates "WatchList=false${GATES:+,$GATES}" \
        --tls-cert-file server.crt --tls-private-key-file server.key --client-ca-file ca.crt --authorization-mode RBAC \
        --service-account-key-file accounts.key --service-account-signing-key-file accounts.key \
        --service-account-issuer https://kubernetes.default.svc --service-cluster-ip-range 10.96.0.0/16 \
        --kubelet-client-certificate admin.crt --kubelet-client-key admin.key --kubelet-certificate-authority ca.crt \
        --kubelet-preferred-address-types InternalIP --enable-admission-plugins OwnerReferencesPermissionEnforcement
}

# The handler `nvidia` does what matters of NVIDIA's runtime: it mounts libnvidia-ml.so.1 into each container.
start_containerd() {
    cc -shared -fPIC -o libnvidia-ml.so.1 "$here/nvml.c" -Wl,--no-as-needed \
        -l:libdl.so.2 -l:libm.so.6 -l:libpthread.so.0 -l:librt.so.1
    mkdir cni
    cat >cni/10.conflist <<EOF
{"cniVersion": "1.0.0", "name": "test", "plugins": [{
  "type": "bridge", "bridge": "cni0", "isGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "10.200.0.0/24", "routes": [{"dst": "10.96.0.0/16"}]}}]}
EOF
    cat >containerd.toml <<EOF
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/server:1"
disable_apparmor = true
# For DRA drivers. containerd 1.6 ignores it.
enable_cdi = true
# Root may lack CAP_SYS_RESOURCE.
restrict_oom_score_adj = true
cni = {bin_dir = "/usr/lib/cni", conf_dir = "$PWD/cni"}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.nvidia]
runtime_type = "io.containerd.runc.v2"
base_runtime_spec = "$PWD/nvidia.json"
EOF
    # Only a running containerd can print its default specification, and it reads ours at start-up.
    start containerd --config <(echo 'version = 2
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.grpc.v1.cri"]')
    await ctr version
    local mount="{\"destination\": \"/usr/lib64/libnvidia-ml.so.1\", \"source\": \"$PWD/libnvidia-ml.so.1\","
    mount+=' "type": "bind", "options": ["bind", "ro"]},'
    ctr oci spec | sed "s|\"mounts\": \[|& $mount|" >nvidia.json
    kill $!
    wait $! || true
    start containerd --config containerd.toml
    await ctr version
}

# Two versions of a small server, which also serves as the pause image.
import_servers() {
    mkdir server
    cc -static -O -s -o server/server "$here/server.c"
    for version in 1 2; do
        printf '%s\n' 'FROM scratch' 'COPY server /' "ENV VERSION=$version" 'USER 65532' 'ENTRYPOINT ["/server"]' \
            >server/Containerfile
        buildah build --quiet --tag "localhost/server:$version" server
        buildah push --quiet "localhost/server:$version" "oci-archive:server.tar:localhost/server:$version"
        ctr --namespace k8s.io images import server.tar
    done
}

start_the_rest() {
    cat >kubelet.yaml <<EOF
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
cgroupRoot: /$group
failSwapOn: false
protectKernelDefaults: true
oomScoreAdj: 0
resolvConf: ""
clusterDNS: [$address]
nodeStatusUpdateFrequency: 2s
volumePluginDir: /var/lib/kubelet/volumeplugins
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: "0%", nodefs.available: "0%", imagefs.available: "0%"}
tlsCertFile: $PWD/server.crt
tlsPrivateKeyFile: $PWD/server.key
authentication: {x509: {clientCAFile: $PWD/ca.crt}}
EOF
    start kube-controller-manager --kubeconfig kubeconfig --secure-port 0 --leader-elect=false --root-ca-file ca.crt \
        --service-account-private-key-file accounts.key --flex-volume-plugin-dir /var/lib/flex \
        --kube-api-qps 500 --kube-api-burst 1000
    start kube-scheduler --kubeconfig kubeconfig --secure-port 0 --leader-elect=false
    start kubelet --kubeconfig kubeconfig --config kubelet.yaml --node-ip "$address"
    # Zero leaves the host's connection tracking as it is.
    start kube-proxy --kubeconfig kubeconfig --proxy-mode iptables --cluster-cidr 10.200.0.0/24 --oom-score-adj 0 \
        --conntrack-max-per-core 0 --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0
}

{
    isolate
    write_credentials
    start_api_server
    start_containerd
    import_servers
    await kubectl get --raw /readyz
    start_the_rest
    await kubectl wait node/node-1 --for condition=Ready
    await kubectl get serviceaccount/default configmap/kube-root-ca.crt
    kubectl patch node node-1 --subresource status --patch '{"status": {"capacity": {"nvidia.com/gpu": "8"}}}'
    await kubectl wait node/node-1 --for 'jsonpath={.status.allocatable.nvidia\.com/gpu}=8'
    kubectl apply --filename - <<<'{"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "nvidia"}, "handler": "nvidia"}'
} >&2 </dev/null

echo "$outer_id"
read -r _ || true
