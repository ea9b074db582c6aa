{{- if include "cake.hasOwnBroker" . -}}
{{- $this := list . "broker" -}}
{{- $broker := .Values.broker -}}
{{- $files := dict "enabled_plugins" (.Files.Get "files/rabbitmq/enabled_plugins") -}}
{{- /* RabbitMQ may not see its container's limit. */ -}}
{{- $watermark := div (mul $broker.memoryMiB 1048576 6) 10 -}}
{{- $_ := set $files "limits.conf" (printf "%svm_memory_high_watermark.absolute = %d\n" (.Files.Get "files/rabbitmq/limits.conf") $watermark) -}}
{{- $checksum := list (include "cake.brokerChecksum" .) $files | toJson | sha256sum -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "cake.metadata" $this | nindent 2 }}
data:
  {{- toYaml $files | nindent 2 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cake.metadata" $this | nindent 2 }}
spec:
  # Two at once would each have some of the workers.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "cake.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "cake.selector" $this | nindent 8 }}
      annotations: {{ merge (dict "checksum/inputs" $checksum) $broker.podAnnotations | toJson }}
    spec:
      {{- include "cake.pod" $this | nindent 6 }}
      containers:
        - name: broker
          image: {{ quote $broker.image }}
          {{- include "cake.securityContext" 999 | nindent 10 }}
          env:
            - {name: RABBITMQ_NODENAME, value: rabbit@localhost}
            - {name: RABBITMQ_DEFAULT_USER, value: cake}
            - name: RABBITMQ_DEFAULT_PASS
              valueFrom:
                secretKeyRef: {name: {{ include "cake.secretName" . | quote }}, key: broker-password}
          ports:
            - {name: amqp, containerPort: 5672}
            - {name: metrics, containerPort: 15692}
          # The port opens last in a boot. A liveness probe would only kill a node that is busy.
          readinessProbe:
            tcpSocket: {port: amqp}
            periodSeconds: 5
          resources:
            requests: {cpu: {{ quote $broker.cpu }}, memory: {{ int $broker.memoryMiB }}Mi}
            limits: {memory: {{ int $broker.memoryMiB }}Mi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rabbitmq}
            - {name: logs, mountPath: /var/log/rabbitmq}
            - {name: tmp, mountPath: /tmp}
            - {name: config, mountPath: /etc/rabbitmq/enabled_plugins, subPath: enabled_plugins}
            - {name: config, mountPath: /etc/rabbitmq/conf.d/20-limits.conf, subPath: limits.conf}
      volumes:
        # Runs go on after a broker that comes back empty, so it needs no claim.
        - {name: data, emptyDir: {}}
        - {name: logs, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - name: config
          configMap: {name: {{ include "cake.name" . }}-broker}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "cake.metadata" $this | nindent 2 }}
spec:
  selector:
    {{- include "cake.selector" $this | nindent 4 }}
  ports:
    - {name: amqp, port: 5672, targetPort: amqp}
{{- end }}
