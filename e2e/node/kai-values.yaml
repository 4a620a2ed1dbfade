# The values of KAI's chart on the test node. Its pods run on the one real node, which a taint keeps free of jobs.
global:
  registry: localhost/kai
  gpuSharing: true
  nodeSelector: {kubernetes.io/hostname: node-1}
  tolerations: [{key: example.com/real, operator: Exists}]
# The runtime that brings the stand-in for NVML. The binder keeps the limits that KAI's operator gives it.
binder:
  runtimeClassName: nvidia
# Builds without optimisation start too slowly under the usual limits.
admission:
  resources: &roomy
    requests: {cpu: 50m, memory: 100Mi}
    limits: {cpu: "1", memory: 512Mi}
podgrouper: {resources: *roomy}
podgroupcontroller: {resources: *roomy}
queuecontroller: {resources: *roomy}
