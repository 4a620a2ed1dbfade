{{- define "binder.rules" }}
# The scheduler's decisions.
- apiGroups: [scheduling.run.ai]
  resources: [bindrequests]
  verbs: [get, list, watch]
# The outcome of each attempt.
- apiGroups: [scheduling.run.ai]
  resources: [bindrequests/status]
  verbs: [patch, update]
# Labelling pods that share a GPU, and evicting one whose GPU is no longer reserved.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, patch, delete]
# Binding.
- apiGroups: [""]
  resources: [pods/binding]
  verbs: [create]
# The PodBound condition, and the claim made for extended resources.
- apiGroups: [""]
  resources: [pods/status]
  verbs: [patch]
# Some clusters ask for this before that claim's owner reference may block the pod's deletion.
- apiGroups: [""]
  resources: [pods/finalizers]
  verbs: [update]
# The ConfigMaps that tell a pod its GPUs.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, create, update, delete]
# The selected node's labels, and whether it is cordoned.
- apiGroups: [""]
  resources: [nodes]
  verbs: [get, list, watch]
# Telling a provisioner the selected node.
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [get, list, watch, patch]
# Pointing an existing volume at a claim. KAI's own role lacks `update`.
- apiGroups: [""]
  resources: [persistentvolumes]
  verbs: [get, list, watch, update]
# Whether a volume can be provisioned on the selected node.
- apiGroups: [storage.k8s.io]
  resources: [storageclasses, csidrivers, csistoragecapacities]
  verbs: [get, list, watch]
# Whether that node has migrated an in-tree cloud plugin to CSI.
- apiGroups: [storage.k8s.io]
  resources: [csinodes]
  verbs: [get]
# Protecting device claims, and finding or making the one for extended resources.
- apiGroups: [resource.k8s.io]
  resources: [resourceclaims]
  verbs: [get, list, watch, create, patch, delete]
# Writing the scheduler's allocations. Newer API servers ask for the second right too.
- apiGroups: [resource.k8s.io]
  resources: [resourceclaims/status, resourceclaims/binding]
  verbs: [patch, update]
# What kubectl describe shows.
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end }}

{{- define "binder.reservationRules" }}
# Reservation pods. The binder can start a pod nowhere else.
- apiGroups: [""]
  resources: [pods]
  verbs: [create]
{{- end }}

{{- include "gpu-controllers.grant" (dict "root" . "rules" (include "binder.rules" .)) }}
{{- $rules := include "binder.reservationRules" . }}
{{ include "gpu-controllers.grant" (dict "root" . "purpose" "reservations" "namespaces" (list .Values.reservation.namespace) "rules" $rules) }}
