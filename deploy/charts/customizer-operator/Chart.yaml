apiVersion: v2
name: customizer-operator
description: Runs NeMo Customizer services from NemoCustomizer resources
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [gpu, nvidia]
annotations:
  gpu-controllers/name: customizer-operator
