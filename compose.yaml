# Needs POSTGRES_PASSWORD and HOLDFAST_SECRET_KEY, in the environment or in .env.
services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: holdfast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one}
    volumes:
      - data:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=holdfast]
      interval: 2s
      retries: 30

  api:
    build: .
    restart: unless-stopped
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      DATABASE_URL: postgres://holdfast@postgres/holdfast
      PGPASSWORD: ${POSTGRES_PASSWORD}
      HOLDFAST_SECRET_KEY: ${HOLDFAST_SECRET_KEY:?make one with openssl rand -base64 32}
    volumes:
      - ./deploy/holdfast.toml:/etc/holdfast.toml:ro
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:8081:8081
    stop_grace_period: 2m # longer than any supplier's timeout

volumes:
  data:
