{{- define "compute-domain-controller.namespace" -}}
{{ .Values.driverNamespace | default .Release.Namespace }}
{{- end }}

{{- define "compute-domain-controller.args" -}}
- -v={{ eq .Values.log.level "debug" | ternary 6 0 }}
- --logging-format={{ .Values.log.format }}
{{- end }}

{{- define "compute-domain-controller.env" -}}
{{- $namespace := include "compute-domain-controller.namespace" . }}
{{- $gates := list }}
{{- $imex := .Values.imex | default dict }}
{{- if and (eq (toString $imex.mode) "hostManaged") (not (hasKey .Values.featureGates "HostManagedIMEXDaemon")) }}
{{- $gates = list "HostManagedIMEXDaemon=true" }}
{{- end }}
{{- range $gate, $on := .Values.featureGates }}
{{- $gates = append $gates (printf "%s=%t" $gate $on) }}
{{- end }}
{{- include "gpu-controllers.variables" (dict
  "NAMESPACE" $namespace
  "ADDITIONAL_NAMESPACES" (join "," .Values.additionalNamespaces)
  "IMAGE_NAME" (include "gpu-controllers.image" .Values.daemon.image)
  "CD_DAEMON_IMAGE_PULL_SECRET_NAMES" (join "," .Values.daemon.imagePullSecretNames)
  "LOG_VERBOSITY_CD_DAEMON" (int .Values.daemon.logVerbosity | toString)
  "MAX_NODES_PER_IMEX_DOMAIN" (int .Values.maxNodesPerImexDomain)
  "FEATURE_GATES" (join "," $gates)
  "DRIVER_VERSION" .Values.driverVersion
  "IMEX_MODE" $imex.mode
  "IMEX_ISOLATION" $imex.isolation
  "HTTP_ENDPOINT" ":8080"
  "LEADER_ELECTION_ENABLED" (include "gpu-controllers.elects" .)
  "LEADER_ELECTION_LEASE_LOCK_NAME" .Values.leaderElection.leaseName
  "LEADER_ELECTION_LEASE_LOCK_NAMESPACE" $namespace
) }}
{{- if not (include "gpu-controllers.servesMetrics" .) }}
- {name: METRICS_PATH, value: ""}
{{- end }}
{{- end }}

{{- define "compute-domain-controller.facts" -}}
healthPort: 8080
lease:
  name: {{ quote .Values.leaderElection.leaseName }}
  namespace: {{ include "compute-domain-controller.namespace" . | quote }}
kinds: {group: resource.nvidia.com, view: [computedomains, computedomaincliques], edit: [computedomains]}
panels:
  - {title: ComputeDomains, query: "max by (status) (nvidia_dra_compute_domain_info{OURS})", by: status}
{{- end }}
