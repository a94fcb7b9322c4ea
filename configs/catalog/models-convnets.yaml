# Convolutional networks for 1,000 classes, layer by layer. The ResNets are v1.5, AlexNet has one
# tower, and Inception has no auxiliary head. docs/models.md explains the keys.
version: 1
models:
  - name: alexnet
    title: AlexNet
    maker: University of Toronto
    kind: convnet
    usual_batch: 1024
    source: https://arxiv.org/abs/1404.5997
    stages:
      - layers:
          - {inputs: 3, outputs: 64, taps: 121, side: 55, stride: 4, merges: true}
          - {inputs: 64, outputs: 192, taps: 25, side: 27, merges: true}
          - {inputs: 192, outputs: 384, taps: 9, side: 13}
          - {inputs: 384, outputs: 256, taps: 9, side: 13}
          - {inputs: 256, outputs: 256, taps: 9, side: 13, merges: true}
          - {inputs: 9216, outputs: 4096}
          - {inputs: 4096, outputs: 4096}
          - {inputs: 4096, outputs: 1000}
  - name: vgg-16
    title: VGG-16
    maker: University of Oxford
    kind: convnet
    usual_batch: 1024
    source: https://arxiv.org/abs/1409.1556
    stages:
      - layers:
          - {inputs: 3, outputs: 64, taps: 9, side: 224}
          - {inputs: 64, outputs: 64, taps: 9, side: 224, merges: true}
          - {inputs: 64, outputs: 128, taps: 9, side: 112}
          - {inputs: 128, outputs: 128, taps: 9, side: 112, merges: true}
          - {inputs: 128, outputs: 256, taps: 9, side: 56}
          - {inputs: 256, outputs: 256, taps: 9, side: 56}
          - {inputs: 256, outputs: 256, taps: 9, side: 56, merges: true}
          - {inputs: 256, outputs: 512, taps: 9, side: 28}
          - {inputs: 512, outputs: 512, taps: 9, side: 28}
          - {inputs: 512, outputs: 512, taps: 9, side: 28, merges: true}
          - {inputs: 512, outputs: 512, taps: 9, side: 14}
          - {inputs: 512, outputs: 512, taps: 9, side: 14}
          - {inputs: 512, outputs: 512, taps: 9, side: 14, merges: true}
          - {inputs: 25088, outputs: 4096}
          - {inputs: 4096, outputs: 4096}
          - {inputs: 4096, outputs: 1000}
  - name: resnet-50
    title: ResNet-50
    maker: Microsoft
    kind: convnet
    usual_batch: 1024
    source: https://arxiv.org/abs/1512.03385
    stages:
      - layers:
          - {inputs: 3, outputs: 64, taps: 49, side: 112, stride: 2, norm: true, merges: true}
      - layers:
          - {inputs: 64, outputs: 64, side: 56, norm: true}
          - {inputs: 64, outputs: 64, taps: 9, side: 56, norm: true}
          - {inputs: 64, outputs: 256, side: 56, norm: true}
          - {inputs: 64, outputs: 256, side: 56, norm: true, merges: true}
      - count: 2
        layers:
          - {inputs: 256, outputs: 64, side: 56, norm: true}
          - {inputs: 64, outputs: 64, taps: 9, side: 56, norm: true}
          - {inputs: 64, outputs: 256, side: 56, norm: true, merges: true}
      - layers:
          - {inputs: 256, outputs: 128, side: 56, norm: true}
          - {inputs: 128, outputs: 128, taps: 9, side: 28, stride: 2, norm: true}
          - {inputs: 256, outputs: 512, side: 28, stride: 2, norm: true}
          - {inputs: 128, outputs: 512, side: 28, norm: true, merges: true}
      - count: 3
        layers:
          - {inputs: 512, outputs: 128, side: 28, norm: true}
          - {inputs: 128, outputs: 128, taps: 9, side: 28, norm: true}
          - {inputs: 128, outputs: 512, side: 28, norm: true, merges: true}
      - layers:
          - {inputs: 512, outputs: 256, side: 28, norm: true}
          - {inputs: 256, outputs: 256, taps: 9, side: 14, stride: 2, norm: true}
          - {inputs: 512, outputs: 1024, side: 14, stride: 2, norm: true}
          - {inputs: 256, outputs: 1024, side: 14, norm: true, merges: true}
      - count: 5
        layers:
          - {inputs: 1024, outputs: 256, side: 14, norm: true}
          - {inputs: 256, outputs: 256, taps: 9, side: 14, norm: true}
          - {inputs: 256, outputs: 1024, side: 14, norm: true, merges: true}
      - layers:
          - {inputs: 1024, outputs: 512, side: 14, norm: true}
          - {inputs: 512, outputs: 512, taps: 9, side: 7, stride: 2, norm: true}
          - {inputs: 1024, outputs: 2048, side: 7, stride: 2, norm: true}
          - {inputs: 512, outputs: 2048, side: 7, norm: true, merges: true}
      - count: 2
        layers:
          - {inputs: 2048, outputs: 512, side: 7, norm: true}
          - {inputs: 512, outputs: 512, taps: 9, side: 7, norm: true}
          - {inputs: 512, outputs: 2048, side: 7, norm: true, merges: true}
      - layers:
          - {inputs: 2048, outputs: 1000}
  - name: resnet-101
    title: ResNet-101
    maker: Microsoft
    kind: convnet
    usual_batch: 1024
    source: https://arxiv.org/abs/1512.03385
    stages:
      - layers:
          - {inputs: 3, outputs: 64, taps: 49, side: 112, stride: 2, norm: true, merges: true}
      - layers:
          - {inputs: 64, outputs: 64, side: 56, norm: true}
          - {inputs: 64, outputs: 64, taps: 9, side: 56, norm: true}
          - {inputs: 64, outputs: 256, side: 56, norm: true}
          - {inputs: 64, outputs: 256, side: 56, norm: true, merges: true}
      - count: 2
        layers:
          - {inputs: 256, outputs: 64, side: 56, norm: true}
          - {inputs: 64, outputs: 64, taps: 9, side: 56, norm: true}
          - {inputs: 64, outputs: 256, side: 56, norm: true, merges: true}
      - layers:
          - {inputs: 256, outputs: 128, side: 56, norm: true}
          - {inputs: 128, outputs: 128, taps: 9, side: 28, stride: 2, norm: true}
          - {inputs: 256, outputs: 512, side: 28, stride: 2, norm: true}
          - {inputs: 128, outputs: 512, side: 28, norm: true, merges: true}
      - count: 3
        layers:
          - {inputs: 512, outputs: 128, side: 28, norm: true}
          - {inputs: 128, outputs: 128, taps: 9, side: 28, norm: true}
          - {inputs: 128, outputs: 512, side: 28, norm: true, merges: true}
      - layers:
          - {inputs: 512, outputs: 256, side: 28, norm: true}
          - {inputs: 256, outputs: 256, taps: 9, side: 14, stride: 2, norm: true}
          - {inputs: 512, outputs: 1024, side: 14, stride: 2, norm: true}
          - {inputs: 256, outputs: 1024, side: 14, norm: true, merges: true}
      - count: 22
        layers:
          - {inputs: 1024, outputs: 256, side: 14, norm: true}
          - {inputs: 256, outputs: 256, taps: 9, side: 14, norm: true}
          - {inputs: 256, outputs: 1024, side: 14, norm: true, merges: true}
      - layers:
          - {inputs: 1024, outputs: 512, side: 14, norm: true}
          - {inputs: 512, outputs: 512, taps: 9, side: 7, stride: 2, norm: true}
          - {inputs: 1024, outputs: 2048, side: 7, stride: 2, norm: true}
          - {inputs: 512, outputs: 2048, side: 7, norm: true, merges: true}
      - count: 2
        layers:
          - {inputs: 2048, outputs: 512, side: 7, norm: true}
          - {inputs: 512, outputs: 512, taps: 9, side: 7, norm: true}
          - {inputs: 512, outputs: 2048, side: 7, norm: true, merges: true}
      - layers:
          - {inputs: 2048, outputs: 1000}
  - name: resnet-152
    title: ResNet-152
    maker: Microsoft
    kind: convnet
    usual_batch: 1024
    source: https://arxiv.org/abs/1512.03385
    stages:
      - layers:
          - {inputs: 3, outputs: 64, taps: 49, side: 112, stride: 2, norm: true, merges: true}
      - layers:
          - {inputs: 64, outputs: 64, side: 56, norm: true}
          - {inputs: 64, outputs: 64, taps: 9, side: 56, norm: true}
          - {inputs: 64, outputs: 256, side: 56, norm: true}
          - {inputs: 64, outputs: 256, side: 56, norm: true, merges: true}
      - count: 2
        layers:
          - {inputs: 256, outputs: 64, side: 56, norm: true}
          - {inputs: 64, outputs: 64, taps: 9, side: 56, norm: true}
          - {inputs: 64, outputs: 256, side: 56, norm: true, merges: true}
      - layers:
          - {inputs: 256, outputs: 128, side: 56, norm: true}
          - {inputs: 128, outputs: 128, taps: 9, side: 28, stride: 2, norm: true}
          - {inputs: 256, outputs: 512, side: 28, stride: 2, norm: true}
          - {inputs: 128, outputs: 512, side: 28, norm: true, merges: true}
      - count: 7
        layers:
          - {inputs: 512, outputs: 128, side: 28, norm: true}
          - {inputs: 128, outputs: 128, taps: 9, side: 28, norm: true}
          - {inputs: 128, outputs: 512, side: 28, norm: true, merges: true}
      - layers:
          - {inputs: 512, outputs: 256, side: 28, norm: true}
          - {inputs: 256, outputs: 256, taps: 9, side: 14, stride: 2, norm: true}
          - {inputs: 512, outputs: 1024, side: 14, stride: 2, norm: true}
          - {inputs: 256, outputs: 1024, side: 14, norm: true, merges: true}
      - count: 35
        layers:
          - {inputs: 1024, outputs: 256, side: 14, norm: true}
          - {inputs: 256, outputs: 256, taps: 9, side: 14, norm: true}
          - {inputs: 256, outputs: 1024, side: 14, norm: true, merges: true}
      - layers:
          - {inputs: 1024, outputs: 512, side: 14, norm: true}
          - {inputs: 512, outputs: 512, taps: 9, side: 7, stride: 2, norm: true}
          - {inputs: 1024, outputs: 2048, side: 7, stride: 2, norm: true}
          - {inputs: 512, outputs: 2048, side: 7, norm: true, merges: true}
      - count: 2
        layers:
          - {inputs: 2048, outputs: 512, side: 7, norm: true}
          - {inputs: 512, outputs: 512, taps: 9, side: 7, norm: true}
          - {inputs: 512, outputs: 2048, side: 7, norm: true, merges: true}
      - layers:
          - {inputs: 2048, outputs: 1000}
  - name: inception-v3
    title: Inception v3
    maker: Google
    kind: convnet
    usual_batch: 1024
    source: https://arxiv.org/abs/1512.00567
    stages:
      - layers:
          - {inputs: 3, outputs: 32, taps: 9, side: 149, stride: 2, norm: true}
          - {inputs: 32, outputs: 32, taps: 9, side: 147, norm: true}
          - {inputs: 32, outputs: 64, taps: 9, side: 147, norm: true, merges: true}
          - {inputs: 64, outputs: 80, side: 73, norm: true}
          - {inputs: 80, outputs: 192, taps: 9, side: 71, norm: true, merges: true}
      - layers:
          - {inputs: 192, outputs: 64, side: 35, norm: true}
          - {inputs: 192, outputs: 48, side: 35, norm: true}
          - {inputs: 48, outputs: 64, taps: 25, side: 35, norm: true}
          - {inputs: 192, outputs: 64, side: 35, norm: true}
          - {inputs: 64, outputs: 96, taps: 9, side: 35, norm: true}
          - {inputs: 96, outputs: 96, taps: 9, side: 35, norm: true}
          - {inputs: 192, outputs: 32, side: 35, norm: true, merges: true}
      - layers:
          - {inputs: 256, outputs: 64, side: 35, norm: true}
          - {inputs: 256, outputs: 48, side: 35, norm: true}
          - {inputs: 48, outputs: 64, taps: 25, side: 35, norm: true}
          - {inputs: 256, outputs: 64, side: 35, norm: true}
          - {inputs: 64, outputs: 96, taps: 9, side: 35, norm: true}
          - {inputs: 96, outputs: 96, taps: 9, side: 35, norm: true}
          - {inputs: 256, outputs: 64, side: 35, norm: true, merges: true}
      - layers:
          - {inputs: 288, outputs: 64, side: 35, norm: true}
          - {inputs: 288, outputs: 48, side: 35, norm: true}
          - {inputs: 48, outputs: 64, taps: 25, side: 35, norm: true}
          - {inputs: 288, outputs: 64, side: 35, norm: true}
          - {inputs: 64, outputs: 96, taps: 9, side: 35, norm: true}
          - {inputs: 96, outputs: 96, taps: 9, side: 35, norm: true}
          - {inputs: 288, outputs: 64, side: 35, norm: true, merges: true}
      - layers:
          - {inputs: 288, outputs: 384, taps: 9, side: 17, stride: 2, norm: true}
          - {inputs: 288, outputs: 64, side: 35, norm: true}
          - {inputs: 64, outputs: 96, taps: 9, side: 35, norm: true}
          - {inputs: 96, outputs: 96, taps: 9, side: 17, stride: 2, norm: true, merges: true}
      - layers:
          - {inputs: 768, outputs: 192, side: 17, norm: true}
          - {inputs: 768, outputs: 128, side: 17, norm: true}
          - {inputs: 128, outputs: 128, taps: 7, side: 17, norm: true}
          - {inputs: 128, outputs: 192, taps: 7, side: 17, norm: true}
          - {inputs: 768, outputs: 128, side: 17, norm: true}
          - {inputs: 128, outputs: 128, taps: 7, side: 17, norm: true}
          - {inputs: 128, outputs: 128, taps: 7, side: 17, norm: true}
          - {inputs: 128, outputs: 128, taps: 7, side: 17, norm: true}
          - {inputs: 128, outputs: 192, taps: 7, side: 17, norm: true}
          - {inputs: 768, outputs: 192, side: 17, norm: true, merges: true}
      - count: 2
        layers:
          - {inputs: 768, outputs: 192, side: 17, norm: true}
          - {inputs: 768, outputs: 160, side: 17, norm: true}
          - {inputs: 160, outputs: 160, taps: 7, side: 17, norm: true}
          - {inputs: 160, outputs: 192, taps: 7, side: 17, norm: true}
          - {inputs: 768, outputs: 160, side: 17, norm: true}
          - {inputs: 160, outputs: 160, taps: 7, side: 17, norm: true}
          - {inputs: 160, outputs: 160, taps: 7, side: 17, norm: true}
          - {inputs: 160, outputs: 160, taps: 7, side: 17, norm: true}
          - {inputs: 160, outputs: 192, taps: 7, side: 17, norm: true}
          - {inputs: 768, outputs: 192, side: 17, norm: true, merges: true}
      - layers:
          - {inputs: 768, outputs: 192, side: 17, norm: true}
          - {inputs: 768, outputs: 192, side: 17, norm: true}
          - {inputs: 192, outputs: 192, taps: 7, side: 17, norm: true}
          - {inputs: 192, outputs: 192, taps: 7, side: 17, norm: true}
          - {inputs: 768, outputs: 192, side: 17, norm: true}
          - {inputs: 192, outputs: 192, taps: 7, side: 17, norm: true}
          - {inputs: 192, outputs: 192, taps: 7, side: 17, norm: true}
          - {inputs: 192, outputs: 192, taps: 7, side: 17, norm: true}
          - {inputs: 192, outputs: 192, taps: 7, side: 17, norm: true}
          - {inputs: 768, outputs: 192, side: 17, norm: true, merges: true}
      - layers:
          - {inputs: 768, outputs: 192, side: 17, norm: true}
          - {inputs: 192, outputs: 320, taps: 9, side: 8, stride: 2, norm: true}
          - {inputs: 768, outputs: 192, side: 17, norm: true}
          - {inputs: 192, outputs: 192, taps: 7, side: 17, norm: true}
          - {inputs: 192, outputs: 192, taps: 7, side: 17, norm: true}
          - {inputs: 192, outputs: 192, taps: 9, side: 8, stride: 2, norm: true, merges: true}
      - layers:
          - {inputs: 1280, outputs: 320, side: 8, norm: true}
          - {inputs: 1280, outputs: 384, side: 8, norm: true}
          - {inputs: 384, outputs: 384, taps: 3, side: 8, norm: true}
          - {inputs: 384, outputs: 384, taps: 3, side: 8, norm: true}
          - {inputs: 1280, outputs: 448, side: 8, norm: true}
          - {inputs: 448, outputs: 384, taps: 9, side: 8, norm: true}
          - {inputs: 384, outputs: 384, taps: 3, side: 8, norm: true}
          - {inputs: 384, outputs: 384, taps: 3, side: 8, norm: true}
          - {inputs: 1280, outputs: 192, side: 8, norm: true, merges: true}
      - layers:
          - {inputs: 2048, outputs: 320, side: 8, norm: true}
          - {inputs: 2048, outputs: 384, side: 8, norm: true}
          - {inputs: 384, outputs: 384, taps: 3, side: 8, norm: true}
          - {inputs: 384, outputs: 384, taps: 3, side: 8, norm: true}
          - {inputs: 2048, outputs: 448, side: 8, norm: true}
          - {inputs: 448, outputs: 384, taps: 9, side: 8, norm: true}
          - {inputs: 384, outputs: 384, taps: 3, side: 8, norm: true}
          - {inputs: 384, outputs: 384, taps: 3, side: 8, norm: true}
          - {inputs: 2048, outputs: 192, side: 8, norm: true, merges: true}
      - layers:
          - {inputs: 2048, outputs: 1000}
