import { formatCount, plural } from '../../base/format.js';
import { firstLane, forEachLane } from '../../warp/lanes.js';
import { type Block, offsetInBlock, type Wait } from '../machine/block.js';
import { Mbarrier } from '../machine/mbarrier.js';
import { LANES } from '../machine/store.js';
import type { Slot, Step, Warp } from '../machine/warp.js';
import { itemsOf, type Operation, registersIn } from '../program/operation.js';
import { computing, type Context, type Lanewise } from './compute.js';
import { copy } from './integer-loops.js';
import { setPredicate } from './predicates.js';
import { type Scalar, scalarOf, sharedAddressOf } from './scalars.js';

/** Nothing where the kernel has not initialized one, or the address is unknown. Any wait may then be cut short. */
export function mbarrierAt(block: Block, address: number | undefined): Mbarrier | undefined {
  const barrier = address === undefined ? undefined : block.mbarriers.get(offsetInBlock(address));
  if (!barrier) block.cluster.isUncertain = true;
  return barrier;
}

export function decodeMbarrierInit({ operands }: Operation, context: Context): Step {
  const [address, count] = [sharedAddressOf(operands[0], context), scalarOf(operands[1], context)];
  return (warp, lanes) =>
    forEachLane(lanes, (lane) => {
      const { mbarriers, cluster } = warp.block;
      const [at, expected] = [address(warp, lane), count(warp, lane)];
      if (at === undefined) return;
      if (expected === undefined) mbarriers.delete(offsetInBlock(at));
      else mbarriers.set(offsetInBlock(at), new Mbarrier(expected, cluster.newPhase));
    });
}

/** `arrive` and `arrive_drop`. The state that they return is the phase, with the pending count in its upper word. */
export function decodeArrive(operation: Operation, context: Context): Step {
  const { modifiers, operands } = operation;
  const at = operands[0].kind === 'address' ? 0 : 1;
  const state = at > 0 && operands[0].kind !== 'sink' ? context.slots.result(operands[0], 'b64') : undefined;
  const given: Scalar = operands[at + 1] ? scalarOf(operands[at + 1], context) : () => 1;
  const [expects, drops] = [modifiers.includes('expect_tx'), modifiers.includes('arrive_drop')];
  const arrive = onEachBarrier(operation, at, context, (barrier, warp, lane) => {
    const count = given(warp, lane);
    if (state) {
      warp.fill(state, 1 << lane, barrier.phase + 2 ** 32 * barrier.pending);
      warp.wrote(state, 1 << lane, 0);
    }
    if (count === undefined) warp.block.cluster.isUncertain = true;
    if (expects && count === undefined) barrier.completeBytes(undefined);
    if (expects) barrier.expectBytes(count ?? 0);
    barrier.arrive(expects ? 1 : (count ?? 1), drops);
  });
  return (warp, lanes) => {
    if (state) warp.forget(state, lanes);
    arrive(warp, lanes);
  };
}

/** `cp.async.mbarrier.arrive`, which without `.noinc` also adds itself to the arrivals that are expected. */
export function decodeAsyncArrive(operation: Operation, context: Context): Step {
  const count = operation.modifiers.includes('noinc') ? 1 : 0;
  return onEachBarrier(operation, 0, context, (barrier) => barrier.arrive(count));
}

/** `expect_tx` and `complete_tx`. */
export function decodeTransactionCount(operation: Operation, context: Context): Step {
  const given = scalarOf(operation.operands[1], context);
  const expects = operation.modifiers.includes('expect_tx');
  return onEachBarrier(operation, 0, context, (barrier, warp, lane) => {
    const bytes = given(warp, lane);
    if (expects && bytes !== undefined) barrier.expectBytes(bytes);
    else barrier.completeBytes(bytes);
  });
}

export function decodePendingCount({ operands }: Operation, { slots }: Context): Step {
  const state = slots.source(operands[1], 'b64');
  const upperWord: Lanewise = (v, d, a, b, c, e, n) => copy(v, d, a + LANES, b, c, e, n);
  return computing(upperWord, slots.result(operands[0], 'b32'), [state]);
}

