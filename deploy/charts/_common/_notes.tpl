{{/* How every chart's notes begin. */}}
{{- define "gpu-controllers.notes" -}}
{{ include "gpu-controllers.name" . }} {{ .Chart.AppVersion }} is installed. Follow its log with:

  kubectl --namespace {{ .Release.Namespace }} logs --follow deployment/{{ include "gpu-controllers.fullname" . }}
{{- if hasPrefix "localhost/" .Values.image.repository }}

The image {{ .Values.image.repository }} must already be on the nodes. To pull it from a registry, push it with
`cargo xtask image --registry REGISTRY --push` and set image.repository.
{{- end }}
{{- end }}
