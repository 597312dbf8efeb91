- id: rag-regression-audit
  name: Look for personal data in regression cases
  entry: rag-regression audit
  language: python
  files: (^|/)(cases/.+|baseline\.json|labels\.jsonl)$
  require_serial: true
