# A pod with a GPU of its own. On a real cluster the scheduler writes the BindRequest, with the pod as its owner.
apiVersion: v1
kind: Pod
metadata:
  name: train
  namespace: default
spec:
  schedulerName: kai-scheduler
  containers:
    - name: train
      image: example.com/train:1.0
      resources:
        limits:
          nvidia.com/gpu: 1
---
apiVersion: scheduling.run.ai/v1alpha2
kind: BindRequest
metadata:
  name: train
  namespace: default
spec:
  podName: train
  selectedNode: node-1
  receivedResourceType: Regular
  receivedGPU:
    count: 1
    portion: "1.00"
