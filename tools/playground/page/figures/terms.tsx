// The words of the trade, explained beside the text that uses them.

const TERMS: [name: string, pattern: RegExp, meaning: string][] = [
  ["Step", /\bsteps?\b/i, "One update of the weights, from one batch of samples."],
  ["MFU", /\bMFU\b/, "Model FLOPs utilisation: the share of the devices' peak arithmetic that goes into the model."],
  ["Replica", /\breplica/i, "One copy of the model, which works on its own part of the batch."],
  ["Shard", /\bshard/i, "To split something over several devices, so that each stores only a part."],
  ["ZeRO", /\bZeRO/, "Sharding of the optimizer's state (1), the gradients too (2), or the weights too (3)."],
  [
    "Data parallelism",
    /\bdata parallel/i,
    "Each device has the whole model and other samples. They average their gradients.",
  ],
  ["Model parallelism", /\bmodel parallel/i, "One copy of the model is split over several devices."],
  ["Tensor parallelism", /\btensor parallel/i, "Each layer's matrices are split over several devices."],
  ["Pipeline", /\bpipeline/i, "Each device, or stage, holds some of the layers, and passes its results to the next."],
  ["Bubble", /\bbubble/i, "The time in which a stage of a pipeline waits for another."],
  ["Micro-batch", /\bmicro-batch/i, "The samples that a device works on at once. Several make up a step."],
  ["Gradients", /\bgradient/i, "For each weight, how it should change."],
  ["Optimizer", /\boptimizer/i, "What updates the weights. It keeps a few more numbers for each."],
  ["Activations", /\bactivations/i, "The layers' results, which are kept until the gradients are computed."],
  ["Mixed precision", /\bmixed precision/i, "Arithmetic in 16 bits, with a copy of the weights in 32."],
  ["All-reduce", /\ball-reduce/i, "An exchange after which every device has the sum of all their numbers."],
  [
    "Reducer",
    /\breduc(er|tion server)/i,
    "A machine that only adds up the workers' gradients and sends the sums back.",
  ],
  [
    "Parameter server",
    /\bparameter ?server/i,
    "A machine that holds weights, and updates them with the workers' gradients.",
  ],
  ["Node", /\bnodes?\b/i, "One machine of a cluster."],
  ["Host", /\bhost\b/i, "The CPU and the main memory of a machine."],
  ["NIC", /\bNICs?\b/, "A machine's network card."],
  [
    "Leaf",
    /\bleaf\b/i,
    "A switch that machines plug into. Its uplinks go to the spine switches, which join the leaves.",
  ],
  ["Oversubscribed", /\boversubscri/i, "A switch's uplinks carry less than its machines can send."],
  ["Matmul", /\bmatmul/i, "A matrix multiplication."],
  ["FLOP/s", /FLOP\/s/, "Arithmetic operations per second."],
  ["Embedding table", /\bembedding table/i, "A vector for each value of a category, such as each product."],
  ["TPU slice", /\bTPU slice|\bpod slice/i, "TPU chips that are rented together, with fast links between them."],
  ["XLA", /\bXLA\b/, "The compiler through which TPUs are programmed."],
  ["NCCL", /\bNCCL\b/, "NVIDIA's library for traffic between GPUs."],
];

/** `except` is text whose terms are explained already. */
export function Terms({ text, except = "" }: { text: string; except?: string }) {
  const used = TERMS.filter(([, pattern]) => pattern.test(text) && !pattern.test(except));
  return used.length === 0 ? null : (
    <dl class="terms">
      {used.map(([name, , meaning]) => (
        <div key={name}>
          <dt>{name}</dt> <dd>{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}
