FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /usr/local

FROM debian:bookworm-slim
# The certificates are for webhooks, model providers and mail.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 pagehand \
    && install --directory --owner pagehand --mode 0700 /data
COPY --from=build /usr/local/bin/pagehand /usr/local/bin/
USER 10001
WORKDIR /data
VOLUME /data
ENV PAGEHAND_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["pagehand"]
CMD ["serve"]
