{{/* What the service's and the workers' containers share. */}}

{{- define "cake.image" -}}
image: {{ print .Values.image.repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{ include "cake.securityContext" 10001 }}
{{- end -}}

{{- define "cake.env" -}}
{{- $broker := .Values.broker -}}
- {name: CAKE_LOG_FORMAT, value: json}
{{- if include "cake.hasOwnBroker" . }}
- name: BROKER_PASSWORD
  valueFrom:
    secretKeyRef: {name: {{ include "cake.secretName" . | quote }}, key: broker-password}
- name: CAKE_BROKER
  value: amqp://cake:$(BROKER_PASSWORD)@{{ include "cake.name" . }}-broker:5672/%2f
{{- else }}
- name: CAKE_BROKER
  valueFrom:
    {{- if $broker.url }}
    secretKeyRef: {name: {{ include "cake.name" . }}-secrets, key: broker-url}
    {{- else }}
    secretKeyRef: {name: {{ quote $broker.existingSecret }}, key: {{ quote $broker.existingSecretKey }}}
    {{- end }}
{{- end }}
{{- if $broker.caSecret }}
- {name: CAKE_BROKER_CA, value: /run/broker/ca.crt}
{{- end }}
{{- with .Values.botsFile }}
- {name: CAKE_BOTS, value: {{ include "cake.literal" . }}}
{{- end }}
{{- end -}}

{{- define "cake.volumeMounts" -}}
- {name: tmp, mountPath: /tmp}
{{- if .Values.broker.caSecret }}
- {name: broker-ca, mountPath: /run/broker, readOnly: true}
{{- end }}
{{- range .Values.extraVolumeMounts }}
- {{ toJson . }}
{{- end }}
{{- end -}}

{{- define "cake.volumes" -}}
# Bots are built and run here, which an emptyDir allows.
- {name: tmp, emptyDir: {}}
{{- with .Values.broker.caSecret }}
- name: broker-ca
  secret:
    secretName: {{ quote . }}
    items: [{key: ca.crt, path: ca.crt}]
{{- end }}
{{- range .Values.extraVolumes }}
- {{ toJson . }}
{{- end }}
{{- end -}}

{{/* Takes a port's name. A start may have to migrate the store, or build bots. */}}
{{- define "cake.healthProbes" -}}
startupProbe:
  httpGet: {path: /healthz, port: {{ . }}}
  periodSeconds: 2
  failureThreshold: 300
livenessProbe:
  httpGet: {path: /healthz, port: {{ . }}}
  timeoutSeconds: 5
  failureThreshold: 6
{{- end -}}
