apiVersion: v2
name: compute-domain-controller
description: Runs the IMEX daemons of each ComputeDomain, beside NVIDIA's DRA driver
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [gpu, nvidia]
annotations:
  gpu-controllers/name: compute-domain-controller
