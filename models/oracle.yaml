version: 1
network: oracle.onnx
sha256: f5576712b8fd64acae351d0fdb4667ef8d0ef3ded9b6d239d53cc19504f63e4b
categories: [trusted, degraded, compromised]
effects: [fog, dust, rainfall, raindrop, flare, lighting]
models:
  detector: {sha256: bcb04537dfba4bb809f8f9ec1a830d9cc513a25549bc84e2ec9322e9acc1e718, trust_from: 0.5,
      worst_from: 0.3367}
  detector-haze: {sha256: 88610817fe9db673574a1892e3cd08e6c50f8cd73a3e7ec6d7f8d3fb3388f62a, trust_from: 0.5,
      worst_from: 0.3112}
  detector-low-light: {sha256: 948e18c5626e99484bae094027eb0ed592b72abf8df995b6f27dfa3319932a87, trust_from:
      0.8649, worst_from: 0.1918}
  detector-lens: {sha256: 457fce3f81fcc96c7d990a181d01bcce2c627d41c24b675076e183ebc83ca93c, trust_from: 0.5,
      worst_from: 0.2184}
limits: {covered: 171.663, blurred: 2.5736, noisy: 5.4758, unfamiliar: 2.2286}
about:
  data: ['search: 960 images', 'train: 6300 images', 'built-up: 900 images', 'coco_train2017: 250 images', 'coco_val2017:
      247 images']
  method: Heads on mobilenetv4_conv_small.e2400_r224_in1k from timm, trained for 3500 steps of 64 frames from
    Enlil's archives. Its thresholds are set to call at most 2.0% of the worst frames trusted, and 5 times as
    many anything but the worst.
  held_out:
    detector:
      mean_accuracy: 0.9062
      misses: 0.0
      misses_interval: [0.0, 0.00991]
      understated: 0.0599
      clear_trusted: 0.9759
      confusion:
      - [2020, 60, 28]
      - [3, 114, 22]
      - [0, 23, 361]
    detector-haze:
      mean_accuracy: 0.9142
      misses: 0.0
      misses_interval: [0.0, 0.0183]
      understated: 0.0485
      clear_trusted: 0.9742
      confusion:
      - [2246, 49, 37]
      - [5, 77, 11]
      - [0, 10, 196]
    detector-low-light:
      mean_accuracy: 0.8796
      misses: 0.0
      misses_interval: [0.0, 0.015]
      understated: 0.0277
      clear_trusted: 0.983
      confusion:
      - [2143, 103, 27]
      - [0, 76, 29]
      - [0, 7, 246]
    detector-lens:
      mean_accuracy: 0.8565
      misses: 0.0
      misses_interval: [0.0, 0.0176]
      understated: 0.0467
      clear_trusted: 0.978
      confusion:
      - [2230, 57, 29]
      - [3, 66, 32]
      - [0, 10, 204]
