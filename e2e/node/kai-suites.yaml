# What KAI's end-to-end specs look for in a cluster, besides its nodes.
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec:
  selectors: [{cel: {expression: device.driver == "gpu.nvidia.com"}}]
---
# The kind in which nodes report their NUMA zones, without its schema.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: noderesourcetopologies.topology.node.k8s.io
  annotations: {api-approved.kubernetes.io: "unapproved, for tests"}
spec:
  group: topology.node.k8s.io
  scope: Cluster
  names: {kind: NodeResourceTopology, plural: noderesourcetopologies}
  versions:
    - name: v1alpha2
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
# Two specs check that a pod stays pending if this driver has no room for its volume.
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: local.csi.openebs.io}
spec: {storageCapacity: true}
---
apiVersion: v1
kind: Namespace
metadata: {name: openebs}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: disks, namespace: openebs}
storageClassName: disks
nodeTopology: {}
capacity: 1Gi
