version: 1
network: detector-haze.onnx
layout: yolov8
labels: [person, deer]
input:
  size: [320, 256]
  fit: pad
sha256: 88610817fe9db673574a1892e3cd08e6c50f8cd73a3e7ec6d7f8d3fb3388f62a
threshold: 0.3
overlap: 0.4
about:
  data: ['gazebo: 3540 images', 'twin: 4320 images', 'coco_train2017: 302 images', 'coco_val2017: 296 images']
  method: detector, retrained for 3000 steps of 64 images to answer under 120 archived contexts of fog, dust,
    rainfall as it does in clear weather.
  held_out:
    detector: {clean_recall: 0.95, recall: 0.7901, precision: 0.9785, measure: 13.5325}
    this: {clean_recall: 0.95, recall: 0.9453, precision: 0.9911, measure: 115.4605}
