# For the operator that the tests of controller-core drive. It has no `patch`, like the strictest of the real roles.
apiVersion: v1
kind: ServiceAccount
metadata: {name: widget-operator, namespace: widgets}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: widget-operator}
rules:
  - apiGroups: ["", apps, gateway.networking.k8s.io]
    resources: [configmaps, secrets, services, deployments, httproutes]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [test.example.com]
    resources: [widgets, widgets/status, widgets/finalizers]
    verbs: [get, list, watch, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: ["", authentication.k8s.io, authorization.k8s.io]
    resources: [events, tokenreviews, subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: widget-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widget-operator}
subjects: [{kind: ServiceAccount, name: widget-operator, namespace: widgets}]
