import { type Dim3, volume } from '../../schema/dims.js';
import { Cluster } from '../machine/block.js';
import { Counters } from '../machine/counters.js';
import type { LaunchState } from '../machine/launch-state.js';
import type { Meter } from '../machine/meter.js';
import { Patterns } from '../machine/patterns.js';
import { type Geometry, specialRegister } from '../machine/special-registers.js';
import { LANES } from '../machine/store.js';
import { type Slot, type Step, Warp } from '../machine/warp.js';
import type { Guard } from '../program/guards.js';
import type { Operation } from '../program/operation.js';
import type { Code } from './code.js';

const GOLDEN = 0x9e3779b1;
const MOST_PATTERNS = 256;

/**
 * Works out guards for 32 blocks at once, one in each lane, as their first thread would and their last. Nothing
 * else of the kernel runs, and nothing is counted.
 */
export class GuardRunner {
  /** For each lane: the same for blocks whose guards come out alike. */
  readonly outcomes = new Int32Array(LANES);
  /** For each lane: how far apart the operands are where data is compared. It mostly grows with a loop's passes. */
  readonly margins = new Float64Array(LANES);

  private readonly warps: Warp[];
  private readonly steps: { step: Step; result?: Slot; operands?: Slot[] }[];
  /** The start, the step and the bound of each counted loop. */
  private readonly counters: Slot[][];
  private readonly blockRegisters: { slot: Slot; valueIn: (index: Dim3) => number }[] = [];

  constructor(
    code: Code,
    launch: LaunchState,
    geometry: Geometry,
    guards: readonly Guard[],
    operations: Operation[],
  ) {
    const { slots } = code.context;
    this.counters = guards.flatMap(({ counter }) =>
      counter
        ? [
            [counter.start.operands[0], counter.step, counter.bound].map((value) =>
              slots.source(value, 's32'),
            ),
          ]
        : [],
    );
    const byTest = new Map(guards.map((guard) => [guard.test, guard]));
    this.steps = operations.flatMap((operation) => {
      const [step, guard] = [code.steps.get(operation), byTest.get(operation)];
      const result = guard && slots.registers.get(operation.instruction.writes[0]);
      const hasMargin = guard?.usesData && /^[su](?:32|64)$/.test(operation.type);
      const operands = hasMargin
        ? [1, 2].map((i) => slots.source(operation.operands[i], operation.type))
        : undefined;
      return step ? { step, result, operands } : [];
    });

    const ignore = (): undefined => undefined;
    const meter = { access: ignore, accessAgain: ignore, lastAllocation: ignore } as unknown as Meter;
    const quiet = {
      ...launch,
      meter,
      patterns: new Patterns(0),
      registerPatterns: new Patterns(MOST_PATTERNS),
      counters: new Counters(code.counters),
    };
    const [block] = new Cluster(1, launch.memory).blocks;
    const threads = guards.some(({ usesThread }) => usesThread) ? [0, volume(geometry.block) - 1] : [0];
    this.warps = threads.map((thread) => {
      const warp = new Warp(quiet, block, 0, -1, slots.initialValues());
      // A guard may stand where no block gets to, so nothing that it does is an error.
      warp.mayExecute = -1;
      for (const [variable, slot] of slots.symbols) warp.fill(slot, -1, launch.memory.addressOf(variable));
      for (const [name, slot] of slots.specials) {
        const special = specialRegister(name, geometry);
        if (!special) warp.forget(slot, -1);
        else if ('ofThread' in special) warp.fill(slot, -1, special.ofThread(thread));
        else if (thread === 0) this.blockRegisters.push({ slot, valueIn: special.ofBlock });
      }
      return warp;
    });
    this.place([[0, 0, 0]]);
    for (const warp of this.warps) for (const step of code.prelude) step(warp, -1);
  }

  /** The steps that one call of `run` takes. */
  get cost(): number {
    return (this.steps.length + this.blockRegisters.length + 1) * this.warps.length;
  }

  run(blocks: readonly Dim3[]): void {
    const { outcomes, margins } = this;
    this.place(blocks);
    outcomes.fill(0);
    margins.fill(0);
    let [salt, common] = [0, 0];
    for (const warp of this.warps) {
      const { values, unknown } = warp;
      for (const { step, result, operands } of this.steps) {
        step(warp, -1);
        if (!result) continue;
        salt = Math.imul((salt ^ (salt >>> 15)) + 1, GOLDEN);
        const holds = values[result.at] & ~unknown[result.index];
        if (holds === -1) common += salt;
        else if (holds !== 0) for (let i = 0; i < 32; i++) outcomes[i] += salt & -((holds >>> i) & 1);
        if (operands && unknown[result.index] === 0)
          for (let i = 0; i < 32; i++)
            margins[i] += Math.abs(warp.word(operands[0], i) - warp.word(operands[1], i));
      }
    }
    for (let i = 0; i < 32; i++) outcomes[i] += common;
    const [warp] = this.warps;
    for (const [start, step, bound] of this.counters)
      for (let i = 0; i < 32; i++) {
        const passes = Math.ceil((warp.word(bound, i) - warp.word(start, i)) / warp.word(step, i));
        outcomes[i] = Math.imul(outcomes[i], GOLDEN) + Math.max(0, passes | 0);
      }
  }

  private place(blocks: readonly Dim3[]): void {
    for (const { slot, valueIn } of this.blockRegisters) {
      for (let lane = 0; lane < LANES; lane++) {
        const value = valueIn(blocks[Math.min(lane, blocks.length - 1)]);
        for (const { values } of this.warps) values[slot.at + lane] = value;
      }
      for (const warp of this.warps) warp.wrote(slot, -1, 0);
    }
  }
}
