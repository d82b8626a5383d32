import { calibrationOf } from '../../gpu/calibration.js';
import { transformerConstantsOf } from '../../gpu/gemm-library.js';
import type { Gpu } from '../../gpu/gpu.js';
import { memoryOf } from '../../model/roofline.js';
import { engineFor, gemmPeak } from '../gemm/engine.js';
import { bestPlan, overlapped, secondsOf, timingOf } from '../gemm/plan.js';
import { alignmentOf, type Product } from '../gemm/product.js';
import type { Operator } from './operators.js';

/** The exponential and the running sums of one score take as long as this many FLOPs on the tensor cores. */
const SOFTMAX_FLOPS = 160;

/** The share of its clock that the GPU keeps through a step with this much arithmetic, at the peak. */
export function clockShare(gpu: Gpu, computeSeconds: number): number {
  const { sustainedShare, burst } = transformerConstantsOf(gpu);
  return sustainedShare + (1 - sustainedShare) * Math.exp(-computeSeconds / burst);
}

/** The estimate for one call, at this share of the clock. */
export function operatorSeconds(gpu: Gpu, operator: Operator, clock: number): number {
  const constants = transformerConstantsOf(gpu);
  const { launchOverhead, dramReadShare, dramCopyShare } = calibrationOf(gpu);
  const { bandwidth } = memoryOf(gpu);
  const { work, bytes } = operator;
  switch (operator.kind) {
    case 'product':
      return productSeconds(gpu, operator.product, clock);
    case 'attention': {
      const { scores, paddedScores } = operator;
      const rate = gemmPeak(gpu, work.dtype).flopsPerSecond * constants.attentionEfficiency * clock;
      const math = (paddedScores * (work.flops / scores + SOFTMAX_FLOPS)) / rate;
      return (
        launchOverhead + constants.attentionStartup + overlapped(math, bytes / bandwidth / dramReadShare)
      );
    }
    case 'elementwise':
      return (
        launchOverhead +
        constants.elementwiseStartup +
        bytes / (bandwidth * dramCopyShare * constants.elementwiseShare)
      );
  }
}

function productSeconds(gpu: Gpu, product: Product, clock: number): number {
  const { weightDramShare } = transformerConstantsOf(gpu);
  const alone = engineFor(gpu, product, alignmentOf(product));
  const engine = {
    ...alone,
    mathRate: alone.mathRate * clock,
    dramRate: memoryOf(gpu).bandwidth * calibrationOf(gpu).dramReadShare * weightDramShare,
  };
  return secondsOf(timingOf(engine, product, bestPlan(engine, product)));
}
