{{- /* "true" if the GPU operator's ClusterPolicy makes CDI the way to name devices. KAI's operator decides alike. */}}
{{- define "binder.detectsCdi" }}
{{- if .Capabilities.APIVersions.Has "nvidia.com/v1/ClusterPolicy" }}
{{- with (lookup "nvidia.com/v1" "ClusterPolicy" "" "").items }}
{{- $policy := first . }}
{{- $version := dig "metadata" "labels" "app.kubernetes.io/version" "" $policy }}
{{- /* From v25.10.0 on, the GPU operator ignores cdi.default. */}}
{{- $isVersion := regexMatch `^v(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){0,2}(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?$` $version }}
{{- $isRecent := and $isVersion (ge ((semver $version).Compare (semver "25.10.0")) 0) }}
{{- if and (dig "spec" "cdi" "enabled" false $policy) (or $isRecent (dig "spec" "cdi" "default" false $policy)) }}true{{ end }}
{{- end }}
{{- end }}
{{- end }}

{{- define "binder.args" -}}
{{- $plugins := deepCopy (.Values.plugins | default dict) }}
{{- if and (not (dig "gpusharing" "arguments" "cdiEnabled" "" $plugins)) (include "binder.detectsCdi" .) }}
{{- $plugins = merge $plugins (dict "gpusharing" (dict "arguments" (dict "cdiEnabled" "true"))) }}
{{- end }}
{{- $reservation := .Values.reservation }}
{{- /* `cargo xtask image` puts the agent beside the binder, under the same tag. */}}
{{- $beside := dict
  "repository" (regexReplaceAll "[^/]+$" .Values.image.repository "gpu-reservation-agent")
  "version" (.Values.image.tag | default .Chart.AppVersion)
}}
{{- $flags := dict
  "scheduler-name" .Values.schedulerName
  "scale-adjust-namespace" .Values.scaleAdjustNamespace
  "plugins" $plugins
  "runtime-class-name" $reservation.runtimeClassName
  "resource-reservation-namespace" $reservation.namespace
  "resource-reservation-service-account" (include "binder.reservationAccount" .)
  "resource-reservation-app-label" $reservation.appLabel
  "resource-reservation-pod-image" (include "gpu-controllers.image" (merge (deepCopy $reservation.image) $beside))
  "resource-reservation-allocation-timeout" (int $reservation.timeoutSeconds)
  "resource-reservation-pod-resources" $reservation.resources
  "resource-reservation-pod-security-context" $reservation.podSecurityContext
  "resource-reservation-container-security-context" $reservation.securityContext
}}
{{ include "gpu-controllers.runtimeArgs" . }}
{{- range $flag, $value := $flags }}
{{- if $value }}
- {{ printf "--%s=%v" $flag (kindIs "map" $value | ternary (toJson $value) $value) | quote }}
{{- end }}
{{- end }}
{{- end }}

{{- define "binder.env" }}[]{{ end }}

{{- define "binder.facts" -}}
healthPort: 8081
lease: {name: 2ad35f9c.kai.scheduler, namespace: {{ quote .Release.Namespace }}}
# Nobody gets `edit`: whoever writes a BindRequest decides, in the scheduler's place, who gets which GPU.
kinds: {group: scheduling.run.ai, view: [bindrequests]}
alerts:
  - alert: SharedGpuNotHeld
    expr: max by (namespace, job) (binder_gpus_not_held{ {{- include "gpu-controllers.matchers" . }}}) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Pods share a GPU that Kubernetes believes free.
      description: Find them with `kubectl get events --all-namespaces --field-selector reason=GpuNotHeld`, or run `binder plan`.
{{- end }}
