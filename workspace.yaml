load_from:
  - python_module: rag_regression.definitions
