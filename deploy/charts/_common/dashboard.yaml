{{- /* OURS stands for the matchers of this release's pods. */}}
{{- define "gpu-controllers.panels" }}
- title: Working replica
  query: leader_election_master_status{OURS}
  by: pod
- title: Passes
  query: sum by (result) (rate(controller_runtime_reconcile_total{OURS}[$__rate_interval]))
  by: result
  unit: ops
- title: Length of a pass, 99th percentile
  query: histogram_quantile(0.99, sum by (controller, le) (rate(controller_runtime_reconcile_time_seconds_bucket{OURS}[$__rate_interval])))
  by: controller
  unit: s
- title: Objects that wait for a worker
  query: max by (controller) (workqueue_depth{OURS} and on (instance) leader_election_master_status{OURS} == 1)
  by: controller
- title: Requests to the API server
  query: sum by (code) (rate(rest_client_requests_total{OURS}[$__rate_interval]))
  by: code
  unit: reqps
- title: Memory
  query: process_resident_memory_bytes{OURS}
  by: pod
  unit: bytes
- title: CPU cores
  query: rate(process_cpu_seconds_total{OURS}[$__rate_interval])
  by: pod
{{- end }}

{{- if .Values.dashboard.enabled }}
{{- $title := printf "%s/%s" .Release.Namespace (include "gpu-controllers.fullname" .) }}
{{- $own := (include "gpu-controllers.facts" . | fromYaml).panels | default list }}
{{- $panels := list }}
{{- range $i, $panel := include "gpu-controllers.panels" . | fromYamlArray | concat $own }}
{{- $query := replace "OURS" (include "gpu-controllers.matchers" $) .query }}
{{- $panels = append $panels (dict
  "id" (add1 $i)
  "type" "timeseries"
  "title" .title
  "gridPos" (dict "x" (mod $i 2 | mul 12) "y" (div $i 2 | mul 8) "w" 12 "h" 8)
  "datasource" (dict "type" "prometheus" "uid" "${source}")
  "fieldConfig" (dict "defaults" (dict "unit" (.unit | default "short") "min" 0))
  "targets" (list (dict "refId" "A" "expr" $query "legendFormat" (print "{{" .by "}}")))
) }}
{{- end }}
{{- $uid := sha256sum $title | trunc 16 }}
{{- $source := dict "name" "source" "label" "Data source" "type" "datasource" "query" "prometheus" }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "gpu-controllers.metadata" (dict "root" . "suffix" "-dashboard" "labels" .Values.dashboard.labels) | nindent 2 }}
data:
  gpu-controllers-{{ $uid }}.json: |
    {{- dict
      "uid" $uid
      "title" $title
      "tags" (list "gpu-controllers")
      "schemaVersion" 39
      "time" (dict "from" "now-6h" "to" "now")
      "templating" (dict "list" (list $source))
      "panels" $panels
    | toPrettyJson | nindent 4 }}
{{- end }}
