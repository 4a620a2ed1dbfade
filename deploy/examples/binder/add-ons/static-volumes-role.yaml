# KAI's role for the binder cannot update PersistentVolumes. Add this one if pods use existing volumes of a
# WaitForFirstConsumer class, such as local disks.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kai-binder-static-volumes
rules:
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kai-binder-static-volumes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kai-binder-static-volumes
subjects:
  - kind: ServiceAccount
    name: binder
    namespace: kai-scheduler
