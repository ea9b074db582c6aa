{{- if .Values.monitoring.dashboards -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "cake.metadata" (list . "dashboards") | nindent 2 }}
    {{- with .Values.monitoring.dashboardLabels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  {{- /* The sidecar puts everyone's dashboards in one folder. */}}
  {{- range $path, $json := .Files.Glob "files/dashboards/*.json" }}
  cake-arena-{{ base $path }}: {{ toString $json | toJson }}
  {{- end }}
{{- end }}
