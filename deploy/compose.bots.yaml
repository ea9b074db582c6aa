# Added to compose.yaml: an image with Python, and the folder CAKE_BOTS_DIR with its bots.toml.

x-bots: &bots
  build:
    args:
      RUNTIME_IMAGE: ${BOTS_IMAGE:-python:3.13.5-slim-bookworm}
  environment:
    CAKE_BOTS: /bots/bots.toml
  volumes: ["${CAKE_BOTS_DIR:-../examples/bots}:/bots:ro,z"]

services:
  worker: *bots
  coordinator: *bots
