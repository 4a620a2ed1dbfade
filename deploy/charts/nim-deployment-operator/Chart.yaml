apiVersion: v2
name: nim-deployment-operator
description: Runs inference servers from CompoundAINimDeployment resources
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [gpu, nvidia]
annotations:
  gpu-controllers/name: nim-deployment-operator
