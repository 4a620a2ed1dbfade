{{- /* Adds the controller's kinds to Kubernetes' view, edit and admin. A release for some namespaces stays inside them. */}}
{{- if and .Values.rbac.create .Values.rbac.aggregate (not (.Values.watch).namespaces) }}
{{- $kinds := (include "gpu-controllers.facts" . | fromYaml).kinds }}
{{- $verbs := dict "view" (list "get" "list" "watch") "edit" (list "create" "update" "patch" "delete" "deletecollection") }}
{{- range $role := list "view" "edit" }}
{{- with get $kinds $role }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "gpu-controllers.roleName" (dict "root" $ "purpose" $role) }}
  labels:
    {{- include "gpu-controllers.labels" $ | nindent 4 }}
    # Kubernetes passes view on to edit, and edit on to admin.
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
  - apiGroups: [{{ $kinds.group }}]
    resources: {{ toJson . }}
    verbs: {{ get $verbs $role | toJson }}
{{- end }}
{{- end }}
{{- end }}
