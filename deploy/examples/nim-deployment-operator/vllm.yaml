# A stock vLLM server on one GPU, reached at http://vllm.NAMESPACE.svc.cluster.local:3000.
apiVersion: nvidia.com/v1alpha1
kind: CompoundAINimDeployment
metadata:
  name: vllm
spec:
  runtime: Generic
  replicas: 1
  resources:
    limits: {gpu: "1"}
  extraPodSpec:
    mainContainer:
      image: vllm/vllm-openai:v0.10.1
      args: [--model, Qwen/Qwen3-0.6B]
      ports: [{name: http, containerPort: 8000}]
