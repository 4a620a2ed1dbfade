# Generated from the Rust types by `cargo xtask crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: computedomaincliques.resource.nvidia.com
spec:
  group: resource.nvidia.com
  names:
    kind: ComputeDomainClique
    listKind: ComputeDomainCliqueList
    plural: computedomaincliques
    singular: computedomainclique
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: One NVLink partition of one ComputeDomain. The domain's daemons write it.
        properties:
          apiVersion:
            type: string
          daemons:
            description: The daemons that have registered, one for each node.
            items:
              description: One daemon of the clique.
              properties:
                cliqueID:
                  description: The node's NVLink partition.
                  type: string
                index:
                  description: The daemon's place in the clique, which fixes its DNS name.
                  format: int64
                  type: integer
                ipAddress:
                  description: The address of the daemon's pod.
                  type: string
                nodeName:
                  description: The Node that the daemon runs on.
                  type: string
                status:
                  default: NotReady
                  description: Whether the daemon is ready.
                  enum:
                  - Ready
                  - NotReady
                  type: string
              required:
              - nodeName
              - ipAddress
              - cliqueID
              type: object
            type: array
            x-kubernetes-list-map-keys:
            - nodeName
            x-kubernetes-list-type: map
          kind:
            type: string
          metadata:
            type: object
        type: object
    served: true
    storage: true
