{{- define "compute-domain-controller.rules" }}
# The domains, and our finalizer on them.
- apiGroups: [resource.nvidia.com]
  resources: [computedomains]
  verbs: [get, list, watch, update]
# Their members and readiness.
- apiGroups: [resource.nvidia.com]
  resources: [computedomains/status]
  verbs: [update]
# Taking a deleted domain's label off its nodes.
- apiGroups: [""]
  resources: [nodes]
  verbs: [get, list, watch, update]
# A channel template lives in its domain's namespace, which can be any.
- apiGroups: [resource.k8s.io]
  resources: [resourceclaimtemplates]
  verbs: [get, list, watch, create, update, delete]
# Daemon pods decide readiness, and show when daemons run in a namespace that we were not given.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch]
# What kubectl describe shows.
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end }}

{{- define "compute-domain-controller.daemonRules" }}
# One DaemonSet of IMEX daemons for each domain.
- apiGroups: [apps]
  resources: [daemonsets]
  verbs: [get, list, watch, create, update, delete]
# Daemons write cliques; the controller removes stale entries.
- apiGroups: [resource.nvidia.com]
  resources: [computedomaincliques]
  verbs: [get, list, watch, update]
# Nothing is created in a namespace that lacks the daemons' account.
- apiGroups: [""]
  resources: [serviceaccounts]
  resourceNames: [compute-domain-daemon-service-account]
  verbs: [list, watch]
{{- end }}

{{- include "gpu-controllers.grant" (dict "root" . "rules" (include "compute-domain-controller.rules" .)) }}
{{- $namespaces := prepend .Values.additionalNamespaces (include "compute-domain-controller.namespace" .) }}
{{- $rules := include "compute-domain-controller.daemonRules" . }}
{{ include "gpu-controllers.grant" (dict "root" . "purpose" "daemons" "namespaces" $namespaces "rules" $rules) }}
