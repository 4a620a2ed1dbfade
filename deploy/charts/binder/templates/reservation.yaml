{{- /* "true" if the object exists and is not this release's. Takes root and object, a result of `lookup`. */}}
{{- define "binder.isForeign" }}
{{- $owner := dig "metadata" "annotations" dict .object }}
{{- $release := list (get $owner "meta.helm.sh/release-namespace") (get $owner "meta.helm.sh/release-name") }}
{{- if and .object (not (deepEqual $release (list .root.Release.Namespace .root.Release.Name))) }}true{{ end }}
{{- end }}

{{- /* All of these outlive the release: without its reservation pod, a GPU that jobs still share counts as free. */}}
{{- define "binder.kept" -}}
labels:
  {{- include "gpu-controllers.labels" . | nindent 2 }}
annotations:
  helm.sh/resource-policy: keep
{{- end }}

{{- if .Values.reservation.create }}
{{- $namespace := .Values.reservation.namespace }}
{{- $account := .Values.reservation.serviceAccount }}
{{- $foreign := include "binder.isForeign" (dict "root" . "object" (lookup "v1" "Namespace" "" $namespace)) }}
{{- if not (or $foreign (eq $namespace .Release.Namespace)) }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $namespace }}
  {{- include "binder.kept" . | nindent 2 }}
{{- end }}
{{- if not (include "binder.isForeign" (dict "root" . "object" (lookup "v1" "ServiceAccount" $namespace $account))) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote $account }}
  namespace: {{ quote $namespace }}
  {{- include "binder.kept" . | nindent 2 }}
{{- with .Values.reservation.imagePullSecrets }}
imagePullSecrets:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- if .Values.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ quote $account }}
  namespace: {{ quote $namespace }}
  {{- include "binder.kept" . | nindent 2 }}
rules:
  # The agent writes its GPU's id on its own pod. Ours needs get and patch; the rest is for KAI's image.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, patch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ quote $account }}
  namespace: {{ quote $namespace }}
  {{- include "binder.kept" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ quote $account }}
subjects:
  - kind: ServiceAccount
    name: {{ quote $account }}
    namespace: {{ quote $namespace }}
{{- end }}
{{- end }}
{{- end }}
