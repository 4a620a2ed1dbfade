# Two pods that share one GPU. KAI's admission webhook adds the references to the ConfigMaps, which the binder then
# creates. The scheduler writes the BindRequests; the group that both name stands for the GPU.
apiVersion: v1
kind: Pod
metadata:
  name: notebook
  namespace: default
  annotations:
    gpu-fraction: "0.25"
    runai/shared-gpu-configmap: notebook-gpu
spec:
  schedulerName: kai-scheduler
  containers:
    - name: notebook
      image: example.com/notebook:1.0
      env:
        - name: NVIDIA_VISIBLE_DEVICES
          valueFrom:
            configMapKeyRef: {name: notebook-gpu-0, key: NVIDIA_VISIBLE_DEVICES}
        - name: GPU_PORTION
          valueFrom:
            configMapKeyRef: {name: notebook-gpu-0, key: GPU_PORTION}
      envFrom:
        - configMapRef: {name: notebook-gpu-0-evar}
---
apiVersion: scheduling.run.ai/v1alpha2
kind: BindRequest
metadata:
  name: notebook
  namespace: default
spec:
  podName: notebook
  selectedNode: node-2
  receivedResourceType: Fraction
  receivedGPU:
    count: 1
    portion: "0.25"
  selectedGPUGroups:
    - 7c9e6679-7425-40de-944b-e07fc1f90ae7
---
apiVersion: v1
kind: Pod
metadata:
  name: inference
  namespace: default
  annotations:
    gpu-fraction: "0.5"
    runai/shared-gpu-configmap: inference-gpu
spec:
  schedulerName: kai-scheduler
  containers:
    - name: inference
      image: example.com/inference:1.0
      env:
        - name: NVIDIA_VISIBLE_DEVICES
          valueFrom:
            configMapKeyRef: {name: inference-gpu-0, key: NVIDIA_VISIBLE_DEVICES}
        - name: GPU_PORTION
          valueFrom:
            configMapKeyRef: {name: inference-gpu-0, key: GPU_PORTION}
      envFrom:
        - configMapRef: {name: inference-gpu-0-evar}
---
apiVersion: scheduling.run.ai/v1alpha2
kind: BindRequest
metadata:
  name: inference
  namespace: default
spec:
  podName: inference
  selectedNode: node-2
  receivedResourceType: Fraction
  receivedGPU:
    count: 1
    portion: "0.5"
  selectedGPUGroups:
    - 7c9e6679-7425-40de-944b-e07fc1f90ae7
