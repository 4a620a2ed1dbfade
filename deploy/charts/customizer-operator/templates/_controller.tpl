{{- define "customizer-operator.args" -}}
{{ include "gpu-controllers.operatorArgs" . }}
{{- if include "gpu-controllers.servesMetrics" . }}
# A scraper sends its token, which must not travel in clear.
- --metrics-secure
{{- end }}
{{- end }}

{{- define "customizer-operator.env" }}[]{{ end }}

{{- define "customizer-operator.facts" -}}
healthPort: 8081
secureMetrics: true
lease: {{ include "gpu-controllers.operatorLease" . }}
kinds: {group: apps.nvidia.com, view: [nemocustomizers], edit: [nemocustomizers]}
panels:
  - {title: NemoCustomizers, query: "max by (status) (nemo_customizer_status_total{OURS})", by: status}
alerts:
  - alert: NemoCustomizerFailed
    expr: max by (namespace, job) (nemo_customizer_status_total{ {{- include "gpu-controllers.matchers" . }}, status="Failed"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A NemoCustomizer has failed.
      description: Find it with `kubectl get nemocustomizers --all-namespaces`; `kubectl describe` says why.
{{- end }}
