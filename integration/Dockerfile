# Runs the synthetic qualification. Build it from the repository's top folder.
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -o /lake ./cmd/lake

FROM debian:stable-slim
COPY --from=build /lake /usr/local/bin/lake
USER nobody
CMD ["sh", "-c", "lake test integration synthetic all && lake test integration concurrent"]
