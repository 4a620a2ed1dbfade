# Generated from the Rust types by `cargo xtask crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: bindrequests.scheduling.run.ai
spec:
  group: scheduling.run.ai
  names:
    kind: BindRequest
    listKind: BindRequestList
    plural: bindrequests
    singular: bindrequest
  scope: Namespaced
  versions:
  - name: v1alpha2
    schema:
      openAPIV3Schema:
        description: Asks the binder to prepare a pod's GPUs, volumes and device claims, and to bind it to a node.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Where the scheduler has placed a pod, and what it has given to it.
            properties:
              backoffLimit:
                description: How many attempts may fail before the request has failed for good. One, if absent.
                format: int32
                type: integer
              extendedResourceClaimAllocation:
                description: The devices chosen for extended resources that a DRA driver provides.
                properties:
                  allocation:
                    description: What to write to the status.allocation of the claim that the binder makes.
                    properties:
                      allocationTimestamp:
                        format: date-time
                        type: string
                      devices:
                        properties:
                          config:
                            items:
                              properties:
                                opaque:
                                  properties:
                                    driver:
                                      type: string
                                    parameters:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  required:
                                  - driver
                                  - parameters
                                  type: object
                                requests:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                source:
                                  type: string
                              required:
                              - source
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          results:
                            items:
                              properties:
                                adminAccess:
                                  type: boolean
                                bindingConditions:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                bindingFailureConditions:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                consumedCapacity:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                device:
                                  type: string
                                driver:
                                  type: string
                                pool:
                                  type: string
                                request:
                                  type: string
                                shareID:
                                  type: string
                                tolerations:
                                  items:
                                    properties:
                                      effect:
                                        type: string
                                      key:
                                        type: string
                                      operator:
                                        default: Equal
                                        type: string
                                      tolerationSeconds:
                                        format: int64
                                        type: integer
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - device
                              - driver
                              - pool
                              - request
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      nodeSelector:
                        properties:
                          nodeSelectorTerms:
                            items:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchFields:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-map-type: atomic
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - nodeSelectorTerms
                        type: object
                        x-kubernetes-map-type: atomic
                    type: object
                  containerMappings:
                    description: Which request serves which container's extended resource.
                    items:
                      properties:
                        containerName:
                          type: string
                        requestName:
                          type: string
                        resourceName:
                          type: string
                      required:
                      - containerName
                      - requestName
                      - resourceName
                      type: object
                    type: array
                  deviceRequests:
                    description: The spec.devices.requests of that claim.
                    items:
                      properties:
                        exactly:
                          properties:
                            adminAccess:
                              type: boolean
                            allocationMode:
                              type: string
                            capacity:
                              properties:
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            count:
                              format: int64
                              type: integer
                            deviceClassName:
                              type: string
                            selectors:
                              items:
                                properties:
                                  cel:
                                    properties:
                                      expression:
                                        type: string
                                    required:
                                    - expression
                                    type: object
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            tolerations:
                              items:
                                properties:
                                  effect:
                                    type: string
                                  key:
                                    type: string
                                  operator:
                                    default: Equal
                                    type: string
                                  tolerationSeconds:
                                    format: int64
                                    type: integer
                                  value:
                                    type: string
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - deviceClassName
                          type: object
                        firstAvailable:
                          items:
                            properties:
                              allocationMode:
                                type: string
                              capacity:
                                properties:
                                  requests:
                                    additionalProperties:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    type: object
                                type: object
                              count:
                                format: int64
                                type: integer
                              deviceClassName:
                                type: string
                              name:
                                type: string
                              selectors:
                                items:
                                  properties:
                                    cel:
                                      properties:
                                        expression:
                                          type: string
                                      required:
                                      - expression
                                      type: object
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              tolerations:
                                items:
                                  properties:
                                    effect:
                                      type: string
                                    key:
                                      type: string
                                    operator:
                                      default: Equal
                                      type: string
                                    tolerationSeconds:
                                      format: int64
                                      type: integer
                                    value:
                                      type: string
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - deviceClassName
                            - name
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        name:
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                type: object
              podName:
                description: The pod to bind, in the request's namespace.
                type: string
              predictedNUMAMemoryGroups:
                description: The groups of NUMA nodes that the pod's memory is expected to come from. Only copied to the pod.
                items:
                  properties:
                    amount:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      default: {}
                      description: The memory taken from them.
                      type: object
                    memoryNodes:
                      default: []
                      description: The NUMA nodes of the group.
                      items:
                        type: string
                      type: array
                  type: object
                type: array
              predictedNUMAZones:
                description: The NUMA zones that the pod is expected to use. Only copied to the pod.
                items:
                  properties:
                    amount:
                      additionalProperties:
                        anyOf:
                        - type: integer
                        - type: string
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      description: The resources taken from it.
                      type: object
                    zone:
                      description: The zone's name.
                      type: string
                  required:
                  - amount
                  - zone
                  type: object
                type: array
              receivedGPU:
                description: How much GPU the pod gets.
                properties:
                  count:
                    description: The number of devices. The binder goes by the selected groups instead.
                    format: int64
                    type: integer
                  portion:
                    description: The share of each device, such as "0.25". Passed to the pod as written.
                    type: string
                type: object
              receivedResourceType:
                description: Fraction for a pod that shares GPUs. Regular and MigInstance are only copied to the pod.
                type: string
              resourceClaimAllocations:
                description: The devices chosen for the pod's resource claims.
                items:
                  properties:
                    allocation:
                      description: What to write to the claim's status.allocation, unless it has one.
                      properties:
                        allocationTimestamp:
                          format: date-time
                          type: string
                        devices:
                          properties:
                            config:
                              items:
                                properties:
                                  opaque:
                                    properties:
                                      driver:
                                        type: string
                                      parameters:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - driver
                                    - parameters
                                    type: object
                                  requests:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  source:
                                    type: string
                                required:
                                - source
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            results:
                              items:
                                properties:
                                  adminAccess:
                                    type: boolean
                                  bindingConditions:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  bindingFailureConditions:
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  consumedCapacity:
                                    additionalProperties:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    type: object
                                  device:
                                    type: string
                                  driver:
                                    type: string
                                  pool:
                                    type: string
                                  request:
                                    type: string
                                  shareID:
                                    type: string
                                  tolerations:
                                    items:
                                      properties:
                                        effect:
                                          type: string
                                        key:
                                          type: string
                                        operator:
                                          default: Equal
                                          type: string
                                        tolerationSeconds:
                                          format: int64
                                          type: integer
                                        value:
                                          type: string
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - device
                                - driver
                                - pool
                                - request
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        nodeSelector:
                          properties:
                            nodeSelectorTerms:
                              items:
                                properties:
                                  matchExpressions:
                                    items:
                                      properties:
                                        key:
                                          type: string
                                        operator:
                                          type: string
                                        values:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchFields:
                                    items:
                                      properties:
                                        key:
                                          type: string
                                        operator:
                                          type: string
                                        values:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                type: object
                                x-kubernetes-map-type: atomic
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - nodeSelectorTerms
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    name:
                      description: An entry of the pod's spec.resourceClaims.
                      type: string
                  type: object
                type: array
              selectedFractionalGpuGroups:
                description: The shared GPUs in the same order, each with its compute mode. If there are any, selectedGPUGroups is not read.
                items:
                  properties:
                    computeSharingMode:
                      description: 'How its pods share the GPU''s processors: time-slicing, which is the default, or sm-sharing.'
                      type: string
                    id:
                      description: The group, which stands for one GPU of the node.
                      type: string
                  type: object
                type: array
              selectedGPUGroups:
                description: One id for each shared GPU, in the order in which the pod sees the devices. KAI writes it up to v0.17.
                items:
                  type: string
                type: array
              selectedNode:
                description: The node to bind it to.
                type: string
            type: object
          status:
            description: The outcome of the latest attempt.
            properties:
              failedAttempts:
                description: How many attempts have failed. Counted only if the request has a backoffLimit.
                format: int32
                type: integer
              phase:
                description: Succeeded or Failed. Absent or Pending until an attempt has ended.
                type: string
              reason:
                description: Why the latest attempt failed.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
