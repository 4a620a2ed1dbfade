{{/* The flags that are spelt as controller-runtime spells them. */}}
{{- define "gpu-controllers.runtimeArgs" -}}
- --health-probe-bind-address=:8081
- --metrics-bind-address={{ if include "gpu-controllers.servesMetrics" . }}:8080{{ else }}0{{ end }}
- --zap-log-level={{ .Values.log.level }}
- --zap-encoder={{ eq .Values.log.format "json" | ternary "json" "console" }}
{{- if include "gpu-controllers.elects" . }}
- --leader-elect
{{- end }}
{{- end }}

{{/* The same for the two operators, which also shard. */}}
{{- define "gpu-controllers.operatorArgs" -}}
{{ include "gpu-controllers.runtimeArgs" . }}
- {{ print "--leader-election-id=" .Values.leaderElection.leaseName | quote }}
{{- with .Values.watch.namespaces }}
- {{ print "--watch-namespace=" (join "," .) | quote }}
{{- end }}
{{- with .Values.watch.labelSelector }}
- {{ print "--watch-label-selector=" . | quote }}
{{- end }}
{{- end }}

{{/* The Lease that those flags lead to: an operator adds a digest of its shard to the name. */}}
{{- define "gpu-controllers.operatorLease" -}}
{{- $name := .Values.leaderElection.leaseName }}
{{- if or .Values.watch.namespaces .Values.watch.labelSelector }}
{{- $shard := printf "%s/%s" (.Values.watch.namespaces | uniq | sortAlpha | join ",") .Values.watch.labelSelector }}
{{- $name = printf "%s-%s" $name (sha256sum $shard | trunc 8) }}
{{- end }}
{{- dict "name" $name "namespace" .Release.Namespace | toJson }}
{{- end }}

{{/* An environment list from a map, without the entries that are empty or false. */}}
{{- define "gpu-controllers.variables" -}}
{{- range $name, $value := . }}
{{- if $value }}
- name: {{ $name }}
  value: {{ $value | quote }}
{{- end }}
{{- end }}
{{- end }}
