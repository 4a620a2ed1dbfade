{{- /* Templates, because Helm never upgrades what stands in a chart's crds/ folder. */}}
{{- if .Values.crds.enabled }}
{{- $files := .Files.Glob "definitions/*.yaml" }}
{{- if not $files }}
{{- fail "the chart's definitions/ link leads to no CRDs: use a checkout with symbolic links, or a packaged chart" }}
{{- end }}
{{- range $path, $_ := $files }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $metadata := dict "labels" (include "gpu-controllers.labels" $ | fromYaml) }}
{{- if $.Values.crds.keep }}
{{- $_ := set $metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{- end }}
---
{{ merge $crd (dict "metadata" $metadata) | toYaml }}
{{- end }}
{{- end }}
