{{- /* "true" if the object exists and is not this release's. Takes root and object, a result of `lookup`. */}}
{{- define "binder.isForeign" }}
{{- $owner := dig "metadata" "annotations" dict .object }}
{{- $release := list (get $owner "meta.helm.sh/release-namespace") (get $owner "meta.helm.sh/release-name") }}
{{- if and .object (not (deepEqual $release (list .root.Release.Namespace .root.Release.Name))) }}true{{ end }}
{{- end }}

{{- /*
The reservation pods' account. KAI's own cannot be relied on: its operator deletes it with its binder, and its chart does
at every other upgrade. KAI's RoleBinding stays, and has the name that ours would have. So beside it we use another name.
*/}}
{{- define "binder.reservationAccount" }}
{{- $namespace := .Values.reservation.namespace }}
{{- $account := .Values.reservation.serviceAccount }}
{{- if and .Values.reservation.create .Values.rbac.create }}
{{- $binding := lookup "rbac.authorization.k8s.io/v1" "RoleBinding" $namespace "kai-resource-reservation" }}
{{- if eq (dig "roleRef" "kind" "" $binding) "ClusterRole" }}
{{- range $binding.subjects }}
{{- if eq .name $.Values.reservation.serviceAccount }}
{{- $account = print (include "gpu-controllers.fullname" $) "-reservation" }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- $account }}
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
{{- $account := include "binder.reservationAccount" . }}
{{- $existing := lookup "v1" "ServiceAccount" $namespace $account }}
{{- $pullSecrets := .Values.reservation.imagePullSecrets }}
{{- if and (not $pullSecrets) (ne $account .Values.reservation.serviceAccount) }}
{{- /* Those of KAI's account, which ours remembers when that has gone. */}}
{{- $kais := lookup "v1" "ServiceAccount" $namespace .Values.reservation.serviceAccount }}
{{- $pullSecrets = $existing.imagePullSecrets | default $kais.imagePullSecrets }}
{{- end }}
{{- $foreign := include "binder.isForeign" (dict "root" . "object" (lookup "v1" "Namespace" "" $namespace)) }}
{{- if not (or $foreign (eq $namespace .Release.Namespace) (eq (toString .Values.reservation.createNamespace) "false")) }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $namespace }}
  {{- include "binder.kept" . | nindent 2 }}
{{- end }}
{{- if not (include "binder.isForeign" (dict "root" . "object" $existing)) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote $account }}
  namespace: {{ quote $namespace }}
  {{- include "binder.kept" . | nindent 2 }}
{{- with $pullSecrets }}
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
