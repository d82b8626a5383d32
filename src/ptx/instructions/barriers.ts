import { bitCount, firstLane } from '../../warp/lanes.js';
import { plural } from '../../base/format.js';
import type { BarrierPhase } from '../machine/barriers.js';
import type { Wait } from '../machine/block.js';
import { unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import type { Slot, Step, Warp } from '../machine/warp.js';
import type { Operation } from '../program/operation.js';
import type { Context } from './compute.js';
import { conditionOf } from './predicates.js';

/** `bar` and `barrier`, which count warps. */
export function decodeBarrier(operation: Operation, { slots }: Context): Step {
  const { modifiers, type, operands } = operation;
  const has = (modifier: string): boolean => modifiers.includes(modifier);
  const [id, threads] = (has('red') ? operands.slice(1, -1) : operands).map((value) =>
    slots.source(value, 'u32'),
  ) as (Slot | undefined)[];
  if (!id) unsupported();
  const arrive = (warp: Warp, lanes: number): BarrierPhase => {
    const { unknown, block } = warp;
    const lane = firstLane(lanes);
    if ((warp.mayExecute | unknown[id.index] | unknown[(threads ?? id).index]) & lanes)
      block.cluster.isUncertain = true;
    const phase = block.barriers.arrive(
      warp.word(id, lane),
      threads && Math.ceil(warp.word(threads, lane) / LANES),
    );
    warp.launch.log.phase(operation.instruction, 'arrive', phase.id);
    return phase;
  };
  if (has('arrive')) return (warp, lanes) => void arrive(warp, lanes);
  if (!has('red')) return (warp, lanes) => waitFor(warp, operation, arrive(warp, lanes));

  const result = slots.result(operands[0], type);
  const { slot, flip } = conditionOf(operands.at(-1), slots);
  return (warp, lanes) => {
    const phase = arrive(warp, lanes);
    const unknownLanes = (warp.unknown[slot.index] | warp.mayExecute) & lanes;
    const truth = warp.values[slot.at] ^ flip;
    phase.yes += bitCount(lanes & ~unknownLanes & truth);
    phase.no += bitCount(lanes & ~unknownLanes & ~truth);
    phase.unknownLanes += bitCount(unknownLanes);
    waitFor(warp, operation, phase, () => {
      const isSettled = phase.unknownLanes === 0 || (has('and') ? phase.no > 0 : has('or') && phase.yes > 0);
      warp.fill(
        result,
        lanes,
        has('popc') ? phase.yes : -Number(has('and') ? phase.no === 0 : phase.yes > 0),
      );
      warp.wrote(result, lanes, isSettled ? 0 : lanes, true);
    });
  };
}

/** `barrier.cluster`, where a warp arrives with one instruction and waits with another. */
export function decodeClusterBarrier(operation: Operation): Step {
  if (operation.modifiers.includes('wait'))
    return (warp) => warp.clusterPhase && waitFor(warp, operation, warp.clusterPhase);
  return (warp, lanes) => {
    const { cluster } = warp.block;
    if (warp.mayExecute & lanes) cluster.isUncertain = true;
    // Lanes that come by different paths arrive as one warp.
    if (warp.clusterPhase && !warp.clusterPhase.isOver()) return;
    warp.clusterPhase = cluster.barriers.arrive(0);
    warp.launch.log.phase(operation.instruction, 'arrive', warp.clusterPhase.id);
  };
}

function waitFor(warp: Warp, operation: Operation, phase: BarrierPhase, onEnd?: () => void): void {
  warp.wait = new BarrierWait(warp, operation, phase, onEnd);
}

class BarrierWait implements Wait {
  constructor(
    private readonly warp: Warp,
    readonly operation: Operation,
    private readonly phase: BarrierPhase,
    private readonly onEnd: (() => void) | undefined,
  ) {}

  isOver(): boolean {
    return this.phase.isOver();
  }

  describe(): string {
    return `${plural(this.phase.missing(), 'more warp')} at the barrier`;
  }

  finish(): void {
    if (this.isOver()) this.warp.launch.log.phase(this.operation.instruction, 'wait', this.phase.id);
    this.onEnd?.();
  }
}
