{{- define "binder.args" -}}
{{- $reservation := .Values.reservation }}
{{- /* `cargo xtask image` puts the agent beside the binder, under the same tag. */}}
{{- $beside := dict
  "repository" (regexReplaceAll "[^/]+$" .Values.image.repository "gpu-reservation-agent")
  "version" (.Values.image.tag | default .Chart.AppVersion)
}}
{{- $flags := dict
  "scheduler-name" .Values.schedulerName
  "scale-adjust-namespace" .Values.scaleAdjustNamespace
  "plugins" .Values.plugins
  "runtime-class-name" $reservation.runtimeClassName
  "resource-reservation-namespace" $reservation.namespace
  "resource-reservation-service-account" $reservation.serviceAccount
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
{{- end }}
