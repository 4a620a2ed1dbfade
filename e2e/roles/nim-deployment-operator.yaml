# The least that nim-deployment-operator needs.
apiVersion: v1
kind: ServiceAccount
metadata: {name: nim-deployment-operator, namespace: yatai-deployment}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: nim-deployment-operator}
rules:
  # The servers to run.
  - apiGroups: [nvidia.com]
    resources: [compoundainimdeployments]
    verbs: [get, list, watch]
  # Their conditions. Some clusters ask for the second right before an owner reference may block deletion.
  - apiGroups: [nvidia.com]
    resources: [compoundainimdeployments/status, compoundainimdeployments/finalizers]
    verbs: [update]
  # The image to run, and why it is not built yet.
  - apiGroups: [nvidia.com]
    resources: [compoundainims, compoundainimrequests]
    verbs: [list, watch]
  # The server and its debug twin.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch, create, update, delete]
  # The server's Services and Envoy files, the network ConfigMap, and abandoned runner Services.
  - apiGroups: [""]
    resources: [services, configmaps]
    verbs: [get, list, watch, create, update, delete]
  # Claims are created and released, never deleted. Some clusters ask for delete before an owner reference may be removed.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, create, update, delete]
  # The three kinds of route, and the Ingress that finds a domain suffix.
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [networking.istio.io]
    resources: [virtualservices]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes]
    verbs: [get, list, watch, create, update, delete]
  # The labelled account that pods run as by default.
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [list, watch]
  # Whether a runner Service still selects a pod.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  # The Yatai store's address and token.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [yatai-common-env, compoundai-deployment-env, compoundai-deployment-shared-env]
    verbs: [get]
  # What kubectl describe shows.
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: nim-deployment-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nim-deployment-operator}
subjects: [{kind: ServiceAccount, name: nim-deployment-operator, namespace: yatai-deployment}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: nim-deployment-operator, namespace: yatai-deployment}
rules:
  # Leader election.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: nim-deployment-operator, namespace: yatai-deployment}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nim-deployment-operator}
subjects: [{kind: ServiceAccount, name: nim-deployment-operator, namespace: yatai-deployment}]
