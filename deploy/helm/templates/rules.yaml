{{- if .Values.monitoring.rules -}}
{{- $alerts := .Files.Get "files/alerts.yml" | fromYaml -}}
{{- if .Values.autoscaling.enabled -}}
{{- /* A run must wait for its first worker, and that perhaps for a node. */ -}}
{{- range $alerts.groups }}{{ range .rules -}}
{{- if eq .alert "CakeJobsWithoutWorker" }}{{ $_ := set . "for" "10m" }}{{ end -}}
{{- end }}{{ end -}}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "cake.metadata" (list . "alerts") | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- toYaml $alerts | nindent 2 }}
{{- end }}
