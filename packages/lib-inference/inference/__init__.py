"""Times a model in ONNX Runtime or PyTorch: see docs/studies/frameworks.md."""
