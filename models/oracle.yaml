version: 1
network: oracle.onnx
sha256: f6adb0bf53373d85795cd041db6ef7379ca0f54ca4b92e6ae2f443bdddef737b
categories: [trusted, degraded, compromised]
effects: [fog, dust, rainfall, raindrop, flare, lighting]
models:
  detector:
    sha256: bcb04537dfba4bb809f8f9ec1a830d9cc513a25549bc84e2ec9322e9acc1e718
    trust_from: 0.5
    worst_from: 0.3696
    apart: {trust_from: 0.5689, worst_from: 0.196}
  detector-haze:
    sha256: 88610817fe9db673574a1892e3cd08e6c50f8cd73a3e7ec6d7f8d3fb3388f62a
    trust_from: 0.5
    worst_from: 0.3277
    apart: {trust_from: 0.5, worst_from: 0.5}
  detector-low-light:
    sha256: 948e18c5626e99484bae094027eb0ed592b72abf8df995b6f27dfa3319932a87
    trust_from: 0.5588
    worst_from: 0.2896
    apart: {trust_from: 0.5, worst_from: 0.2918}
  detector-lens:
    sha256: 457fce3f81fcc96c7d990a181d01bcce2c627d41c24b675076e183ebc83ca93c
    trust_from: 0.5
    worst_from: 0.3137
    apart: {trust_from: 0.5, worst_from: 0.3068}
limits: {covered: 171.663, blurred: 2.5678, noisy: 5.4826, unfamiliar: 2.0579}
about:
  data: ['search: 960 images', 'train: 6300 images', 'built-up: 900 images', 'coco_train2017: 250 images', 'coco_val2017:
      247 images']
  method: Heads on mobilenetv4_conv_small.e2400_r224_in1k from timm, trained for 4700 steps of 64 frames from
    Enlil's archives. Its thresholds are set to call at most 2.0% of the worst frames trusted, and 5 times as
    many anything but the worst.
  held_out:
    detector:
      mean_accuracy: 0.9091
      misses: 0.0
      misses_interval: [0.0, 0.00991]
      understated: 0.0469
      clear_trusted: 0.9868
      confusion:
      - [1368, 39, 16]
      - [8, 113, 18]
      - [0, 18, 366]
    detector-haze:
      mean_accuracy: 0.8905
      misses: 0.0
      misses_interval: [0.0, 0.0183]
      understated: 0.0874
      clear_trusted: 0.9886
      confusion:
      - [1604, 28, 15]
      - [7, 73, 13]
      - [0, 18, 188]
    detector-low-light:
      mean_accuracy: 0.9083
      misses: 0.0
      misses_interval: [0.0, 0.015]
      understated: 0.0356
      clear_trusted: 0.9886
      confusion:
      - [1525, 47, 16]
      - [3, 84, 18]
      - [0, 9, 244]
    detector-lens:
      mean_accuracy: 0.8708
      misses: 0.0
      misses_interval: [0.0, 0.0176]
      understated: 0.0654
      clear_trusted: 0.9886
      confusion:
      - [1574, 40, 17]
      - [2, 72, 27]
      - [0, 14, 200]
  held_out_apart:
    detector:
      mean_accuracy: 0.6825
      misses: 0.013
      misses_interval: [0.00831, 0.0201]
      understated: 0.0491
      clear_trusted: 0.8409
      confusion:
      - [649, 109, 48]
      - [34, 37, 56]
      - [19, 53, 1395]
    detector-haze:
      mean_accuracy: 1.0
      misses: 0.0
      misses_interval: [0.0, 0.0016]
      understated: 0.0
      clear_trusted: 0.0
      confusion:
      - [0, 0, 0]
      - [0, 0, 0]
      - [0, 0, 2400]
    detector-low-light:
      mean_accuracy: 0.8795
      misses: 0.00123
      misses_interval: [0.000337, 0.00447]
      understated: 0.0486
      clear_trusted: 0.0
      confusion:
      - [0, 0, 0]
      - [0, 625, 149]
      - [2, 77, 1547]
    detector-lens:
      mean_accuracy: 0.9038
      misses: 0.0
      misses_interval: [0.0, 0.00232]
      understated: 0.0552
      clear_trusted: 0.0
      confusion:
      - [0, 0, 0]
      - [0, 647, 103]
      - [0, 91, 1559]