/** `test_wait` and `try_wait`. The warp waits until the test holds, unless nothing can make it hold (see `Stalls`). */
export function decodeMbarrierWait(operation: Operation, context: Context): Step {
  const { operands } = operation;
  const result = context.slots.result(itemsOf(operands[0])[0], 'pred');
  const [address, phase] = [sharedAddressOf(operands[1], context), scalarOf(operands[2], context)];
  const registers = registersIn(operands.slice(1, 3)).map((id) => context.slots.register(id));
  return (warp, lanes) => {
    const tests: Test[] = [];
    const isUniform = warp.areUniform(registers, lanes);
    for (let rest = isUniform ? lanes & -lanes : lanes; rest !== 0; rest &= rest - 1) {
      const lane = firstLane(rest);
      const [barrier, parity] = [mbarrierAt(warp.block, address(warp, lane)), phase(warp, lane)];
      const last = tests.at(-1);
      if (parity === undefined) warp.block.cluster.isUncertain = true;
      else if (last && last.barrier === barrier && last.parity === parity) last.lanes |= 1 << lane;
      else if (barrier) {
        const awaited = barrier.hasCompleted(parity) ? barrier.completedId : barrier.id;
        tests.push({ barrier, parity, lanes: isUniform ? lanes : 1 << lane, phase: barrier.phase, awaited });
      }
    }
    setPredicate(warp, result, lanes, -1, 0);
    const wait = new MbarrierWait(warp, operation, result, tests);
    if (wait.isOver()) return wait.finish();
    if (warp.mayExecute & lanes) warp.block.cluster.isUncertain = true;
    warp.wait = wait;
  };
}

/** What some lanes ask of one mbarrier. */
interface Test {
  barrier: Mbarrier;
  parity: number;
  lanes: number;
  /** The barrier's count of phases at the time, and the number in the trace of the phase that they wait for. */
  phase: number;
  awaited: number | undefined;
}

/** A barrier may pass two phases before the warp's next turn, where hardware would have let it go between them. */
function holds({ barrier, parity, phase }: Test): boolean {
  return barrier.phase > phase || barrier.hasCompleted(parity);
}

class MbarrierWait implements Wait {
  private hasFailed = false;

  constructor(
    private readonly warp: Warp,
    readonly operation: Operation,
    private readonly result: Slot,
    private readonly tests: Test[],
  ) {}

  isOver(): boolean {
    return this.tests.every(holds);
  }

  describe(): string {
    return missingFrom((this.tests.find((test) => !holds(test)) ?? this.tests[0]).barrier);
  }

  fail(): void {
    this.hasFailed = true;
    for (const test of this.tests) if (!holds(test)) setPredicate(this.warp, this.result, test.lanes, 0, 0);
  }

  finish(): void {
    const { launch, block } = this.warp;
    for (const test of this.tests) {
      // Let through early, it must not take old contents for those that it waited for.
      if (!holds(test) && !this.hasFailed) block.cluster.forgetShared();
      if (holds(test) && test.awaited !== undefined)
        launch.log.phase(this.operation.instruction, 'wait', test.awaited);
    }
  }
}

function missingFrom({ pending, bytes }: Mbarrier): string {
  if (pending > 0) return `${plural(pending, 'more arrival')} at the mbarrier`;
  return bytes > 0
    ? `${formatCount(bytes)} more bytes at the mbarrier`
    : `an mbarrier that got ${formatCount(-bytes)} more bytes than it was told to expect`;
}

/** Runs `action` on the barrier of each lane, and logs one arrival for each phase that this touches. */
function onEachBarrier(
  { operands, instruction }: Operation,
  operand: number,
  context: Context,
  action: (barrier: Mbarrier, warp: Warp, lane: number) => void,
): Step {
  const address = sharedAddressOf(operands[operand], context);
  return (warp, lanes) => {
    const { block, launch } = warp;
    if (warp.mayExecute & lanes) block.cluster.isUncertain = true;
    for (let rest = lanes, logged = -1; rest !== 0; rest &= rest - 1) {
      const lane = firstLane(rest);
      const at = address(warp, lane);
      const barrier = mbarrierAt(block.ownerOf(at ?? 0), at);
      if (!barrier) continue;
      if (barrier.id !== logged) launch.log.phase(instruction, 'arrive', (logged = barrier.id));
      action(barrier, warp, lane);
    }
  };
}
