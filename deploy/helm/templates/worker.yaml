{{- $this := list . "worker" -}}
{{- $worker := .Values.worker -}}
{{- $resources := deepCopy $worker.resources -}}
{{- if not (dig "limits" "cpu" "" $resources) -}}
{{- $resources = merge $resources (dict "requests" (dict "cpu" $worker.threads)) -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cake.metadata" $this | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ int $worker.replicas }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "cake.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "cake.selector" $this | nindent 8 }}
      {{- /* A node autoscaler would otherwise keep a node for the sake of a worker's emptyDir. */}}
      {{- $own := dict "checksum/broker" (include "cake.brokerChecksum" .) "cluster-autoscaler.kubernetes.io/safe-to-evict" "true" }}
      annotations: {{ merge (deepCopy $worker.podAnnotations) $own | toJson }}
    spec:
      {{- include "cake.pod" $this | nindent 6 }}
      terminationGracePeriodSeconds: {{ int $worker.terminationGracePeriodSeconds }}
      containers:
        - name: worker
          {{- include "cake.image" . | nindent 10 }}
          command: [worker]
          args:
            - --metrics-addr=0.0.0.0:9464
            # Without a limit, it would take all of the node's CPUs for its own.
            - --threads={{ int $worker.threads }}
            - --cache-mib={{ int $worker.cacheMiB }}
            {{- if $worker.acceptBots }}
            - --accept-bots
            {{- end }}
          env:
            {{- include "cake.env" . | nindent 12 }}
          ports:
            - {name: metrics, containerPort: 9464}
          {{- include "cake.healthProbes" "metrics" | nindent 10 }}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          resources: {{ toJson $resources }}
          volumeMounts:
            {{- include "cake.volumeMounts" . | nindent 12 }}
      volumes:
        {{- include "cake.volumes" . | nindent 8 }}
