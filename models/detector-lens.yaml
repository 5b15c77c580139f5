version: 1
network: detector-lens.onnx
layout: yolov8
labels: [person, deer]
input:
  size: [320, 256]
  fit: pad
sha256: 52330a08862587a8c19c0f06b5681fa1dde364b0499d2df2baa325e2a8062e45
threshold: 0.25
overlap: 0.4
about:
  data: ['train: 2280 images', 'coco_train2017: 302 images', 'coco_val2017: 296 images']
  method: detector, retrained for 2500 steps of 16 images to answer under 40 archived contexts of raindrop,
    flare as it does in clear weather.
  held_out:
    detector: {clean_recall: 0.7885, recall: 0.3361, precision: 0.7129, measure: 1.0031}
    this: {clean_recall: 0.7596, recall: 0.5385, precision: 0.8349, measure: 3.1583}
