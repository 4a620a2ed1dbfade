# The rights that KAI Scheduler gives its binder. The tests run with exactly these.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: binder
  namespace: kai-scheduler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kai-binder
rules:
  # Pods to bind, reservation pods, and the ConfigMaps that tell a sharer its GPUs.
  - apiGroups: [""]
    resources: [pods, configmaps]
    verbs: [get, list, watch, patch, update, create, delete]
  # The PodBound condition.
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [get, list, watch, patch, update, create]
  - apiGroups: [""]
    resources: [pods/binding, pods/finalizers, events]
    verbs: [create, patch, update]
  # Telling a provisioner the selected node.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, patch, update]
  - apiGroups: [""]
    resources: [nodes, persistentvolumes]
    verbs: [get, list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities]
    verbs: [get, list, watch]
  - apiGroups: [scheduling.run.ai]
    resources: [bindrequests]
    verbs: [get, list, watch, patch, update, delete]
  - apiGroups: [scheduling.run.ai]
    resources: [bindrequests/status]
    verbs: [get, list, watch, patch, update]
  - apiGroups: [scheduling.run.ai]
    resources: [bindrequests/finalizers]
    verbs: [patch, update]
  # Writing the scheduler's allocations to device claims.
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims]
    verbs: [get, list, watch, patch, update, create, delete]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims/status]
    verbs: [get, list, watch, patch, update]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims/binding]
    verbs: [patch, update]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceslices]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, patch, update, create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kai-binder
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kai-binder
subjects:
  - kind: ServiceAccount
    name: binder
    namespace: kai-scheduler
