apiVersion: v2
name: cake-arena
description: Cake Arena's service and workers, which can scale from zero with the backlog
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0"
