# Generated from the Rust types by `cargo xtask crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: computedomains.resource.nvidia.com
spec:
  group: resource.nvidia.com
  names:
    kind: ComputeDomain
    listKind: ComputeDomainList
    plural: computedomains
    singular: computedomain
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: A set of nodes whose GPUs share memory over multi-node NVLink for one job.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Lets the pods of one job share GPU memory over multi-node NVLink. It cannot be changed.
            properties:
              channel:
                description: The IMEX channel that the job's pods claim.
                properties:
                  allocationMode:
                    default: Single
                    description: Whether a pod gets one IMEX channel (Single) or every channel (All).
                    enum:
                    - All
                    - Single
                    type: string
                  resourceClaimTemplate:
                    description: The ResourceClaimTemplate to create for the job, in the domain's namespace.
                    properties:
                      name:
                        description: A DNS subdomain that no other ResourceClaimTemplate in the namespace has.
                        type: string
                    required:
                    - name
                    type: object
                required:
                - resourceClaimTemplate
                type: object
              numNodes:
                default: 0
                description: How many nodes must have joined before the domain is Ready. It limits nothing.
                format: int64
                minimum: 0
                type: integer
            required:
            - channel
            type: object
            x-kubernetes-validations:
            - message: A computeDomain.spec is immutable
              rule: self == oldSelf
          status:
            description: Which nodes have joined, and whether the domain can be used.
            properties:
              conditions:
                description: Ready and DaemonSetCurrent, each with a reason when it is False.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              nodes:
                description: The nodes that have joined.
                items:
                  description: One node of the domain.
                  properties:
                    cliqueID:
                      description: The node's NVLink partition. Empty on a node without fabric.
                      type: string
                    index:
                      description: The daemon's place in its clique, which fixes its DNS name. -1 on a node without fabric.
                      format: int64
                      type: integer
                    ipAddress:
                      description: The address of the node's daemon pod.
                      type: string
                    name:
                      description: The Node's name.
                      type: string
                    status:
                      default: NotReady
                      description: Whether the node's daemon is ready.
                      enum:
                      - Ready
                      - NotReady
                      type: string
                  required:
                  - cliqueID
                  - ipAddress
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              status:
                default: NotReady
                description: Ready when the children exist, enough nodes have joined, and every member's daemon is ready.
                enum:
                - Ready
                - NotReady
                type: string
            required:
            - status
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
