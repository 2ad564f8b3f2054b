FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm run build
# The command is a bundle, so only the root package's own dependencies are needed beside it.
RUN rm -rf node_modules \
  && npm install --no-save --omit=dev --workspaces=false --ignore-scripts \
  && mkdir /app \
  && cp -r --parents package.json LICENSE bin dist dashboards apps/dashboard/out node_modules /app

FROM node:24-slim
COPY --from=build /app /app
RUN ln -s /app/bin/toolglass.cjs /usr/local/bin/toolglass \
  && install -d -o node -g node -m 700 /data
ENV NODE_ENV=production TOOLGLASS_HOST=0.0.0.0 TOOLGLASS_DATA_DIR=/data
USER node
WORKDIR /data
VOLUME /data
EXPOSE 4318 4317
HEALTHCHECK --interval=15s --timeout=5s --start-period=70s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.TOOLGLASS_PORT || 4318}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["toolglass"]
CMD ["serve"]
