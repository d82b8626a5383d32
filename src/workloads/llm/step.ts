import { ceilDiv, sum } from '../../base/arithmetic.js';
import { type Caveat, caveatsOf } from '../../base/caveats.js';
import { defined, groupBy } from '../../base/records.js';
import type { Gpu } from '../../gpu/gpu.js';
import { type Roofline, roofline } from '../../model/roofline.js';
import { type LinkCost, linkCost } from './communication.js';
import type { Job } from './deployment.js';
import { stageShare } from './memory.js';
import type { Operator, OperatorName, Phase } from './operator.js';
import { clockShare, operatorSeconds } from './operator-time.js';
import { operatorsOf, tokensIn } from './operators.js';

/** What one GPU computes and moves, the least time for it, and the estimate. */
export interface Cost extends Pick<Roofline, 'flops' | 'bytes' | 'intensity' | 'bound' | 'minSeconds'> {
  seconds: number;
}

/** All calls of one operator in a step. */
export interface OperatorCost extends Cost {
  name: OperatorName;
  calls: number;
}

/**
 * Operators run one after another, so `minSeconds` is the sum of their bounds. In a pipeline they are those of one
 * micro-batch on its way through all stages.
 */
export interface Step extends Cost {
  ridge: number;
  /** Over all ranks: tokens made by a decode step, or read by a prefill. */
  tokensPerSecond: number;
  maxTokensPerSecond: number;
  tokensPerSecondPerGpu: number;
  operators: OperatorCost[];
  links?: LinkCost;
  /** What the step spends waiting for a stage of the pipeline. */
  pipelineSeconds?: number;
  caveats?: Caveat[];
}

export function rooflineOf(gpu: Gpu, operators: Operator[]): Roofline {
  return roofline(gpu, {
    work: operators.map(({ work, calls }) => ({ ...work, flops: work.flops * calls })),
    bytes: sum(operators, ({ bytes, calls }) => bytes * calls),
  });
}

export function stepOf(job: Job, phase: Phase, measured = true): Step {
  const { gpu, pp, dp, gpus } = job;
  // Decode keeps one micro-batch in each stage. A prefill sends up to four for each stage through, one after another.
  const microBatch = phase === 'decode' || pp === 1 ? ceilDiv(job.batch, pp) : ceilDiv(job.batch, 4 * pp);
  const part = { ...job, batch: microBatch };
  const all = operatorsOf(part, phase);
  const whole = rooflineOf(gpu, all);
  const clock = clockShare(gpu, whole.computeSeconds);
  const operators = [...groupBy(all, ({ name }) => name)].map(([name, group]) => ({
    name,
    calls: sum(group, ({ calls }) => calls),
    ...costOf(rooflineOf(gpu, group)),
    seconds: sum(group, (operator) => operator.calls * operatorSeconds(gpu, operator, clock)),
  }));
  const links = linkCost(part, phase);
  const parts = links ? [...operators, links] : operators;
  const passage = sum(parts, (each) => each.seconds);

  const [microBatches, stage] = [ceilDiv(job.batch, microBatch), stageShare(job)];
  const passages = phase === 'decode' ? Math.max(1, microBatches * stage) : 1 + (microBatches - 1) * stage;
  const [seconds, minSeconds] = [passages * passage, passages * sum(parts, (each) => each.minSeconds)];
  const tokens = dp * tokensIn(job, phase);
  return defined({
    seconds,
    ...costOf(whole),
    minSeconds,
    ridge: whole.ridge,
    tokensPerSecond: tokens / seconds,
    maxTokensPerSecond: tokens / minSeconds,
    tokensPerSecondPerGpu: tokens / seconds / gpus,
    operators,
    links,
    pipelineSeconds: pp > 1 ? seconds - passage : undefined,
    caveats: caveatsOf(!measured && 'uncalibrated', ...(whole.caveats ?? []), links && 'assumed-rule'),
  });
}

function costOf({ flops, bytes, intensity, bound, minSeconds }: Roofline): Omit<Cost, 'seconds'> {
  return { flops, bytes, intensity, bound, minSeconds };
}
