FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /api ./cmd/api

FROM debian:stable-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /api /usr/local/bin/api
COPY deploy/holdfast.toml /etc/holdfast.toml
USER nobody
EXPOSE 8080 8081
ENTRYPOINT ["api", "--config", "/etc/holdfast.toml"]
CMD ["serve"]
