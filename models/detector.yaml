version: 1
network: detector.onnx
layout: yolov8
labels: [person, deer]
input:
  size: [320, 256]
threshold: 0.3
overlap: 0.4
sha256: bcb04537dfba4bb809f8f9ec1a830d9cc513a25549bc84e2ec9322e9acc1e718
about:
  data: ['gazebo: 3540 images', 'twin: 4320 images', 'coco_train2017: 302 images', 'coco_val2017: 296 images']
  method: An anchor-free head on mobilenetv4_conv_small.e2400_r224_in1k from timm, trained for 4000 steps of
    64 small crops, and 800 at its full size.
  held_out:
    'gazebo: 300 images': {precision: 0.9914, recall: 0.9645, ap50_person: 0.9963, ap50_deer: 0.9615}
    'twin: 480 images': {precision: 0.9737, recall: 0.9676, ap50_person: 0.9816, ap50_deer: 0.9752}
    'coco_train2017: 35 images': {precision: 0.75, recall: 0.3692, ap50_person: 0.3908}
    'coco_val2017: 32 images': {precision: 0.7838, recall: 0.3671, ap50_person: 0.4055}
