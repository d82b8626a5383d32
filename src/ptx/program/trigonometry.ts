import type { Operation } from './operation.js';

/** From these magnitudes on, CUDA's sine and cosine reduce their argument the long way, in float and in double. */
const HUGE_ANGLES = [105_615, 2 ** 31];

/**
 * The comparisons with which CUDA's sine, cosine and tangent look for a huge or an infinite angle. Unknown data
 * is taken to be neither, or every such call would count a slow path that real data does not take.
 */
export function hugeAngleTests(operations: Operation[], writers: Operation[][]): Set<Operation> {
  const tests = operations.flatMap((operation) => {
    const [, tested, limit] = operation.name === 'setp' ? operation.operands : [];
    if (tested?.kind !== 'register' || limit?.kind !== 'float') return [];
    const sources = writers[tested.register.id];
    if (sources.length !== 1 || sources[0].name !== 'abs') return [];
    return { operation, angle: sources[0].instruction.reads[0], limit: limit.value };
  });
  const isHuge = ({ operation, limit }: (typeof tests)[number]): boolean =>
    limit === HUGE_ANGLES[operation.bits === 32 ? 0 : 1];
  const angles = new Set(tests.filter(isHuge).map(({ angle }) => angle));
  const found = tests.filter((test) => isHuge(test) || (test.limit === Infinity && angles.has(test.angle)));
  return new Set(found.map(({ operation }) => operation));
}
