{{- if .Values.monitoring.monitors -}}
{{- range compact (list "service" "worker" (and (include "cake.hasOwnBroker" .) "broker")) }}
{{- $this := list $ . }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "cake.metadata" $this | nindent 2 }}
    {{- with $.Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "cake.selector" $this | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ int $.Values.monitoring.intervalSeconds }}s
      relabelings:
        - {targetLabel: job, replacement: {{ include "cake.job" $this | quote }}}
      {{- if eq . "broker" }}
      path: /metrics/per-object
      # The series of each connection and channel would grow with the number of workers.
      metricRelabelings:
        - sourceLabels: [__name__]
          regex: rabbitmq_(queue_messages.*|queue_consumers|alarms_.*|build_info)
          action: keep
        - {sourceLabels: [channel], regex: .+, action: drop}
      {{- end }}
{{- end }}
{{- end }}
