version: 1
network: detector.onnx
layout: yolov8
labels: [person, deer]
input:
  size: [320, 256]
threshold: 0.25
overlap: 0.4
sha256: 9513b40507c5105c726defea1b6c3141a230d315cdd44e4b6aa8897c2df00603
about:
  data: ['train: 2280 images', 'coco_train2017: 302 images', 'coco_val2017: 296 images']
  method: An anchor-free head on mobilenetv4_conv_small.e2400_r224_in1k from timm, trained for 4000 steps on
    small crops and 500 at its full size.
  held_out:
    'train: 120 images': {precision: 0.9251, recall: 0.9558, ap50_person: 0.9697, ap50_deer: 0.9402}
    'coco_train2017: 35 images': {precision: 0.6842, recall: 0.4, ap50_person: 0.4443}
    'coco_val2017: 32 images': {precision: 0.8, recall: 0.3038, ap50_person: 0.3796}
