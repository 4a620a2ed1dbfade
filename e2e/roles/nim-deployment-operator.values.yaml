# For E2E_ROLE=chart. The chart allows one Lease by name, and the tests pick names of their own.
rbac:
  extraRules:
    - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
