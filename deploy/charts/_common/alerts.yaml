{{- if .Values.prometheusRule.enabled }}
{{- $name := include "gpu-controllers.fullname" . }}
{{- $ours := include "gpu-controllers.matchers" . }}
{{- $title := printf "%s/%s" .Release.Namespace $name }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "gpu-controllers.metadata" (dict "root" . "labels" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  groups:
    - name: {{ $name }}
      rules:
        - alert: GpuControllerNotWorking
          expr: absent(leader_election_master_status{ {{- $ours }}} == 1)
          for: 5m
          labels: {severity: critical, namespace: {{ quote .Release.Namespace }}, job: {{ $name }}-metrics}
          annotations:
            summary: No replica of {{ $title }} is working.
            description: Its pods are down, cannot be scraped, or cannot take the Lease. Running workloads are not affected.
        - alert: GpuControllerPassesFailing
          expr: |-
            sum by (namespace, job, controller) (rate(controller_runtime_reconcile_errors_total{ {{- $ours }}}[5m]))
              / sum by (namespace, job, controller) (rate(controller_runtime_reconcile_total{ {{- $ours }}}[5m])) > 0.5
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Most passes of {{ $title }} fail.
            description: Its log, and the conditions and Events of its objects, say why.
        - alert: GpuControllerBacklog
          # A standby queues work without doing it.
          expr: |-
            max by (namespace, job, controller) (
              workqueue_depth{ {{- $ours }}} and on (instance) leader_election_master_status{ {{- $ours }}} == 1
            ) > 100
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Work is piling up in {{ $title }}.
            description: Raise its request rate limit or its CPU, or split its objects into shards.
        - alert: GpuControllerRequestsFailing
          expr: |-
            sum by (namespace, job) (rate(rest_client_requests_total{ {{- $ours }}, code!~"2..|404|409|410"}[5m]))
              / sum by (namespace, job) (rate(rest_client_requests_total{ {{- $ours }}}[5m])) > 0.2
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: The API server refuses or misses many requests of {{ $title }}.
            description: Look for a missing right, an admission webhook that is down, or an overloaded API server.
        {{- with (include "gpu-controllers.facts" . | fromYaml).alerts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
