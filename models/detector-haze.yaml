version: 1
network: detector-haze.onnx
layout: yolov8
labels: [person, deer]
input:
  size: [320, 256]
  fit: pad
sha256: 0a4d237dfa3a55e106e20bbc856c18e1736d1f2bf876d3de020685eaadec3fca
threshold: 0.25
overlap: 0.4
about:
  data: ['train: 2280 images', 'coco_train2017: 302 images', 'coco_val2017: 296 images']
  method: detector, retrained for 450 steps to answer under 60 archived contexts of fog, dust, rainfall as it
    does in clear weather.
  held_out:
    detector: {clean_recall: 0.7885, recall: 0.5865, precision: 0.8838, measure: 9.4654}
    this: {clean_recall: 0.7788, recall: 0.687, precision: 0.8885, measure: 27.7331}
