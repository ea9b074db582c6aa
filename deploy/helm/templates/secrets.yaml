{{- $data := dict -}}
{{- if not .Values.secrets.existingSecret -}}
{{- $given := dict "token" .Values.secrets.token -}}
{{- if include "cake.hasOwnBroker" . -}}
{{- $_ := set $given "broker-password" .Values.secrets.brokerPassword -}}
{{- end -}}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "cake.secretName" .)).data | default dict -}}
{{- range $key, $value := $given -}}
{{- $_ := set $data $key (coalesce (b64enc $value) (get $kept $key) (randAlphaNum 40 | b64enc)) -}}
{{- end -}}
{{- end -}}
{{- range $key, $value := dict "broker-url" .Values.broker.url "rules" .Values.league.rules "people" .Values.league.people -}}
{{- if $value }}{{ $_ := set $data $key (b64enc $value) }}{{ end -}}
{{- end -}}
{{- if $data }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "cake.metadata" (list . "secrets") | nindent 2 }}
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}
