"""The only place that imports torch: training, and export to ONNX."""
