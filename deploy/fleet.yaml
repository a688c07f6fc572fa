# Needs the ConfigMap ticket-public-key. See docs/hosting.md.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  # The autoscaler sets the size. One given here would shrink the fleet each time that this is applied.
  scheduling: Packed
  allocationOverflow: # after an update, marks the allocated servers of the old build, which the backend then passes over
    labels:
      hindcast-retired: "true"
  template:
    spec:
      ports:
        - name: game # shown as game-udp and game-tcp, with one number
          portPolicy: Dynamic
          protocol: TCPUDP
          containerPort: 7777
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      counters:
        # The backend adds one at each allocation, and nothing takes one away, so a server is never
        # overbooked: it hosts this many matches, at most --max-rooms, and is then replaced.
        matches:
          count: 0
          capacity: 20
        # The server reports these two.
        rooms:
          count: 0
          capacity: 20
        players:
          count: 0
          capacity: 200
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9090"
        spec:
          terminationGracePeriodSeconds: 45 # longer than --drain
          enableServiceLinks: false
          containers:
            - name: arena
              image: registry.example.com/hindcast:latest
              args:
                - serve
                - --agones
                - --listen=:7777
                - --metrics=:9090
                - --max-rooms=20
                - --max-players=10
                - --drain=30s
                - --ticket-key=/keys/ticket.pem.pub
                - --no-webtransport # the page would name the container's port, not the node's
              resources:
                requests:
                  cpu: "1"
                  memory: 512Mi
                limits: # none on CPU, since throttling delays ticks
                  memory: 512Mi
              env:
                - name: GOMEMLIMIT
                  value: 450MiB
                - name: GOMAXPROCS # or Go would spread over every core of the node
                  value: "2"
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                runAsNonRoot: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - name: keys
                  mountPath: /keys
                  readOnly: true
          volumes:
            - name: keys
              configMap:
                name: ticket-public-key
