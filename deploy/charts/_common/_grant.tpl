{{/* Names a role. Releases of one name in two namespaces must not collide outside them. Takes root and purpose. */}}
{{- define "gpu-controllers.roleName" -}}
{{ list (include "gpu-controllers.fullname" .root) .root.Release.Namespace .purpose | compact | join ":" | quote }}
{{- end }}

{{/*
Gives the controller some rights: by a Role in each of `namespaces`, or without any by a ClusterRole.
Takes root, rules (YAML text), and optionally namespaces and purpose.
*/}}
{{- define "gpu-controllers.grant" -}}
{{- $root := .root }}
{{- $rules := .rules }}
{{- $name := include "gpu-controllers.roleName" . }}
{{- if $root.Values.rbac.create }}
{{- range $namespace := .namespaces | default (list "") | uniq }}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "gpu-controllers.labels" $root | nindent 4 }}
rules:
  {{- trim $rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "gpu-controllers.labels" $root | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "gpu-controllers.serviceAccount" $root | quote }}
    namespace: {{ $root.Release.Namespace | quote }}
{{- end }}
{{- end }}
{{- end }}
