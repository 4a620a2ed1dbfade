{{- $facts := include "gpu-controllers.facts" . | fromYaml }}
{{- $namespaces := (.Values.watch).namespaces }}
{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "gpu-controllers.serviceAccount" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "gpu-controllers.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{- define "gpu-controllers.leaseRules" }}
# Leader election. Kubernetes cannot limit `create` by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
# Taking, renewing and releasing this release's Lease, and no other.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ quote .name }}]
  verbs: [get, update]
{{- end }}

{{- if include "gpu-controllers.elects" . }}
{{- $rules := include "gpu-controllers.leaseRules" $facts.lease }}
{{ include "gpu-controllers.grant" (dict "root" . "purpose" "lease" "namespaces" (list $facts.lease.namespace) "rules" $rules) }}
{{- end }}

{{- with .Values.rbac.extraRules }}
{{ include "gpu-controllers.grant" (dict "root" $ "purpose" "extra" "namespaces" $namespaces "rules" (toYaml .)) }}
{{- end }}
