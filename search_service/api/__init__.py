"""The JSON API. Each operation is a function whose annotations validate it and describe it in OpenAPI."""
