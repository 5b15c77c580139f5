version: 1
network: oracle.onnx
sha256: 889a8d7c81e3d615de4d9630596109d64379f8478e24f3909995c64db9c954eb
categories: [trusted, degraded, compromised]
effects: [fog, dust, rainfall, raindrop, flare, lighting]
models:
  detector: {sha256: 9513b40507c5105c726defea1b6c3141a230d315cdd44e4b6aa8897c2df00603, trust_from: 0.5}
  detector-haze: {sha256: b528e9c948d2a2cc16ce15503ccf4336e8b5b8a69b97349e5041da46347a198a, trust_from: 0.5}
  detector-low-light: {sha256: 9d5900b2fc8259d5af39a556c3187473aacd76a078aec7f42756b8dbeae45815, trust_from:
      0.5106}
  detector-lens: {sha256: 52330a08862587a8c19c0f06b5681fa1dde364b0499d2df2baa325e2a8062e45, trust_from: 0.5}
limits: {covered: 163.3871, blurred: 2.5572, noisy: 5.4856, unfamiliar: 2.117}
about:
  data: ['search: 960 images', 'train: 2040 images', 'coco_train2017: 250 images', 'coco_val2017: 247 images']
  method: Heads on mobilenetv4_conv_small.e2400_r224_in1k from timm, trained for 3000 steps of 32 frames from
    Enlil's archives. Its thresholds are set to call at most 2.0% of the worst frames trusted.
  held_out:
    detector:
      mean_accuracy: 0.9081
      misses: 0.00593
      misses_interval: [0.00202, 0.0173]
      clear_trusted: 0.9757
      confusion:
      - [2112, 73, 28]
      - [3, 114, 11]
      - [3, 58, 445]
    detector-haze:
      mean_accuracy: 0.8813
      misses: 0.00304
      misses_interval: [0.000537, 0.017]
      clear_trusted: 0.9807
      confusion:
      - [2347, 40, 30]
      - [9, 87, 5]
      - [1, 61, 267]
    detector-low-light:
      mean_accuracy: 0.8916
      misses: 0.00266
      misses_interval: [0.00047, 0.0149]
      clear_trusted: 0.9812
      confusion:
      - [2190, 106, 19]
      - [10, 134, 12]
      - [1, 48, 327]
    detector-lens:
      mean_accuracy: 0.8812
      misses: 0.00501
      misses_interval: [0.00138, 0.0181]
      clear_trusted: 0.9807
      confusion:
      - [2187, 56, 30]
      - [21, 139, 15]
      - [2, 43, 354]
