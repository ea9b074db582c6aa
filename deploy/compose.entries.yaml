# Added to compose.yaml: an image with Python, workers that play entries in their sandbox, and the
# folder CAKE_HANDINS_DIR. Only the coordinator sees it: workers fetch what they play.

x-python: &python
  args:
    RUNTIME_IMAGE: ${BOTS_IMAGE:-python:3.13.5-slim-bookworm}

services:
  worker:
    build: *python
    environment:
      CAKE_ACCEPT_BOTS: "true"
      CAKE_CACHE_MIB: ${CAKE_CACHE_MIB:-256}
  coordinator:
    build: *python
    volumes: ["${CAKE_HANDINS_DIR:?give the folder of hand-ins, as an absolute path}:/handins:ro,z"]
