# Keeps a tenth of the fleet Ready, and never fewer than two servers.
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: arena
spec:
  fleetName: arena
  policy:
    type: Buffer
    buffer:
      bufferSize: 10%
      minReplicas: 2
      maxReplicas: 1000
  sync:
    type: FixedInterval
    fixedInterval:
      seconds: 10
