version: 1
network: oracle.onnx
sha256: 889a8d7c81e3d615de4d9630596109d64379f8478e24f3909995c64db9c954eb
categories: [trusted, degraded, compromised]
effects: [fog, dust, rainfall, raindrop, flare, lighting]
models:
  detector: {sha256: 9513b40507c5105c726defea1b6c3141a230d315cdd44e4b6aa8897c2df00603, trust_from: 0.5,
      worst_from: 0.3431}
  detector-haze: {sha256: b528e9c948d2a2cc16ce15503ccf4336e8b5b8a69b97349e5041da46347a198a, trust_from: 0.5,
      worst_from: 0.2305}
  detector-low-light: {sha256: 9d5900b2fc8259d5af39a556c3187473aacd76a078aec7f42756b8dbeae45815, trust_from:
      0.5106, worst_from: 0.2739}
  detector-lens: {sha256: 52330a08862587a8c19c0f06b5681fa1dde364b0499d2df2baa325e2a8062e45, trust_from: 0.5,
      worst_from: 0.2726}
limits: {covered: 163.3871, blurred: 2.5572, noisy: 5.4856, unfamiliar: 2.117}
about:
  data: ['search: 960 images', 'train: 2040 images', 'coco_train2017: 250 images', 'coco_val2017: 247 images']
  method: Heads on mobilenetv4_conv_small.e2400_r224_in1k from timm, trained for 3000 steps of 32 frames from
    Enlil's archives. Its thresholds are set to call at most 2.0% of the worst frames trusted, and 5 times as
    many anything but the worst.
  held_out:
    detector:
      mean_accuracy: 0.8921
      misses: 0.00593
      misses_interval: [0.00202, 0.0173]
      understated: 0.0672
      clear_trusted: 0.9757
      confusion:
      - [2112, 72, 29]
      - [3, 101, 24]
      - [3, 31, 472]
    detector-haze:
      mean_accuracy: 0.8398
      misses: 0.00304
      misses_interval: [0.000537, 0.017]
      understated: 0.0456
      clear_trusted: 0.9807
      confusion:
      - [2347, 36, 34]
      - [9, 60, 32]
      - [1, 14, 314]
    detector-low-light:
      mean_accuracy: 0.8647
      misses: 0.00266
      misses_interval: [0.00047, 0.0149]
      understated: 0.0505
      clear_trusted: 0.9812
      confusion:
      - [2190, 101, 24]
      - [10, 109, 37]
      - [1, 18, 357]
    detector-lens:
      mean_accuracy: 0.8623
      misses: 0.00501
      misses_interval: [0.00138, 0.0181]
      understated: 0.0551
      clear_trusted: 0.9807
      confusion:
      - [2187, 56, 30]
      - [21, 119, 35]
      - [2, 20, 377]
