# From the repository's root:
#   docker build --file deploy/Dockerfile --tag facetry:cpu .
#   docker build --file deploy/Dockerfile --tag facetry:cuda --build-arg TORCH=cu130 .

FROM node:22-bookworm-slim AS node

FROM python:3.11-slim-bookworm AS build
# Node bundles the pages, and the compiler builds DenseCRF.
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm \
    && apt-get update \
    && apt-get install --yes --no-install-recommends g++ \
    && pip install --no-cache-dir uv
# Which build of torch. Those for CUDA bring its libraries, so the host needs only the driver.
ARG TORCH=cpu
COPY . /source
RUN --mount=type=cache,target=/root/.cache \
    python -m venv /opt/facetry \
    && uv pip install --python /opt/facetry --torch-backend "$TORCH" \
       --link-mode copy --compile-bytecode '/source[deploy]'

FROM python:3.11-slim-bookworm
# Numba runs its threads on OpenMP.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --home-dir /var/lib/facetry facetry \
    && install --directory --owner facetry --mode 700 /var/lib/facetry
COPY --from=build /opt/facetry /opt/facetry
# Downloaded weights and compiled kernels go below the home folder, and so outlast the container.
ENV PATH=/opt/facetry/bin:$PATH FACETRY_DATA=/var/lib/facetry/data
USER facetry
WORKDIR /var/lib/facetry
VOLUME /var/lib/facetry
EXPOSE 8000
ENTRYPOINT ["facetry"]
CMD ["serve", "--host", "0.0.0.0"]
