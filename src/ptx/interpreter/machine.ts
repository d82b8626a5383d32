import { formatCount } from '../../base/format.js';
import { LIMITS } from '../../base/limits.js';
import { type Dim3, volume } from '../../schema/dims.js';
import { SteadyLoops } from '../loops/steady-loops.js';
import { BLOCK_WINDOW, Cluster } from '../machine/block.js';
import { Halt } from '../machine/halt.js';
import type { LaunchState } from '../machine/launch-state.js';
import { type Geometry, specialRegister } from '../machine/special-registers.js';
import { LANES } from '../machine/store.js';
import { type Slot, Warp } from '../machine/warp.js';
import type { Operation } from '../program/operation.js';
import { enter } from './calls.js';
import type { Code } from './code.js';
import type { CallStack, DecodedBlock, Frame } from './frame.js';
import { Stalls } from './stall.js';

/** Instructions after which a warp lets the others run, in case it spins on what one of them will write. */
const TURN = 20_000;

/** Runs the blocks of one launch, `together` at a time. */
export class Machine {
  readonly warpsPerBlock: number;
  private readonly cluster: Cluster;
  private readonly stalls: Stalls;
  private readonly loops?: SteadyLoops;
  private readonly followsShared: boolean;
  private readonly stacks: CallStack[] = [];
  private readonly blockRegisters: { slot: Slot; valueIn: (index: Dim3) => number }[] = [];
  /** For each warp, what is unknown when it starts. */
  private readonly atStart: Int32Array[];

  constructor(
    private readonly code: Code,
    private readonly launch: LaunchState,
    geometry: Geometry,
    together: number,
    skipsLoops: boolean,
  ) {
    const { slots } = code.context;
    const constants = slots.initialValues();
    const threads = volume(geometry.block);
    this.warpsPerBlock = Math.ceil(threads / LANES);
    this.cluster = new Cluster(together, launch.memory);
    this.followsShared = code.context.slice.memories.has('shared');
    this.stalls = new Stalls(this.cluster);
    if (skipsLoops) this.loops = new SteadyLoops(code, launch, this.cluster);
    for (const block of this.cluster.blocks)
      for (let first = 0; first < threads; first += LANES) {
        const launched = (-1 >>> Math.max(0, first + LANES - threads)) | 0;
        const warp = new Warp(launch, block, first / LANES, launched, constants);
        this.stacks.push({ warp, frames: [], spareSnapshots: [] });
      }

    const warps = this.stacks.map(({ warp }) => warp);
    const unknown = new Int32Array(constants.length / LANES);
    for (const { index } of slots.registers.values()) unknown[index] = -1;
    for (const [variable, slot] of slots.symbols)
      for (const warp of warps) {
        const window = variable.space === 'shared' ? warp.block.rank * BLOCK_WINDOW : 0;
        warp.fill(slot, -1, window + launch.memory.addressOf(variable));
      }
    for (const [name, slot] of slots.specials) {
      const special = specialRegister(name, geometry);
      if (!special) unknown[slot.index] = -1;
      else if ('ofBlock' in special) this.blockRegisters.push({ slot, valueIn: special.ofBlock });
      else
        for (const { values, index } of warps)
          for (let lane = 0; lane < LANES; lane++)
            values[slot.at + lane] = special.ofThread(index * LANES + lane);
    }
    this.atStart = warps.map((warp) => {
      warp.unknown.set(unknown);
      warp.uniformOffset.set(unknown);
      this.place(warp);
      for (const step of code.prelude) step(warp, warp.launched);
      warp.knownZeros.fill(0);
      return warp.facts.slice();
    });
  }

  /** Takes the blocks by rank, and returns the cluster with its warp instructions. What else they did is in the launch's state. */
  run(blocks: Dim3[]): Readonly<Cluster> {
    const { cluster, stacks } = this;
    this.launch.counters.values.fill(0);
    cluster.start(blocks, this.warpsPerBlock);
    this.loops?.startBlock();
    for (let i = 0; i < stacks.length; i++) this.start(stacks[i], i);

    while (cluster.runningWarps > 0) {
      let hasMoved = false;
      for (const calls of stacks) {
        const { wait } = calls.warp;
        if (calls.frames.length === 0 || (wait && !wait.isOver())) continue;
        this.advance(calls);
        hasMoved = true;
      }
      if (hasMoved) continue;
      this.loops?.giveUp();
      this.advance(this.stalls.resolve(stacks.filter(({ frames }) => frames.length > 0)));
    }
    const deadlock = this.stalls.takeDeadlock();
    this.launch.deadlock ??= deadlock;
    this.loops?.giveUp();
    return cluster;
  }

