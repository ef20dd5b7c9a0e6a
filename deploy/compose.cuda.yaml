# With NVIDIA's container toolkit: docker compose -f compose.yaml -f compose.cuda.yaml up --detach
services:
  gpu-worker:
    build:
      args:
        TORCH: cu130
    environment:
      # Named, so that a GPU which is missing is an error and not a slow run.
      FACETRY_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
