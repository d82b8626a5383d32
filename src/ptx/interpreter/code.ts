import { unique } from '../../base/records.js';
import { type Context, inSequence } from '../instructions/compute.js';
import { decode } from '../instructions/decode.js';
import { conditionOf } from '../instructions/predicates.js';
import { aborts, type Cfg, liveOutRegisters } from '../program/cfg.js';
import { invariantsOf } from '../program/invariants.js';
import { type Operation, type Procedure, registersIn } from '../program/operation.js';
import { calling, argumentSlotsOf } from './calls.js';
import { branching, exitsOf, jumping, passing, repeating, switching } from './control.js';
import { COUNTERS } from '../machine/counters.js';
import { Halt } from '../machine/halt.js';
import type { DecodedProcedure, DecodedBlock } from './frame.js';
import { Unsupported } from '../machine/slots.js';
import type { Slot, Step } from '../machine/warp.js';

const CONTROL = new Set(['bra', 'brx', 'call', 'ret', 'exit', 'trap']);

/** A program's decoded form, and which counters tell what it did. It holds nothing of any launch. */
export class Code {
  counters = 0;
  readonly routines = new Map<Procedure, DecodedProcedure>();
  /** The counters of the lanes that pass each guard. */
  readonly guards = new Map<Operation, number>();
  /** The counters of the issues that were not modelled. */
  readonly unmodelled = new Map<Operation, number>();
  readonly kernel: DecodedProcedure;
  /** What each warp runs once, before its first block. */
  readonly prelude: Step[] = [];
  readonly context: Context;
  /** Of the operations that do anything where they stand. */
  readonly steps = new Map<Operation, Step>();
  /** The registers that a warp may hold a changing value in, between two basic blocks. */
  readonly liveOut: Slot[];
  readonly invariants: Set<Operation>;

  constructor(cfgs: Cfg[], context: Omit<Context, 'notModelled'>) {
    this.context = { ...context, notModelled: (operation) => this.notModelled(operation) };
    this.invariants = invariantsOf(cfgs[0], context.slice.writers);
    for (const cfg of cfgs) this.routines.set(cfg.procedure, this.routine(cfg));
    this.kernel = this.routines.get(cfgs[0].procedure) as DecodedProcedure;
    // Only now do all the registers that matter have slots.
    const liveOut = liveOutRegisters(cfgs);
    for (const basicBlock of this.basicBlocks()) {
      const written = new Set(
        basicBlock.operations.flatMap((operation) =>
          this.invariants.has(operation) ? [] : operation.instruction.writes,
        ),
      );
      basicBlock.writes = [...written].flatMap(
        (id) => (liveOut.has(id) && context.slots.registers.get(id)) || [],
      );
    }
    const writtenIn = (basicBlocks: DecodedBlock[]): Slot[] =>
      unique(basicBlocks.flatMap(({ writes }) => writes));
    this.liveOut = writtenIn(this.basicBlocks());
    for (const cfg of cfgs) {
      const { basicBlocks } = this.routines.get(cfg.procedure) as DecodedProcedure;
      for (const loop of cfg.loops)
        basicBlocks[loop.latch].loop = {
          writes: writtenIn(basicBlocks.slice(loop.header, loop.latch)),
          exits: exitsOf(loop, cfg),
        };
    }
  }

  basicBlocks(): DecodedBlock[] {
    return [...this.routines.values()].flatMap(({ basicBlocks }) => basicBlocks);
  }

  private routine(cfg: Cfg): DecodedProcedure {
    const { procedure, loops } = cfg;
    const loopAt = new Map(loops.map((loop) => [loop.latch, loop]));
    const basicBlocks = cfg.basicBlocks.map(({ operations }, at) => {
      const counter = this.reserveCounters();
      const steps = operations.flatMap((operation) => {
        const step = this.step(operation, counter);
        if (step) this.steps.set(operation, step);
        return step ?? [];
      });
      const loop = loopAt.get(at);
      return {
        operations,
        steps,
        writes: [],
        loop: undefined,
        counter,
        leave: loop ? repeating(loop, cfg, this.context) : this.leave(at, cfg),
      };
    });
    const [parameters, results] = [procedure.parameters, procedure.results].map((values) =>
      procedure.isKernel ? [] : argumentSlotsOf(values, this.context),
    );
    return { procedure, basicBlocks, parameters, results };
  }

