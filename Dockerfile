ARG NODE_IMAGE=node:22-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts
RUN chmod +x dist/apps/gateway/src/main.js

# The image holds the rule packs, so that every replica judges alike and none needs their hosts to start.
# Without a way to those hosts, name a folder in the build context that `railclerk rules download` has filled.
ARG RULES_FROM
RUN dist/apps/gateway/src/main.js rules download /rules && chmod -R a+rX /rules

FROM ${NODE_IMAGE}
WORKDIR /app
COPY --from=build /rules /rules
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/examples examples
COPY --from=build /app/dist dist
RUN ln -s /app/dist/apps/gateway/src/main.js /usr/local/bin/railclerk && install -d -o node -g node /data

ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 DATA_DIR=/data RULES_FROM=/rules
# The user `node`, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/health/ready`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["railclerk"]
CMD ["serve"]
