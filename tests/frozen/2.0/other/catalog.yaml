version: 1
models:
  - {name: our-model, base: gpt-2, title: Our model, maker: Our lab, layers: 6}
machines:
  - {name: our-node, base: dgx-h100, purchase_price: 250000}
