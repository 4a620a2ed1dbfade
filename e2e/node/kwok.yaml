# What KWOK does to pods, besides its own stages that start and delete them.

# Plays the agent in a reservation pod. Each group gets a GPU of its own. On the node `kwok-by-hand`, the test answers.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: report-a-gpu
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchLabels: {app: kai-resource-reservation}
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: '.metadata.annotations["run.ai/reserve_for_gpu_index"]', operator: DoesNotExist}
      - {key: .status.phase, operator: In, values: [Running]}
      - {key: .spec.nodeName, operator: NotIn, values: [kwok-by-hand]}
  next:
    patches:
      - root: metadata
        type: merge
        template: |
          annotations:
            run.ai/reserve_for_gpu_index: GPU-{{ index .metadata.labels "runai-gpu-group" }}
---
# A pod with this annotation succeeds after that long.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: succeed
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: '.metadata.annotations["example.com/runs-for"]', operator: Exists}
      - {key: .status.phase, operator: In, values: [Running]}
  delay:
    durationFrom: {expressionFrom: '.metadata.annotations["example.com/runs-for"]'}
  next:
    statusTemplate: |
      phase: Succeeded
