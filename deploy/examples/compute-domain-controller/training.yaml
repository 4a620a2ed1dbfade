# A domain for a job on two nodes. The job's pods claim the template `training-channel`.
apiVersion: resource.nvidia.com/v1beta1
kind: ComputeDomain
metadata:
  name: training
spec:
  numNodes: 2
  channel:
    resourceClaimTemplate:
      name: training-channel
