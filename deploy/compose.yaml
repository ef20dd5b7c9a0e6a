# Facetry for a team, on one host. See docs/deployment.md.
name: facetry

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-facetry: &facetry
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  pull_policy: build
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [settings.env, .env]
  environment:
    DATABASE_URL: postgres://facetry:${POSTGRES_PASSWORD}@postgres/facetry
    REDIS_URL: redis://redis/0
  volumes: ["facetry:/var/lib/facetry"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *facetry
    command: [serve, --host, 0.0.0.0, --processes, "4"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 1m

  # For more: docker compose up --detach --scale cpu-worker=4
  cpu-worker:
    <<: *facetry
    command: [worker, --queues, cpu]

  # Takes what runs a network. It uses the CPU, unless compose.cuda.yaml is added.
  gpu-worker:
    <<: *facetry
    command: [worker, --queues, gpu]

  postgres:
    <<: *service
    image: postgres:15
    # The keepalives release the locks of a worker whose host has vanished.
    command: [postgres, -c, max_connections=200, -c, tcp_keepalives_idle=10, -c, tcp_keepalives_interval=5, -c, tcp_keepalives_count=3]
    environment:
      POSTGRES_USER: facetry
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    shm_size: 256m
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, facetry]
      interval: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7.2
    command: [redis-server, --appendonly, "yes"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  proxy:
    <<: *service
    image: nginx:stable
    environment:
      FACETRY_URL: ${FACETRY_URL:?Set it in deploy/.env}
      FACETRY_UPSTREAM: web:8000
      FACETRY_HTTP: "80"
      FACETRY_HTTPS: "443"
      FACETRY_CERTIFICATES: /etc/facetry/certificates
    ports: ["80:80", "443:443"]
    volumes:
      - ./nginx.conf.template:/etc/nginx/templates/default.conf.template:ro
      - ./certificates:/etc/facetry/certificates:ro
    depends_on:
      # nginx looks the server's address up only when it starts.
      web: {condition: service_started, restart: true}

volumes:
  facetry:
  postgres:
  redis:
