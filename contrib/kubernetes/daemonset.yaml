# Runs one `gputop-qos serve` on each node labelled gputop-qos=on.
# Set the image, the roles and the SLO before you apply it.
apiVersion: v1
kind: Namespace
metadata:
  name: gputop-qos
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: critical-pods
  namespace: gputop-qos
spec:
  # Some clusters admit a critical priority class only in a namespace that has a quota for it.
  hard:
    pods: "5000"
  scopeSelector:
    matchExpressions:
      - scopeName: PriorityClass
        operator: In
        values: [system-node-critical]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gputop-qos
  namespace: gputop-qos
data:
  gputop-qos.conf: |
    # Nothing is held until a process is offline. `gputop-qos snapshot --json` shows each
    # process's cgroup. Clients of the gate become online by themselves.
    #offline = cgroup:*besteffort*
    #slo = ttft:p99<300ms
    #gate-group = 1000
    listen = :9840
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: gputop-qos
  namespace: gputop-qos
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: gputop-qos
  updateStrategy:
    rollingUpdate:
      maxSurge: 0 # a second serve on a node is refused
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gputop-qos
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9840"
    spec:
      nodeSelector:
        gputop-qos: "on"
      tolerations:
        - key: amd.com/gpu
          operator: Exists
      hostPID: true # the driver names processes by the host's pids
      hostNetwork: true # for the host's RDMA devices, and its services on localhost
      dnsPolicy: ClusterFirstWithHostNet
      automountServiceAccountToken: false
      priorityClassName: system-node-critical
      containers:
        - name: serve
          image: registry.example.com/gputop-qos:0.1.0
          args: [serve, --config, /etc/gputop-qos/gputop-qos.conf]
          securityContext:
            # It must trace other pods' processes, and open GPUs that it was not allotted.
            privileged: true
            runAsUser: 0
            readOnlyRootFilesystem: true
          ports:
            - name: metrics
              containerPort: 9840
          readinessProbe:
            httpGet:
              path: /metrics
              port: metrics
            timeoutSeconds: 5
          livenessProbe:
            exec:
              command: [gputop-qos, governor, status]
            initialDelaySeconds: 30
            periodSeconds: 30
            timeoutSeconds: 10
          resources:
            # No CPU limit: throttling would delay suspends and starve the holders.
            requests:
              cpu: 200m
              memory: 128Mi
          volumeMounts:
            # The whole folder is mounted, because the kubelet never updates a subPath.
            - name: config
              mountPath: /etc/gputop-qos
              readOnly: true
            - name: debugfs
              mountPath: /sys/kernel/debug
              readOnly: true
            - name: run
              mountPath: /run
              # Without this, the pod would keep other pods' mounts in /run alive after their end.
              mountPropagation: HostToContainer
            - name: state
              mountPath: /var/lib/gputop-qos
      volumes:
        - name: config
          configMap:
            name: gputop-qos
        - name: debugfs
          hostPath:
            path: /sys/kernel/debug
            type: Directory
        # All of /run is mounted, because the kubelet would create the control folder with mode
        # 0755, which serve refuses. The audit lines also reach the host's journal through it.
        - name: run
          hostPath:
            path: /run
            type: Directory
        - name: state
          hostPath:
            path: /var/lib/gputop-qos
            type: DirectoryOrCreate
