# A second server that uses most fields. It shares the ConfigMaps and Secrets of ../customizer.yaml, and needs the
# Prometheus Operator's ServiceMonitor CRD.
apiVersion: apps.nvidia.com/v1alpha1
kind: NemoCustomizer
metadata:
  name: research
  namespace: nemo
  annotations:
    example.com/cost-centre: "4711"
spec:
  image:
    repository: nvcr.io/nvidia/nemo-microservices/customizer-api
    tag: "25.08"
    pullPolicy: Always
    pullSecrets: [ngc-login, mirror-login]
  command: [/opt/start]
  args: [--verbose]
  env:
    - {name: LOG_LEVEL, value: WARNING}
  resources:
    requests: {cpu: "0.25", memory: 1.5Gi}
  nodeSelector: {example.com/services: "true"}
  tolerations:
    - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 60}
  affinity:
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 10
          podAffinityTerm:
            topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels: {app: research}
  labels: {example.com/group: research}
  annotations: {example.com/contact: research@example.com}
  userID: 1500
  groupID: 1500
  expose:
    service:
      type: NodePort
      port: 8080
      labels: {example.com/audience: internal}
      annotations: {example.com/idle-timeout: "300"}
    router:
      hostDomainName: example.com
      annotations: {example.com/body-limit: 1g}
      ingress: {ingressClass: public, tlsSecretName: research-tls}
  scale:
    enabled: true
    annotations: {example.com/reviewed: "yes"}
    hpa:
      maxReplicas: 4
      metrics:
        - type: Resource
          resource: {name: memory, target: {type: AverageValue, averageValue: 1024Mi}}
        - type: External
          external: {metric: {name: requests}, target: {type: Value, value: "0.5"}}
      behavior:
        scaleDown: {stabilizationWindowSeconds: 600}
  metrics:
    enabled: true
    serviceMonitor:
      interval: 1m
      scrapeTimeout: 20s
      additionalLabels: {prometheus: main}
      annotations: {example.com/dashboard: customizer}
  otel:
    enabled: true
    exporterOtlpEndpoint: http://collector.monitoring:4317
    exporterConfig: {logsExporter: none}
  datastore:
    endpoint: http://datastore.nemo:8000
  entitystore:
    endpoint: http://entitystore.nemo:8000
  mlflow:
    endpoint: http://mlflow.nemo
  databaseConfig:
    host: postgres.nemo
    port: 6432
    databaseName: research
    credentials: {user: research, secretName: customizer-database, passwordKey: password}
  wandb: {secretName: wandb, apiKeyKey: apiKey, entity: research, projectName: adapters}
  nemoDatastoreTools:
    image: nvcr.io/nvidia/nemo-microservices/nds-v2-huggingface-cli:25.08
  modelDownloadJobs:
    image: nvcr.io/nvidia/nemo-microservices/customizer-api:25.08
    ttlSecondsAfterFinished: 900
    pollIntervalSeconds: 30
    securityContext: {fsGroup: 1500}
    ngcAPISecret: {name: ngc-key, key: NGC_API_KEY}
    hfSecret: {name: hugging-face, key: token}
  modelConfig:
    name: customizer-models
  scheduler:
    type: runai
  trainingConfig:
    image:
      repository: nvcr.io/nvidia/nemo-microservices/customizer
      tag: "25.08"
    configMap:
      name: customizer-training
    env:
      - {name: HF_HUB_OFFLINE, value: "on"}
    networkConfig:
      - {name: NCCL_SOCKET_IFNAME, value: eth0}
    ttlSecondsAfterFinished: 0
    timeout: 86400
    nodeSelector: {example.com/gpus: "8"}
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    resources:
      limits: {cpu: 16, memory: 65536Mi}
    sharedMemorySizeLimit: 1.5Gi
    modelPVC:
      create: true
      name: research-models
      size: 1Ti
      storageClass: shared
      volumeAccessMode: ReadWriteMany
      annotations: {example.com/snapshots: weekly}
    workspacePVC: {size: 50Gi, storageClass: shared, volumeAccessMode: ReadWriteMany, mountPath: /workspace}
