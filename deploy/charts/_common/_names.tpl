{{/*
Every chart links this folder as templates/common, and defines for itself, with its own name in place of NAME:
  NAME.args   the container's arguments, as a YAML list
  NAME.env    its environment, as a YAML list
  NAME.facts  what the shared templates must know: healthPort, lease and kinds; optionally secureMetrics,
              volumes, volumeMounts, alerts and panels
*/}}

{{/* The controller's name. .Chart.Name would change under a parent chart's alias. */}}
{{- define "gpu-controllers.name" -}}
{{ index .Chart.Annotations "gpu-controllers/name" }}
{{- end }}

{{- define "gpu-controllers.facts" -}}
{{ include (print (include "gpu-controllers.name" .) ".facts") . }}
{{- end }}

{{/* Short enough to stay a DNS label with "-metrics" after it. */}}
{{- define "gpu-controllers.fullname" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) }}
{{- $name = .Values.fullnameOverride | default $name }}
{{- if gt (len $name) 55 }}
{{- $name = printf "%s-%s" (trunc 46 $name | trimSuffix "-") (sha256sum $name | trunc 8) }}
{{- end }}
{{- $name }}
{{- end }}

{{- define "gpu-controllers.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "gpu-controllers.fullname" .) }}
{{- end }}

{{- define "gpu-controllers.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "gpu-controllers.labels" -}}
{{ include "gpu-controllers.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | quote }}
app.kubernetes.io/part-of: gpu-controllers
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of an object in the release's namespace. Takes root, and optionally suffix and labels. */}}
{{- define "gpu-controllers.metadata" -}}
name: {{ include "gpu-controllers.fullname" .root }}{{ .suffix | default "" }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "gpu-controllers.labels" .root | fromYaml | merge (deepCopy (.labels | default dict)) | toYaml | nindent 2 }}
{{- end }}

{{/* Takes repository, tag, digest and the tag to fall back on, version. */}}
{{- define "gpu-controllers.image" -}}
{{ .repository }}:{{ .tag | default .version }}{{ with .digest }}@{{ . }}{{ end }}
{{- end }}

{{/* "true" or nothing. */}}
{{- define "gpu-controllers.elects" -}}
{{ if or .Values.leaderElection.enabled (gt (int .Values.replicaCount) 1) }}true{{ end }}
{{- end }}

{{/* "true" or nothing. */}}
{{- define "gpu-controllers.servesMetrics" -}}
{{ if or .Values.metrics.enabled .Values.serviceMonitor.enabled }}true{{ end }}
{{- end }}

{{/* The PromQL matchers that pick this release's pods. */}}
{{- define "gpu-controllers.matchers" -}}
namespace="{{ .Release.Namespace }}", job="{{ include "gpu-controllers.fullname" . }}-metrics"
{{- end }}