  private start(calls: CallStack, nth: number): void {
    const { warp, frames } = calls;
    warp.facts.set(this.atStart[nth]);
    warp.local.forgetAll();
    if (frames.length > 0) frames.length = 0;
    warp.mayExecute = warp.mayHaveExited = 0;
    warp.live = warp.launched;
    warp.wait = warp.clusterPhase = undefined;
    this.place(warp);
    enter(calls, this.code.kernel, warp.launched, this.code.context);
  }

  private place(warp: Warp): void {
    for (const { slot, valueIn } of this.blockRegisters) {
      warp.values[slot.at] = valueIn(warp.block.index);
      warp.wroteCompact(slot, warp.uniform);
    }
  }

  /** Runs a warp until it waits, ends, or has had its turn. */
  private advance(calls: CallStack): void {
    const { warp, frames } = calls;
    const { cluster, loops } = this;
    const { counters, log } = this.launch;
    log.turn(warp.block.rank, warp.index);
    loops?.startTurn(calls);
    // What is broadcast through shared memory is mostly read right after the barrier. All warps get to do so, before
    // one of them may write to an unknown place there.
    const isBrief = warp.wait !== undefined && this.followsShared;
    warp.wait?.finish?.();
    warp.wait = undefined;

    for (let left = isBrief ? 1 : TURN; !warp.wait && (left > 0 || (!isBrief && loops?.isLead(calls)));) {
      const frame = frames[frames.length - 1];
      const { basicBlock, lanes } = frame;
      if (!basicBlock) {
        frames.pop();
        frame.onReturn?.();
        if (frames.length > 0) continue;
        warp.block.runningWarps--;
        loops?.giveUp();
        return;
      }
      const { steps, operations } = basicBlock;
      warp.ownMayExecute = frame.ownMayExecute;
      warp.mayExecute = (frame.ownMayExecute | frame.callerMayExecute | warp.mayHaveExited) & lanes;
      if (warp.mayExecute !== 0) this.noteMayExecute(warp, frame, basicBlock);
      counters.issue(basicBlock.counter, lanes, warp.mayExecute);
      if (operations.length > 0) log.basicBlock(operations[0].instruction.index, operations.length);
      if (!loops?.enter(calls, basicBlock, lanes))
        for (let i = 0; i < steps.length; i++) steps[i](warp, lanes);
      basicBlock.leave(warp, frame);
      if (operations.length === 0) continue;
      left -= operations.length;
      cluster.warpInstructions += operations.length;
      cluster.executed += operations.length;
      if (cluster.executed > LIMITS.instructionsPerBlock || cluster.warpInstructions > LIMITS.countedPerBlock)
        this.giveUp(operations[operations.length - 1]);
    }
  }

  private noteMayExecute(warp: Warp, frame: Frame, { writes }: DecodedBlock): void {
    const { lanes, ownMayExecute, callerMayExecute, isCallWarpUniform, warpUniform } = frame;
    const agree = (mayExecute: number, isWarpUniform: boolean): boolean =>
      (mayExecute & lanes) === 0 || (isWarpUniform && (mayExecute & lanes) === warp.mayExecute);
    warp.isWarpUniform =
      agree(ownMayExecute, (ownMayExecute & ~warpUniform) === 0) &&
      agree(callerMayExecute, isCallWarpUniform) &&
      agree(warp.mayHaveExited, false);
    if (ownMayExecute !== 0) frame.keep(writes, ownMayExecute);
  }

  private giveUp(operation: Operation): never {
    const message = `one block ran more than ${formatCount(LIMITS.instructionsPerBlock)} warp instructions, so the loop here may never end`;
    throw new Halt('limit', message, operation);
  }
}
