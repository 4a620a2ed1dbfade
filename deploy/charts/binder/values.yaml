# The scheduler whose pods are cached, and may be evicted when their shared GPU is no longer reserved.
schedulerName: kai-scheduler
# While a pod waits for a node in this namespace, no further GPU is reserved.
scaleAdjustNamespace: kai-scale-adjust
# Changes to the plugins, such as {gpusharing: {arguments: {cdiEnabled: "true"}}}. Without that argument, each install
# and upgrade takes it from the GPU operator's ClusterPolicy, which `helm template` cannot see.
plugins: {}

# The pods that each hold one shared GPU.
reservation:
  # Create their namespace, account and role, except where they exist. Uninstalling leaves them in place.
  create: true
  # `helm template` cannot see what exists. There, beside KAI, set this to false and name another serviceAccount.
  createNamespace: true
  namespace: kai-resource-reservation
  # If this is KAI's account, which goes when KAI's binder is off, the chart creates NAME-reservation in its place.
  serviceAccount: kai-resource-reservation
  # The value of their label `app`, by which the scheduler knows them.
  appLabel: kai-resource-reservation
  # Defaults to gpu-reservation-agent beside the binder's image, with the same tag.
  image:
    repository: ""
    tag: ""
    digest: ""
  # Secrets in the reservation namespace, for the account that the chart creates. Defaults to those of KAI's account.
  imagePullSecrets: []
  # Set it if the NVIDIA container runtime is not the nodes' default.
  runtimeClassName: ""
  # How long a new reservation pod may take to report its GPU.
  timeoutSeconds: 40
  resources: {}
  podSecurityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}

# From here on, all four charts have the same values.

image:
  # The name that `cargo xtask image` gives when no registry is named.
  repository: localhost/binder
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
