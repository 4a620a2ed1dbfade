# KAI Scheduler's own installation has these. They are here so that the examples also run without it.
apiVersion: v1
kind: Namespace
metadata:
  name: kai-resource-reservation
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kai-resource-reservation
  namespace: kai-resource-reservation
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kai-resource-reservation
  namespace: kai-resource-reservation
rules:
  # The agent reports its GPU in an annotation on its own pod.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, patch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kai-resource-reservation
  namespace: kai-resource-reservation
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kai-resource-reservation
subjects:
  - kind: ServiceAccount
    name: kai-resource-reservation
    namespace: kai-resource-reservation
