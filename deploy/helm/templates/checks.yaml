{{- /* Values that are wrong only together. The schema checks each alone. */ -}}
{{- $v := .Values -}}
{{- if and $v.broker.url $v.broker.existingSecret -}}
{{- fail "give broker.url or broker.existingSecret, not both" -}}
{{- end -}}
{{- if and $v.broker.caSecret (include "cake.hasOwnBroker" .) -}}
{{- fail "broker.caSecret is for a broker of your own; give broker.url or broker.existingSecret" -}}
{{- end -}}
{{- if and $v.secrets.existingSecret (or $v.secrets.token $v.secrets.brokerPassword) -}}
{{- fail "secrets.existingSecret takes the place of secrets.token and secrets.brokerPassword" -}}
{{- end -}}
{{- if and $v.ingress.enabled (not $v.ingress.host) -}}
{{- fail "the ingress needs ingress.host, as the service must have a host to itself" -}}
{{- end -}}
{{- $url := include "cake.url" . -}}
{{- $isExposed := or $v.ingress.enabled (ne $v.service.type "ClusterIP") -}}
{{- $isForwarded := and (not $isExposed) (regexMatch "^http://(localhost|127[.]0[.]0[.]1)(:[0-9]+)?/?$" $url) -}}
{{- if not (or (hasPrefix "https://" $url) $isForwarded $v.service.allowHttp) -}}
{{- fail "tokens would cross the network unencrypted; give ingress.tlsSecret or an https:// service.url, or if you trust the network, set service.allowHttp=true" -}}
{{- end -}}
{{- if ne (empty $v.league.rules) (empty $v.league.people) -}}
{{- fail "a league needs both league.rules and league.people" -}}
{{- end -}}
{{- if and $v.league.rules (not $v.worker.acceptBots) -}}
{{- fail "a league's uploads need worker.acceptBots=true" -}}
{{- end -}}
{{- if $v.autoscaling.enabled -}}
{{- if not $v.autoscaling.prometheusUrl -}}
{{- fail "autoscaling needs autoscaling.prometheusUrl, the Prometheus that scrapes the service" -}}
{{- end -}}
{{- if not (or $v.monitoring.monitors $v.autoscaling.selector) -}}
{{- fail "autoscaling needs monitoring.monitors=true; if you scrape the service yourself, give autoscaling.selector" -}}
{{- end -}}
{{- if gt (int $v.autoscaling.minWorkers) (int $v.autoscaling.maxWorkers) -}}
{{- fail "autoscaling.minWorkers is more than autoscaling.maxWorkers" -}}
{{- end -}}
{{- end -}}
