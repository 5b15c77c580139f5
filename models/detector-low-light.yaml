version: 1
network: detector-low-light.onnx
layout: yolov8
labels: [person, deer]
input:
  size: [320, 256]
  fit: pad
sha256: 9d5900b2fc8259d5af39a556c3187473aacd76a078aec7f42756b8dbeae45815
threshold: 0.25
overlap: 0.4
about:
  data: ['train: 2280 images', 'coco_train2017: 302 images', 'coco_val2017: 296 images']
  method: detector, retrained for 2500 steps of 16 images to answer under 20 archived contexts of lighting as
    it does in clear weather.
  held_out:
    detector: {clean_recall: 0.7885, recall: 0.3639, precision: 0.778, measure: 1.004}
    this: {clean_recall: 0.7596, recall: 0.7091, precision: 0.8501, measure: 56.0593}
