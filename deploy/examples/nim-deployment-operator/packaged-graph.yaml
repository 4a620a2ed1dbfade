# One service of a packaged CompoundAI graph, autoscaled and published through an Ingress.
# An image builder normally writes the CompoundAINim.
apiVersion: nvidia.com/v1alpha1
kind: CompoundAINim
metadata:
  name: translator
spec:
  tag: translator:1.2.0
  image: registry.example.com/translator:1.2.0
---
apiVersion: nvidia.com/v1alpha1
kind: CompoundAINimDeployment
metadata:
  name: translator
spec:
  compoundAINim: translator
  serviceName: Gateway
  externalServices:
    Decoder: {deploymentSelectorKey: name, deploymentSelectorValue: translator-decoder}
  resources:
    requests: {cpu: "1", memory: 2Gi}
  autoscaling: {minReplicas: 1, maxReplicas: 4}
  ingress:
    enabled: true
    # Without this, the suffix is domain-suffix of the cluster's network ConfigMap.
    hostSuffix: apps.example.com
