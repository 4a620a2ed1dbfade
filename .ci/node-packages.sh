#!/usr/bin/env bash
# Installs, as root on Debian 12, whatever `cargo xtask test --node` needs and this machine lacks.
set -euo pipefail

missing=()
for package in buildah conntrack containerd containernetworking-plugins curl iproute2 iptables nftables openssl runc; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
if ((${#missing[@]} == 0)) && command -v promtool >/dev/null; then
    exit
fi

apt-get update -qq
if ((${#missing[@]} > 0)); then
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends --no-remove "${missing[@]}"
fi
# The test starts a containerd of its own.
if [[ " ${missing[*]} " == *" containerd "* ]] && command -v systemctl >/dev/null; then
    systemctl disable containerd
fi

# Installing its package would also start a Prometheus server.
if ! command -v promtool >/dev/null; then
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    (cd "$folder" && apt-get download -qq prometheus && dpkg-deb --extract prometheus_*.deb .)
    install "$folder/usr/bin/promtool" /usr/local/bin/
fi
