version: 1
network: detector-low-light.onnx
layout: yolov8
labels: [person, deer]
input:
  size: [320, 256]
  fit: pad
sha256: 948e18c5626e99484bae094027eb0ed592b72abf8df995b6f27dfa3319932a87
threshold: 0.3
overlap: 0.4
about:
  data: ['gazebo: 3540 images', 'twin: 4320 images', 'coco_train2017: 302 images', 'coco_val2017: 296 images']
  method: detector, retrained for 3000 steps of 64 images to answer under 40 archived contexts of lighting as
    it does in clear weather.
  held_out:
    detector: {clean_recall: 0.95, recall: 0.6117, precision: 0.8661, measure: 0.3799}
    this: {clean_recall: 0.95, recall: 0.9346, precision: 0.9786, measure: 123.3848}
