version: 1
network: detector-haze.onnx
layout: yolov8
labels: [person, deer]
input:
  size: [320, 256]
  fit: pad
sha256: b528e9c948d2a2cc16ce15503ccf4336e8b5b8a69b97349e5041da46347a198a
threshold: 0.25
overlap: 0.4
about:
  data: ['train: 2280 images', 'coco_train2017: 302 images', 'coco_val2017: 296 images']
  method: detector, retrained for 2500 steps of 16 images to answer under 60 archived contexts of fog, dust,
    rainfall as it does in clear weather.
  held_out:
    detector: {clean_recall: 0.7885, recall: 0.5788, precision: 0.8833, measure: 12.9881}
    this: {clean_recall: 0.7692, recall: 0.7053, precision: 0.9009, measure: 40.15}
