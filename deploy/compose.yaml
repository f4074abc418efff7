# Pagehand behind Caddy, which gets the certificate: DOMAIN=chat.example.com docker compose up --detach
name: pagehand

services:
  pagehand:
    build: ..
    restart: unless-stopped
    # Any other settings, such as PAGEHAND_MODEL and its key.
    env_file:
      - path: pagehand.env
        required: false
    environment:
      PAGEHAND_PUBLIC_URL: https://${DOMAIN:?Set DOMAIN to the chat's host name}
      PAGEHAND_TRUSTED_PROXY: 172.30.80.0/24
    volumes:
      - data:/data
    stop_grace_period: 30s
    ulimits:
      nofile: 65536

  caddy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${DOMAIN} --to pagehand:8080
    ports:
      - 80:80
      - 443:443
    volumes:
      - certificates:/data

networks:
  default:
    ipam:
      config:
        - subnet: 172.30.80.0/24

volumes:
  data:
  certificates:
