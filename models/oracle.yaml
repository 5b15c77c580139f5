version: 1
network: oracle.onnx
sha256: e735d888c997fe2d3a16586ea5975dcced20c0e9bf4e73f0614566feac1d0e43
categories: [trusted, degraded, compromised]
effects: [fog, dust, rainfall, raindrop, flare, lighting]
models:
  detector: {sha256: 9513b40507c5105c726defea1b6c3141a230d315cdd44e4b6aa8897c2df00603, trust_from: 0.5}
  detector-haze: {sha256: 0a4d237dfa3a55e106e20bbc856c18e1736d1f2bf876d3de020685eaadec3fca, trust_from: 0.5727}
  detector-low-light: {sha256: 5fe50c238695bfba81a2dac53b81385ef65136e608b77280afee570f83529df8, trust_from:
      0.5}
limits: {covered: 101.3975, blurred: 2.5369, noisy: 5.4826, unfamiliar: 1.9784}
about:
  data: ['search: 420 images', 'train: 2040 images', 'coco_train2017: 250 images', 'coco_val2017: 247 images']
  method: Heads on mobilenetv4_conv_small.e2400_r224_in1k from timm, trained for 2000 steps on Enlil's
    archives. Its thresholds are set to call at most 2.0% of the worst frames trusted.
  held_out:
    detector:
      mean_accuracy: 0.812
      misses: 0.0129
      misses_interval: [0.0063, 0.0264]
      clear_trusted: 0.9581
      confusion:
      - [2029, 51, 106]
      - [14, 67, 38]
      - [7, 23, 512]
    detector-haze:
      mean_accuracy: 0.7577
      misses: 0.0049
      misses_interval: [0.0013, 0.0176]
      clear_trusted: 0.9481
      confusion:
      - [2156, 49, 143]
      - [13, 40, 35]
      - [2, 39, 370]
    detector-low-light:
      mean_accuracy: 0.802
      misses: 0.0144
      misses_interval: [0.0066, 0.0311]
      clear_trusted: 0.9674
      confusion:
      - [2085, 60, 82]
      - [38, 112, 54]
      - [6, 27, 383]
