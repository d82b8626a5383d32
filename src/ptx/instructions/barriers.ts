import { bitCount } from '../../warp/lanes.js';
import type { Meeting, PhasedBarrier } from '../machine/block.js';
import { laneAddress } from '../machine/meter.js';
import { unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import { firstLane, forEachLane, type Slot, type Step, type Warp } from '../machine/warp.js';
import { addressOf, itemsOf, type Operation } from '../program/operation.js';
import { addressing, decodeAddress } from './addressing.js';
import { type Context, forgetting } from './compute.js';
import { conditionOf, setPredicate } from './predicates.js';

/** A block runs without the rest of its cluster, so a cluster's barrier is one more barrier of the block. */
const CLUSTER_BARRIER = -1;

export function decodeBarrier(
  { modifiers, type, operands }: Operation,
  { slots, block }: Context,
): Step | undefined {
  const has = (modifier: string): boolean => modifiers.includes(modifier);
  if (has('warp') || (has('cluster') && has('arrive'))) return undefined;
  if (has('cluster')) return (warp) => void (warp.wait = block.waitFor(block.arrive(CLUSTER_BARRIER)));

  const [id, threads] = (has('red') ? operands.slice(1, -1) : operands).map((value) =>
    slots.source(value, 'u32'),
  ) as (Slot | undefined)[];
  if (!id) unsupported();
  const arrive = ({ values }: Warp, lanes: number): Meeting => {
    const lane = firstLane(lanes);
    return block.arrive(values[id.at + lane], threads && Math.ceil(values[threads.at + lane] / LANES));
  };
  if (has('arrive')) return (warp, lanes) => void arrive(warp, lanes);
  if (!has('red')) return (warp, lanes) => void (warp.wait = block.waitFor(arrive(warp, lanes)));

  const result = slots.result(operands[0], type);
  const { slot, flip } = conditionOf(operands.at(-1), slots);
  return (warp, lanes) => {
    const meeting = arrive(warp, lanes);
    const hidden = (warp.unknown[slot.index] | warp.doubt) & lanes;
    const truth = warp.values[slot.at] ^ flip;
    meeting.yes += bitCount(lanes & ~hidden & truth);
    meeting.no += bitCount(lanes & ~hidden & ~truth);
    meeting.hidden += bitCount(hidden);
    warp.wait = block.waitFor(meeting, () => {
      const isSettled = meeting.hidden === 0 || (has('and') ? meeting.no > 0 : has('or') && meeting.yes > 0);
      warp.fill(
        result,
        lanes,
        has('popc') ? meeting.yes : -Number(has('and') ? meeting.no === 0 : meeting.yes > 0),
      );
      warp.wrote(result, lanes, isSettled ? 0 : lanes, true);
    });
  };
}

/** `mbarrier`, and the arrival that `cp.async` makes on one. A wait blocks, so its test is always true. */
export function decodePhasedBarrier(operation: Operation, context: Context): Step | undefined {
  const { name, modifiers, operands } = operation;
  const { slots, block } = context;
  const has = (modifier: string): boolean => modifiers.includes(modifier);
  if (has('pending_count')) return forgetting(operation, context);
  const at = operands.findIndex((operand) => operand.kind === 'address');
  const address = decodeAddress(addressOf(operation), 'shared', context);
  const given = has('expect_tx') ? undefined : operands.at(at + 1);
  const isState = has('test_wait') || has('try_wait');
  const operand = given && slots.source(given, isState && !has('parity') ? 'b64' : 'u32');
  const numberIn = (warp: Warp, lane: number): number => (operand ? warp.values[operand.at + lane] : 1);

  if (has('init')) {
    return addressing(address, context, (warp, request) =>
      forEachLane(request.mask, (lane) => {
        const expected = numberIn(warp, lane);
        block.phasedBarriers.set(laneAddress(request, lane), { expected, pending: expected, phase: 0 });
      }),
    );
  }
  if (isState) {
    const result = slots.result(itemsOf(operands[0])[0], 'pred');
    return addressing(address, context, (warp, { address: first, mask }) => {
      const barrier = block.phasedBarriers.get(first);
      const parity = numberIn(warp, firstLane(mask)) & 1;
      setPredicate(warp, result, mask, -1, 0);
      if (barrier) warp.wait = { isOver: () => (barrier.phase & 1) !== parity, isLoose: true };
    });
  }
  if (name === 'cp' ? !has('noinc') : !has('arrive') && !has('arrive_drop')) return undefined;

  const state = at > 0 ? slots.result(operands[0], 'b64') : undefined;
  return addressing(address, context, (warp, request) =>
    forEachLane(request.mask, (lane) => {
      const barrier = block.phasedBarriers.get(laneAddress(request, lane));
      const count = numberIn(warp, lane);
      if (state) warp.fill(state, 1 << lane, barrier?.phase ?? 0);
      if (state) warp.wrote(state, 1 << lane, 0);
      if (barrier) countArrivals(barrier, count, has('arrive_drop'));
    }),
  );
}

function countArrivals(barrier: PhasedBarrier, count: number, leaves: boolean): void {
  if (leaves) barrier.expected -= count;
  barrier.pending -= count;
  if (barrier.pending > 0) return;
  barrier.pending = barrier.expected;
  barrier.phase++;
}
