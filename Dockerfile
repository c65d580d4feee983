# Debian, because Temporal's native bridge has no build for Alpine's musl.
FROM node:22-bookworm-slim AS base
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
 && rm -rf /var/lib/apt/lists/*

FROM base AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
# The image gets what the npm package holds, with the lockfile's dependencies.
RUN npm run build \
 && tar -xzf "$(npm pack --ignore-scripts --silent)" \
 && npm prune --omit=dev --no-audit --no-fund \
 && mv node_modules package/

FROM base
RUN install --directory --owner=node --group=node --mode=700 /state
COPY --from=build /app/package /app
ENV REVIEW_GATE_HOME=/state
USER node
ENTRYPOINT ["node", "/app/dist/cli.js"]
CMD ["worker", "--help"]
