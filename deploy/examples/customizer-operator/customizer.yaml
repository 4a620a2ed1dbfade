# A NeMo Customizer API server and the objects that it refers to. The passwords are placeholders, and the database, the
# two stores and MLflow are installed separately.
apiVersion: v1
kind: Namespace
metadata:
  name: nemo
---
apiVersion: v1
kind: Secret
metadata:
  name: customizer-database
  namespace: nemo
stringData:
  password: change-me
---
apiVersion: v1
kind: Secret
metadata:
  name: wandb
  namespace: nemo
stringData:
  apiKey: change-me
  encryptionKey: change-me
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: customizer-training
  namespace: nemo
data:
  training: |
    container_defaults:
      imagePullPolicy: IfNotPresent
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: customizer-models
  namespace: nemo
data:
  customizationTargets: |
    targets:
      meta/llama-3.2-1b@2.0:
        enabled: true
        base_model: meta/llama-3.2-1b
        model_path: llama32_1b_2_0
        precision: bf16-mixed
  customizationConfigTemplates: |
    templates:
      meta/llama-3.2-1b@lora:
        target: meta/llama-3.2-1b@2.0
        max_seq_length: 4096
        training_options:
          - {training_type: sft, finetuning_type: lora, num_gpus: 1, micro_batch_size: 1}
---
apiVersion: apps.nvidia.com/v1alpha1
kind: NemoCustomizer
metadata:
  name: customizer
  namespace: nemo
spec:
  image:
    repository: nvcr.io/nvidia/nemo-microservices/customizer-api
    tag: "25.08"
    pullSecrets: [ngc-login]
  datastore:
    endpoint: http://datastore.nemo:8000
  entitystore:
    endpoint: http://entitystore.nemo:8000
  mlflow:
    endpoint: http://mlflow.nemo
  databaseConfig:
    host: postgres.nemo
    databaseName: customizer
    credentials:
      user: customizer
      secretName: customizer-database
  wandb:
    secretName: wandb
  nemoDatastoreTools:
    image: nvcr.io/nvidia/nemo-microservices/nds-v2-huggingface-cli:25.08
  modelDownloadJobs:
    image: nvcr.io/nvidia/nemo-microservices/customizer-api:25.08
    ttlSecondsAfterFinished: 600
    pollIntervalSeconds: 15
  modelConfig:
    name: customizer-models
  trainingConfig:
    image:
      repository: nvcr.io/nvidia/nemo-microservices/customizer
      tag: "25.08"
    configMap:
      name: customizer-training
    modelPVC:
      create: true
      size: 100Gi
      volumeAccessMode: ReadWriteMany
    workspacePVC:
      size: 20Gi
      volumeAccessMode: ReadWriteMany
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
