{{- $name := include "gpu-controllers.name" . }}
{{- $facts := include "gpu-controllers.facts" . | fromYaml }}
{{- $selector := include "gpu-controllers.selector" . | fromYaml }}
{{- $env := include (print $name ".env") . | fromYamlArray }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "gpu-controllers.metadata" (dict "root" .) | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  strategy:
    {{- if include "gpu-controllers.elects" . }}
    # The old pod leads until the new one has filled its caches.
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    # Without a Lease, two pods must never run at once.
    type: Recreate
    {{- end }}
  template:
    metadata:
      labels:
        {{- merge (dict) $selector .Values.podLabels (include "gpu-controllers.labels" . | fromYaml) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "gpu-controllers.serviceAccount" . | quote }}
      automountServiceAccountToken: true
      # A Service's variables could pass for the controller's own settings.
      enableServiceLinks: false
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        {{- $apart := dict "maxSkew" 1 "topologyKey" "kubernetes.io/hostname" "whenUnsatisfiable" "ScheduleAnyway" }}
        {{- range .Values.topologySpreadConstraints | default (list $apart) }}
        {{- $own := hasKey . "labelSelector" | ternary (dict) (dict "labelSelector" (dict "matchLabels" $selector)) }}
        {{- merge $own . | list | toYaml | nindent 8 }}
        {{- end }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: {{ $name }}
          image: {{ include "gpu-controllers.image" (merge (dict "version" .Chart.AppVersion) .Values.image) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          {{- /* The binaries refuse a repeated flag, and the API server a repeated variable: the user's replaces ours. */}}
          {{- $taken := dict }}
          {{- range .Values.extraArgs }}{{ $_ := set $taken (splitList "=" . | first) true }}{{ end }}
          {{- range .Values.extraEnv }}{{ $_ := set $taken .name true }}{{ end }}
          args:
            {{- range include (print $name ".args") . | fromYamlArray }}
            {{- if not (hasKey $taken (splitList "=" . | first)) }}
            - {{ toJson . }}
            {{- end }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ toJson . }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            {{- range $env }}
            {{- if not (hasKey $taken .name) }}
            {{- list . | toYaml | nindent 12 }}
            {{- end }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            {{- if ne (int $facts.healthPort) 8080 }}
            - {name: health, containerPort: {{ $facts.healthPort }}}
            {{- end }}
          # The endpoints open once the API server has answered, which can take most of a minute.
          startupProbe:
            httpGet: {path: /healthz, port: {{ $facts.healthPort }}}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: {{ $facts.healthPort }}}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: {{ $facts.healthPort }}}
            periodSeconds: 5
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          {{- with concat ($facts.volumeMounts | default list) .Values.extraVolumeMounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with concat ($facts.volumes | default list) .Values.extraVolumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
