{{- define "customizer-operator.rules" }}
# The resources to serve; update is for the finalizer.
- apiGroups: [apps.nvidia.com]
  resources: [nemocustomizers]
  verbs: [get, list, watch, update]
# Their status. Some clusters ask for the second right before an owner reference may block deletion.
- apiGroups: [apps.nvidia.com]
  resources: [nemocustomizers/status, nemocustomizers/finalizers]
  verbs: [update]
# Children that always exist, and the users' database Secrets. The operator deletes nothing under this rule and the next
# two, but some clusters ask for delete before an object may be adopted.
- apiGroups: [""]
  resources: [serviceaccounts, secrets]
  verbs: [get, list, watch, create, update, delete]
# The rights of each Customizer's API server.
- apiGroups: [rbac.authorization.k8s.io]
  resources: [roles, rolebindings]
  verbs: [get, list, watch, create, update, delete]
# That server.
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, list, watch, create, update, delete]
# More of those children, the model claim and the users' ConfigMaps. The operator never deletes one of these; it
# holds delete for the same reason, and because it grants it.
- apiGroups: [""]
  resources: [services, configmaps, persistentvolumeclaims]
  verbs: [get, list, watch, create, update, delete]
# Children that are deleted once the spec no longer calls for them.
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [get, list, watch, create, update, delete]
# The same, for the Gateway API.
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes]
  verbs: [get, list, watch, create, update, delete]
# The same, for scaling.
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [get, list, watch, create, update, delete]
# The same, for metrics.
- apiGroups: [monitoring.coreos.com]
  resources: [servicemonitors]
  verbs: [get, list, watch, create, update, delete]
# What kubectl describe shows. Reading is held to be granted.
- apiGroups: [""]
  resources: [events]
  verbs: [get, list, watch, create]
# The rest is held only to be granted to each API server: Kubernetes lets nobody grant a right that they lack.
- apiGroups: [security.openshift.io]
  resources: [securitycontextconstraints]
  resourceNames: [nonroot]
  verbs: [use]
# Granted: the server's helper pods.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, create, delete]
# Granted: training and download jobs.
- apiGroups: [batch, batch.volcano.sh]
  resources: [jobs]
  verbs: [get, list, watch, create, update, patch, delete]
# Granted: their progress.
- apiGroups: [batch, batch.volcano.sh]
  resources: [jobs/status]
  verbs: [get, list, watch]
# Granted: NeMo's own kinds of job.
- apiGroups: [nvidia.com]
  resources: [nemotrainingjobs, nemotrainingjobs/status, nemoentityhandlers]
  verbs: [get, list, watch, create, update, patch, delete]
# Granted with the Volcano scheduler.
- apiGroups: [nodeinfo.volcano.sh]
  resources: [numatopologies]
  verbs: [get, list, watch]
# Granted with the Volcano scheduler.
- apiGroups: [scheduling.incubator.k8s.io, scheduling.volcano.sh]
  resources: [queues, queues/status, podgroups]
  verbs: [get, list, watch]
# Granted with the Run:ai scheduler.
- apiGroups: [run.ai]
  resources: [trainingworkloads, runaijobs]
  verbs: [get, list, watch, create, update, patch, delete]
{{- end }}

{{- define "customizer-operator.metricsRules" }}
# Checking the token of whoever reads /metrics. No Role can grant this rule or the next.
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
# Checking that the token's owner may read /metrics.
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- end }}

{{- $rules := include "customizer-operator.rules" . }}
{{- include "gpu-controllers.grant" (dict "root" . "namespaces" .Values.watch.namespaces "rules" $rules) }}
{{- if include "gpu-controllers.servesMetrics" . }}
{{- $rules = include "customizer-operator.metricsRules" . }}
{{ include "gpu-controllers.grant" (dict "root" . "purpose" "metrics" "rules" $rules) }}
{{- end }}
