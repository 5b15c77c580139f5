version: 1
network: detector-lens.onnx
layout: yolov8
labels: [person, deer]
input:
  size: [320, 256]
  fit: pad
sha256: 457fce3f81fcc96c7d990a181d01bcce2c627d41c24b675076e183ebc83ca93c
threshold: 0.3
overlap: 0.4
about:
  data: ['gazebo: 3540 images', 'twin: 4320 images', 'coco_train2017: 302 images', 'coco_val2017: 296 images']
  method: detector, retrained for 3000 steps of 64 images to answer under 80 archived contexts of raindrop,
    flare as it does in clear weather.
  held_out:
    detector: {clean_recall: 0.95, recall: 0.3994, precision: 0.7951, measure: 0.3754}
    this: {clean_recall: 0.95, recall: 0.7327, precision: 0.9164, measure: 3.817}
