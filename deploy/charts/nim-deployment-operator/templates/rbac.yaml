{{- define "nim-deployment-operator.rules" }}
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
# Its autoscaler.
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
# Routes, and the Ingress that finds a domain suffix.
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [get, list, watch, create, update, delete]
# Routes through Istio.
- apiGroups: [networking.istio.io]
  resources: [virtualservices]
  verbs: [get, list, watch, create, update, delete]
# Routes through the Gateway API.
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
{{- end }}

{{- define "nim-deployment-operator.systemRules" }}
# The network ConfigMap, which also keeps the domain suffix once it is found.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, update]
# The Ingress that finds that suffix.
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [get, list, watch, create, update, delete]
{{- end }}

{{- $rules := include "nim-deployment-operator.rules" . }}
{{- include "gpu-controllers.grant" (dict "root" . "namespaces" .Values.watch.namespaces "rules" $rules) }}
{{- if .Values.watch.namespaces }}
{{- $system := list (include "nim-deployment-operator.systemNamespace" .) }}
{{- $rules = include "nim-deployment-operator.systemRules" . }}
{{ include "gpu-controllers.grant" (dict "root" . "purpose" "network" "namespaces" $system "rules" $rules) }}
{{- end }}
