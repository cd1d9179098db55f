# Tests every mutant in an Indexed Job, then joins the shards:
#
#     kubectl apply -f kubernetes.yaml
#     kubectl wait --for=condition=complete --timeout=6h job/nsmut-shards
#     kubectl patch job/nsmut-merge --patch '{"spec":{"suspend":false}}'
#     kubectl logs --follow job/nsmut-merge
#
# The image holds Rust, nsmut, and the project with its dependencies fetched, as its working folder.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: nsmut-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 50Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: nsmut-shards
spec:
  completionMode: Indexed
  completions: 4 # also in --shard below: a pod learns its index, but not the count
  parallelism: 4
  backoffLimitPerIndex: 2 # an evicted shard resumes from the volume
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      hostUsers: false # an unmasked /proc requires it
      containers:
        - name: shard
          image: example.com/YOUR-PROJECT
          command: [sh, -c]
          # Status 2 means misses, and whether those fail the run is for the merge to say.
          args:
            - nsmut run --offline --shard "$JOB_COMPLETION_INDEX/4" -o "$RESULTS/shards/$JOB_COMPLETION_INDEX" || [ $? -eq 2 ]
          env:
            - { name: RESULTS, value: /results }
          resources:
            limits: { cpu: "4", memory: 16Gi }
          # nsmut makes its own namespaces, which the default profiles forbid.
          securityContext:
            procMount: Unmasked
            seccompProfile: { type: Unconfined }
            appArmorProfile: { type: Unconfined }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: nsmut-results }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: nsmut-merge
spec:
  suspend: true
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      hostUsers: false
      containers:
        - name: merge
          image: example.com/YOUR-PROJECT
          command: [sh, -c]
          args:
            - nsmut merge -o "$RESULTS/merged" "$RESULTS"/shards/*
          env:
            - { name: RESULTS, value: /results }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: nsmut-results }
