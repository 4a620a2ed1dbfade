# The shard that this release serves. Empty means everything.
watch:
  # With a list, the release gets Roles in these namespaces in place of a ClusterRole.
  namespaces: []
  # Such as shard=a.
  labelSelector: ""

# From here on, all four charts have the same values.

image:
  # The name that `cargo xtask image` gives when no registry is named.
  repository: localhost/customizer-operator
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
  # NVIDIA's name, so that the two operators never lead at once. A shard adds a digest of its scope.
  leaseName: a0715c6e.nvidia.com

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
  # Over TLS, for callers whose token may get /metrics. Checking tokens takes a ClusterRole.
  enabled: false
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
