apiVersion: v2
name: binder
description: Binds the pods that KAI Scheduler has placed, after preparing their GPUs, volumes and device claims
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [gpu, nvidia]
annotations:
  gpu-controllers/name: binder
