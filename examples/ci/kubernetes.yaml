# Tests every mutant in four pods, whose results you then fetch and join:
#
#     kubectl apply -f kubernetes.yaml
#     kubectl rollout status --timeout=6h statefulset/nsmut
#     for i in 0 1 2 3; do
#         mkdir -p target/shards/$i
#         kubectl exec nsmut-$i -- tar -cC /results/shard --exclude=./build . | tar -xC target/shards/$i
#     done
#     kubectl delete -f kubernetes.yaml
#     nsmut merge -o target/nsmut target/shards/*
#
# The image holds Rust, nsmut, and the project with its dependencies fetched, as its working folder.
#
# Each pod has a volume of its own, since a pod with `hostUsers: false` cannot mount NFS, which most
# shared volumes are. The volumes outlive the pods, so an evicted shard or the next night's run
# starts from what is there.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: nsmut
spec:
  replicas: 4 # also in --shard below: a pod learns its index, but not the count
  podManagementPolicy: Parallel
  serviceName: nsmut
  selector:
    matchLabels: { app: nsmut }
  template:
    metadata:
      labels: { app: nsmut }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      hostUsers: false # an unmasked /proc requires it
      # A pod is ready when its shard has ended. `kubectl logs nsmut-0 -c shard` follows it.
      initContainers:
        - name: shard
          image: example.com/YOUR-PROJECT
          command: [sh, -c]
          # A failure here would restart the shard without end. The merge fails for misses, and for a
          # shard that has no finished report.
          args:
            - |
              rm -f "$RESULTS"/shard/report.*
              nsmut run --offline --shard "$INDEX/4" -o "$RESULTS/shard" || true
          env:
            - { name: RESULTS, value: /results }
            - name: INDEX
              valueFrom:
                fieldRef: { fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']" }
          resources:
            limits: { cpu: "4", memory: 16Gi }
          # nsmut makes its own namespaces, which the default profiles forbid.
          securityContext:
            procMount: Unmasked
            seccompProfile: { type: Unconfined }
            appArmorProfile: { type: Unconfined }
          volumeMounts:
            - { name: results, mountPath: /results }
      containers:
        - name: results
          image: example.com/YOUR-PROJECT
          command: [sleep, infinity]
          volumeMounts:
            - { name: results, mountPath: /results, readOnly: true }
  volumeClaimTemplates:
    - metadata:
        name: results
      spec:
        accessModes: [ReadWriteOnce] # of a class that gives ext4, XFS or Btrfs
        resources:
          requests:
            storage: 20Gi
