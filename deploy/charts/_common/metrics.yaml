{{- if include "gpu-controllers.servesMetrics" . }}
apiVersion: v1
kind: Service
metadata:
  {{- include "gpu-controllers.metadata" (dict "root" . "suffix" "-metrics") | nindent 2 }}
spec:
  # Each replica is scraped by itself.
  clusterIP: None
  selector:
    {{- include "gpu-controllers.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}
{{- end }}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "gpu-controllers.metadata" (dict "root" . "labels" .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "gpu-controllers.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
      {{- if (include "gpu-controllers.facts" . | fromYaml).secureMetrics }}
      scheme: https
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      # The certificate is made at start-up, so there is no authority to check it against.
      tlsConfig: {insecureSkipVerify: true}
      {{- end }}
{{- end }}