  private step(operation: Operation, blockCounter: number): Step | undefined {
    const isControl = CONTROL.has(operation.name);
    const { step, isModelled } = isControl
      ? { step: ending(operation), isModelled: true }
      : this.decode(operation);
    const isGuarded = operation.guard && (step || !isControl);
    const counter = isGuarded ? this.reserveCounters() : blockCounter;
    if (!isModelled) this.unmodelled.set(operation, counter);
    if (!isGuarded) return step;
    if (!isControl) this.guards.set(operation, counter);
    return this.guarded(operation, counter, step);
  }

  /** An instruction that only computes needs no model when it computes from data: its results are data anyway. */
  private decode(operation: Operation): { step?: Step; isModelled: boolean } {
    const { step, isModelled, isPure } = decode(operation, this.context);
    const isInvariant = this.invariants.has(operation);
    if (isInvariant && step) this.prelude.push(step);
    if (isModelled || !isPure) return { step: isInvariant ? undefined : step, isModelled };
    const sources = registersIn(operation.operands.slice(1)).map((id) => this.context.slots.register(id));
    const notModelled = this.notModelled(operation);
    const noting: Step = (warp, lanes) => {
      const known = sources.reduce((rest, { index }) => rest & ~warp.unknown[index], lanes);
      if (known !== 0) notModelled(warp, known);
    };
    return { step: inSequence([noting, step]), isModelled: true };
  }

  /** Where data decides the guard, the instruction may execute, and its results are unknown. */
  private guarded({ guard, instruction }: Operation, counter: number, step?: Step): Step {
    const { slots, slice } = this.context;
    const condition = conditionOf(guard, slots);
    const results = instruction.writes.filter((id) => slice.registers[id]).map((id) => slots.register(id));
    return (warp, reached) => {
      const lanes = passing(warp, condition) & reached;
      if (lanes !== 0) {
        const undecided = warp.unknown[condition.slot.index] & lanes;
        const { mayExecute, isWarpUniform } = warp;
        if (undecided !== 0) warp.guardBy(lanes, condition.slot);
        warp.launch.counters.issue(counter, lanes, warp.mayExecute);
        step?.(warp, lanes);
        warp.mayExecute = mayExecute;
        warp.isWarpUniform = isWarpUniform;
        if (undecided === 0) return;
        for (const result of results) {
          warp.expand(result);
          warp.wrote(result, undecided, undecided);
        }
      }
    };
  }

  private leave(at: number, cfg: Cfg): DecodedBlock['leave'] {
    const { operations, successors } = cfg.basicBlocks[at];
    const last = operations.at(-1);
    if (successors.length === 0) return (_, frame) => frame.finish();
    try {
      if (last?.name === 'call') return this.call(last, successors[0]);
      if (last?.name === 'brx') return switching(last, successors, this.context);
      return last && successors.length > 1
        ? branching(last, successors, cfg, this.context)
        : jumping(successors[0]);
    } catch (error) {
      if (!(error instanceof Unsupported) || !last) throw error;
      throw new Halt('syntax', `the operands of ${last.instruction.opcode} cannot be read`, last);
    }
  }

  private call(operation: Operation, next: number): DecodedBlock['leave'] {
    if (aborts(operation)) return jumping(next);
    const notModelled = this.notModelled(operation);
    const routineOf = (procedure: Procedure): DecodedProcedure =>
      this.routines.get(procedure) as DecodedProcedure;
    return calling(operation, next, { ...this.context, routineOf }, (warp, lanes) => {
      notModelled(warp, lanes);
      // Through a pointer among its arguments it may have written anything, but `printf` writes nothing.
      if (operation.call?.name === 'vprintf') return;
      warp.block.cluster.isUncertain = true;
      warp.block.cluster.forgetShared();
      warp.local.forgetAll();
    });
  }

  private notModelled(operation: Operation): Step {
    const counter = this.reserveCounters();
    this.unmodelled.set(operation, counter);
    return (warp, lanes) => warp.launch.counters.issue(counter, lanes, warp.mayExecute);
  }

  private reserveCounters(): number {
    return (this.counters += COUNTERS) - COUNTERS;
  }
}

/** What `trap`, a failed assertion and an `exit` inside a call do, besides leaving the procedure. */
function ending(operation: Operation): Step | undefined {
  if (aborts(operation)) {
    const message = operation.name === 'trap' ? 'the kernel traps' : 'an assertion in the kernel fails';
    return (warp, lanes) => {
      if (lanes & ~warp.mayExecute) throw new Halt('bad-value', message, operation);
    };
  }
  if (operation.name !== 'exit' || operation.procedure.isKernel) return undefined;
  return (warp, lanes) => {
    warp.live &= ~(lanes & ~warp.mayExecute);
    warp.mayHaveExited |= lanes & warp.mayExecute;
  };
}
