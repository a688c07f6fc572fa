# The example backend, for the namespace default. It needs the Secret ticket-private-key.
# It has no Service because it trusts its callers: reach it with kubectl port-forward.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: arena-backend
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: arena-backend
rules:
  - apiGroups: [allocation.agones.dev]
    resources: [gameserverallocations]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: arena-backend
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: arena-backend
subjects:
  - kind: ServiceAccount
    name: arena-backend
    namespace: default
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: arena-backend
spec:
  selector:
    matchLabels:
      app: arena-backend
  template:
    metadata:
      labels:
        app: arena-backend
    spec:
      serviceAccountName: arena-backend
      securityContext:
        fsGroup: 65532 # the image's user reads the key through this group
      containers:
        - name: backend
          image: registry.example.com/hindcast:latest
          command: [/backend]
          args:
            - -key=/keys/ticket.pem
            - -api=https://kubernetes.default.svc
            - -account=/var/run/secrets/kubernetes.io/serviceaccount
          volumeMounts:
            - name: keys
              mountPath: /keys
              readOnly: true
      volumes:
        - name: keys
          secret:
            secretName: ticket-private-key
            defaultMode: 0440
