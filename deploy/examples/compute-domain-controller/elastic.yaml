# A domain that nodes join and leave freely, whose pods get every IMEX channel.
# It is Ready while empty, and whenever all of its members are.
apiVersion: resource.nvidia.com/v1beta1
kind: ComputeDomain
metadata:
  name: elastic
spec:
  channel:
    allocationMode: All
    resourceClaimTemplate:
      name: elastic-channels
