# Generated from the Rust types by `cargo xtask crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: compoundainims.nvidia.com
spec:
  group: nvidia.com
  names:
    kind: CompoundAINim
    listKind: CompoundAINimList
    plural: compoundainims
    singular: compoundainim
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A packaged graph whose image is built, for CompoundAINimDeployments to run.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The image and what it was built from.
            properties:
              context:
                description: What packaged the graph.
                properties:
                  bentomlVersion:
                    description: The version of BentoML.
                    type: string
                type: object
              image:
                description: The container image.
                type: string
              imagePullSecrets:
                description: Secrets needed to pull the image.
                items:
                  properties:
                    name:
                      default: ''
                      type: string
                  type: object
                  x-kubernetes-map-type: atomic
                type: array
              models:
                description: The models in the package.
                items:
                  properties:
                    downloadUrl:
                      description: Where its files are fetched from.
                      type: string
                    size:
                      anyOf:
                      - type: integer
                      - type: string
                      description: The size of its files.
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    tag:
                      description: NAME:VERSION of the model.
                      type: string
                  required:
                  - tag
                  type: object
                type: array
              serviceName:
                description: The graph's entry service.
                type: string
              tag:
                description: REPOSITORY:VERSION of the packaged graph.
                type: string
            required:
            - image
            - tag
            type: object
          status:
            description: What the image builder reports.
            properties:
              ready:
                description: Whether the image can be used.
                type: boolean
            required:
            - ready
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
