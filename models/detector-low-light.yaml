version: 1
network: detector-low-light.onnx
layout: yolov8
labels: [person, deer]
input:
  size: [320, 256]
  fit: pad
sha256: 5fe50c238695bfba81a2dac53b81385ef65136e608b77280afee570f83529df8
threshold: 0.25
overlap: 0.4
about:
  data: ['train: 2280 images', 'coco_train2017: 302 images', 'coco_val2017: 296 images']
  method: detector, retrained for 450 steps to answer under 20 archived contexts of lighting as it does in
    clear weather.
  held_out:
    detector: {clean_recall: 0.7885, recall: 0.413, precision: 0.834, measure: 1.0057}
    this: {clean_recall: 0.7788, recall: 0.6933, precision: 0.8374, measure: 13.4407}
