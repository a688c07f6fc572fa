FROM docker.io/library/node:22 AS build
COPY --from=docker.io/library/golang:1.26 /usr/local/go /usr/local/go
WORKDIR /src
COPY . .
ENV CGO_ENABLED=0 PATH=/usr/local/go/bin:$PATH
# The module and the page are built now, so that the image needs neither Go nor Node.js.
RUN go build -trimpath -ldflags="-s -w" -o /out/starter . && /out/starter build-web --out /out/web

FROM scratch
COPY --from=build /out/ /
USER 65532:65532
EXPOSE 7777/udp 7777/tcp 7778/udp
ENTRYPOINT ["/starter"]
# docker stop allows 10 s. For a longer drain, also raise --stop-timeout.
CMD ["serve", "--listen", ":7777", "--webtransport-listen", ":7778", "--web", "/web", "--drain", "7s"]
