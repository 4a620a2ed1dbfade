# The least that customizer-operator needs.
apiVersion: v1
kind: ServiceAccount
metadata: {name: customizer-operator, namespace: nim-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: customizer-operator}
rules:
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
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, update, delete]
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
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch, create, update, delete]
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
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [batch, batch.volcano.sh]
    resources: [jobs]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [batch, batch.volcano.sh]
    resources: [jobs/status]
    verbs: [get, list, watch]
  - apiGroups: [nvidia.com]
    resources: [nemotrainingjobs, nemotrainingjobs/status, nemoentityhandlers]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [nodeinfo.volcano.sh]
    resources: [numatopologies]
    verbs: [get, list, watch]
  - apiGroups: [scheduling.incubator.k8s.io, scheduling.volcano.sh]
    resources: [queues, queues/status, podgroups]
    verbs: [get, list, watch]
  - apiGroups: [run.ai]
    resources: [trainingworkloads, runaijobs]
    verbs: [get, list, watch, create, update, patch, delete]
  # Checking the token of whoever reads /metrics. These two cannot be granted by a namespaced Role.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: customizer-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: customizer-operator}
subjects: [{kind: ServiceAccount, name: customizer-operator, namespace: nim-operator}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: customizer-operator, namespace: nim-operator}
rules:
  # Leader election.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: customizer-operator, namespace: nim-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: customizer-operator}
subjects: [{kind: ServiceAccount, name: customizer-operator, namespace: nim-operator}]
