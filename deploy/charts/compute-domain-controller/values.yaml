# Where NVIDIA's DRA driver runs, and so the daemons. Defaults to the release's namespace.
driverNamespace: ""
# Further namespaces that hold daemons of earlier installations.
additionalNamespaces: []
maxNodesPerImexDomain: 18
# Must agree with the driver's, such as {IMEXDaemonsWithDNSNames: true}.
featureGates: {}
# The driver's release, such as v25.12.0. It decides the daemons' feature gates, and defaults to daemon.image.tag.
driverVersion: ""
# Must agree with the driver's resources.computeDomains.imex.
imex:
  # driverManaged, or hostManaged where the nodes run nvidia-imex themselves. That turns on the gate HostManagedIMEXDaemon.
  mode: driverManaged
  isolation: domain

# NVIDIA's IMEX daemon. Keep it at the version of the driver's kubelet plugin.
daemon:
  image:
    repository: registry.k8s.io/dra-driver-nvidia/dra-driver-nvidia-gpu
    tag: v0.4.1
    digest: ""
  # Secrets in the driver's namespace.
  imagePullSecretNames: []
  logVerbosity: 4

# From here on, all four charts have the same values.

image:
  # The name that `cargo xtask image` gives when no registry is named.
  repository: localhost/compute-domain-controller
  # Defaults to the chart's appVersion.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica works. The others keep their caches warm and take over when it goes.
replicaCount: 1
leaderElection:
  # Always on with more than one replica. With one, it lets an upgrade overlap the old pod and the new.
  enabled: true
  # The name that NVIDIA's chart gives it, so that the two controllers never lead at once.
  leaseName: dra-driver-nvidia-gpu-controller

crds:
  # Turn off where another chart or release owns them.
  enabled: true
  # Leave them, and so users' objects, when the release is uninstalled.
  keep: true

serviceAccount:
  create: true
  # Defaults to the Deployment's name.
  name: ""
  annotations: {}
rbac:
  create: true
  # Add the controller's kinds to the built-in roles view, edit and admin.
  aggregate: true
  extraRules: []

log:
  # info or debug.
  level: info
  # text or json.
  format: text
# Each as --flag=value. A flag or variable given here replaces the chart's of that name.
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 256Mi}
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

fullnameOverride: ""
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# Empty prefers different nodes. An entry without a labelSelector selects this release's pods.
topologySpreadConstraints: []

podDisruptionBudget:
  enabled: false
  maxUnavailable: 1
networkPolicy:
  enabled: false
  # The peers that may scrape. Empty lets all do so.
  metricsFrom: []
  # The API server's usual ports, and DNS.
  egress:
    - ports: [{port: 443}, {port: 6443}, {port: 53}, {port: 53, protocol: UDP}]

metrics:
  enabled: true
# The next two need the Prometheus Operator's CRDs. A ServiceMonitor turns metrics on.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}
