# A server that KAI schedules and that joins a ComputeDomain, for NVLink between nodes.
# The ComputeDomain needs compute-domain-controller, which makes the claim template named below.
apiVersion: resource.nvidia.com/v1beta1
kind: ComputeDomain
metadata:
  name: big-model
spec:
  numNodes: 0
  channel:
    resourceClaimTemplate: {name: big-model-channel}
---
apiVersion: nvidia.com/v1alpha1
kind: CompoundAINimDeployment
metadata:
  name: big-model
spec:
  runtime: Generic
  replicas: 2
  resources:
    limits: {gpu: "4", memory: 256Gi}
    claims: [{name: channel}]
  extraPodMetadata:
    labels: {kai.scheduler/queue: default-queue}
  extraPodSpec:
    schedulerName: kai-scheduler
    resourceClaims: [{name: channel, resourceClaimTemplateName: big-model-channel}]
    mainContainer:
      image: vllm/vllm-openai:v0.10.1
      args: [--model, openai/gpt-oss-120b, --tensor-parallel-size, "4"]
      ports: [{name: http, containerPort: 8000}]
      startupProbe: {httpGet: {path: /health, port: http}, periodSeconds: 15, failureThreshold: 120}
