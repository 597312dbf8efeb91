"""The JSON Schema of a case file."""

import json

from rag_regression.cases.case import Case


def case_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Case.model_json_schema()}
    return json.dumps(schema, indent=2) + "\n"
