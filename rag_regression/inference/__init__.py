"""Local encoders and the OpenAI-compatible client."""
