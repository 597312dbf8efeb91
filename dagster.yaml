# Read by a plain `dagster dev` in this checkout. `rag-regression ui` keeps its own instance in the project.
telemetry:
  enabled: false
nux:
  enabled: false
