{{- define "nim-deployment-operator.systemNamespace" -}}
{{ .Values.systemNamespace | default .Release.Namespace }}
{{- end }}

{{- define "nim-deployment-operator.args" -}}
{{ include "gpu-controllers.operatorArgs" . }}
{{- with .Values.natsAddress }}
- {{ print "--natsAddr=" . | quote }}
{{- end }}
{{- with .Values.etcdAddress }}
- {{ print "--etcdAddr=" . | quote }}
{{- end }}
{{- end }}

{{- define "nim-deployment-operator.env" -}}
{{- include "gpu-controllers.variables" (dict
  "SYSTEM_NAMESPACE" (include "nim-deployment-operator.systemNamespace" .)
  "ENABLE_RESTRICTED_SECURITY_CONTEXT" .Values.workloads.restricted
  "ALLOW_PRIVILEGED_WORKLOADS" .Values.workloads.allowPrivileged
  "YATAI_ENDPOINT" .Values.yatai.endpoint
  "YATAI_CLUSTER_NAME" .Values.yatai.clusterName
  "SSL_CERT_DIR" (and .Values.yatai.caConfigMap "/etc/ssl/extra")
) }}
{{- with .Values.yatai.tokenSecret }}
- name: YATAI_API_TOKEN
  valueFrom: {secretKeyRef: {name: {{ quote . }}, key: YATAI_API_TOKEN}}
{{- end }}
{{- end }}

{{- define "nim-deployment-operator.facts" -}}
healthPort: 8081
lease: {{ include "gpu-controllers.operatorLease" . }}
kinds:
  group: nvidia.com
  view: [compoundainimdeployments, compoundainims, compoundainimrequests]
  edit: [compoundainimdeployments, compoundainims, compoundainimrequests]
{{- with .Values.yatai.caConfigMap }}
volumes: [{name: authorities, configMap: {name: {{ quote . }}}}]
volumeMounts: [{name: authorities, mountPath: /etc/ssl/extra, readOnly: true}]
{{- end }}
{{- end }}
