# The rights that NVIDIA's chart grants its controller, plus Events. There is no `patch` outside
# DaemonSets, and DaemonSets and cliques are granted in each managed namespace only.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: compute-domain-controller
  namespace: nvidia-dra-driver-gpu
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: compute-domain-controller
rules:
  # Our finalizer on domains; the domain's label on Nodes, which teardown removes.
  - apiGroups: [resource.nvidia.com]
    resources: [computedomains]
    verbs: [get, list, watch, update]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, update]
  - apiGroups: [resource.nvidia.com]
    resources: [computedomains/status]
    verbs: [update]
  # A channel template lives in its domain's namespace, which can be any.
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaimtemplates]
    verbs: [get, list, watch, create, update, delete]
  # Daemon pods decide readiness. They are never written.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  # Optional, and the only rule here that NVIDIA's chart lacks.
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: compute-domain-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: compute-domain-controller
subjects:
  - kind: ServiceAccount
    name: compute-domain-controller
    namespace: nvidia-dra-driver-gpu
---
# One Role and binding in the driver namespace, and one in each additional namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: compute-domain-controller
  namespace: nvidia-dra-driver-gpu
rules:
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [get, list, watch, create, update, patch, delete]
  # Daemons write cliques; the controller only removes stale entries.
  - apiGroups: [resource.nvidia.com]
    resources: [computedomaincliques]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: compute-domain-controller
  namespace: nvidia-dra-driver-gpu
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: compute-domain-controller
subjects:
  - kind: ServiceAccount
    name: compute-domain-controller
    namespace: nvidia-dra-driver-gpu
