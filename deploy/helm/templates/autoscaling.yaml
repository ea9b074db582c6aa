{{- $scaling := .Values.autoscaling -}}
{{- if $scaling.enabled -}}
{{- $selector := $scaling.selector | default (printf "job=%q" (include "cake.job" (list . "service"))) -}}
{{- if not .Values.worker.acceptBots }}{{ $selector = print `entries="false",` $selector }}{{ end -}}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "cake.metadata" (list . "worker") | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "cake.name" . }}-worker
  minReplicaCount: {{ int $scaling.minWorkers }}
  maxReplicaCount: {{ int $scaling.maxWorkers }}
  pollingInterval: {{ int $scaling.pollingSeconds }}
  # KEDA removes the last worker, and its HorizontalPodAutoscaler the others.
  cooldownPeriod: {{ int $scaling.scaleDownSeconds }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown:
          stabilizationWindowSeconds: {{ int $scaling.scaleDownSeconds }}
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: {{ quote $scaling.prometheusUrl }}
        query: {{ printf "sum(cake_playable_backlog_cpu_seconds{%s})" $selector | quote }}
        # CPU-seconds for each worker. Any backlog above 0 starts the first.
        threshold: {{ mul $scaling.drainSeconds .Values.worker.threads | quote }}
      {{- with $scaling.authentication }}
        authModes: {{ quote $scaling.authModes }}
      authenticationRef:
        name: {{ quote . }}
      {{- end }}
{{- end }}
