import type { Place } from '../execution.js';
import { type Context, inSequence } from '../instructions/compute.js';
import { decode } from '../instructions/decode.js';
import { conditionOf } from '../instructions/predicates.js';
import { aborts, type Flow, lastingRegisters } from '../program/flow.js';
import { invariantsOf } from '../program/invariants.js';
import { type Operation, type Procedure, registersIn } from '../program/operation.js';
import type { LoopSpan } from '../program/order.js';
import { calling, carriersOf } from './calls.js';
import { branching, exitsOf, jumping, passing, repeating, switching } from './control.js';
import { COUNTERS, Counters } from './counters.js';
import { Halt } from './halt.js';
import type { Routine, Stretch } from './routine.js';
import { Unsupported } from './slots.js';
import type { Step } from './warp.js';

const CONTROL = new Set(['bra', 'brx', 'call', 'ret', 'exit', 'trap']);

/** A program's decoded form, and which counters tell what it did. */
export class Code {
  readonly counters = new Counters();
  readonly routines = new Map<Procedure, Routine>();
  /** The counters of the lanes that pass each guard. */
  readonly guards = new Map<Operation, number>();
  /** The counters of the issues that were not modelled. */
  readonly unmodelled = new Map<Operation, number>();
  readonly openLoops = new Set<Place>();
  /** What each warp runs once, before its first block. */
  readonly prelude: Step[] = [];
  private readonly invariants: Set<Operation>;

  constructor(
    flows: Flow[],
    private readonly context: Context,
  ) {
    this.invariants = invariantsOf(flows[0], context.relevance.writers);
    for (const flow of flows) this.routines.set(flow.procedure, this.routine(flow));
    // Only now do all the registers that matter have slots.
    const lasting = lastingRegisters(flows);
    for (const stretch of this.stretches()) {
      const written = new Set(
        stretch.operations.flatMap((operation) =>
          this.invariants.has(operation) ? [] : operation.instruction.writes,
        ),
      );
      stretch.writes = [...written].flatMap(
        (id) => (lasting.has(id) && context.slots.registers.get(id)) || [],
      );
    }
  }

  stretches(): Stretch[] {
    return [...this.routines.values()].flatMap(({ stretches }) => stretches);
  }

  private routine(flow: Flow): Routine {
    const { procedure, segments, loops } = flow;
    const loopAt = new Map(loops.map((loop) => [loop.latch, loop]));
    const stretches = segments.map(({ operations }, at) => {
      const counter = this.counters.reserve(COUNTERS);
      const steps = operations.flatMap((operation) => this.step(operation, counter) ?? []);
      const loop = loopAt.get(at);
      return {
        operations,
        steps,
        writes: [],
        counter,
        leave: loop ? this.latch(loop, flow) : this.leave(at, flow),
      };
    });
    const [parameters, results] = [procedure.parameters, procedure.results].map((values) =>
      procedure.isKernel ? [] : carriersOf(values, this.context),
    );
    return { procedure, stretches, parameters, results };
  }

  private step(operation: Operation, stretchCounter: number): Step | undefined {
    const after = this.context.meter.after?.(operation);
    const isControl = CONTROL.has(operation.name);
    const { step, isModelled } = isControl
      ? { step: ending(operation), isModelled: true }
      : this.decode(operation);
    const isGuarded = operation.guard && (step || after || !isControl);
    const counter = isGuarded ? this.counters.reserve(COUNTERS) : stretchCounter;
    if (!isModelled) this.unmodelled.set(operation, counter);
    if (!isGuarded) return inSequence([step, after]);
    if (!isControl) this.guards.set(operation, counter);
    return this.guarded(operation, counter, step, after);
  }

  /** An instruction that only computes needs no model when it computes from data: its results are data anyway. */
  private decode(operation: Operation): { step?: Step; isModelled: boolean } {
    const { step, isModelled, isPure } = decode(operation, this.context);
    const isInvariant = this.invariants.has(operation);
    if (isInvariant && step) this.prelude.push(step);
    if (isModelled || !isPure) return { step: isInvariant ? undefined : step, isModelled };
    const sources = registersIn(operation.operands.slice(1)).map((id) => this.context.slots.register(id));
    const counter = this.counters.reserve(COUNTERS);
    this.unmodelled.set(operation, counter);
    const noting: Step = (warp, lanes) => {
      const known = sources.reduce((rest, { index }) => rest & ~warp.unknown[index], lanes);
      if (known !== 0) this.counters.issue(counter, known, warp.doubt);
    };
    return { step: inSequence([noting, step]), isModelled: true };
  }

  /** Where data decides the guard, the instruction runs in doubt, and its results are unknown. */
  private guarded({ guard, instruction }: Operation, counter: number, step?: Step, after?: Step): Step {
    const { slots, relevance } = this.context;
    const condition = conditionOf(guard, slots);
    const results = instruction.writes
      .filter((id) => relevance.registers[id])
      .map((id) => slots.register(id));
    return (warp, reached) => {
      const lanes = passing(warp, condition) & reached;
      if (lanes !== 0) {
        const undecided = warp.unknown[condition.slot.index] & lanes;
        const { doubt, isUnanimous } = warp;
        if (undecided !== 0) warp.addDoubt(lanes, condition.slot);
        this.counters.issue(counter, lanes, warp.doubt);
        step?.(warp, lanes);
        warp.doubt = doubt;
        warp.isUnanimous = isUnanimous;
        if (undecided !== 0) for (const result of results) warp.wrote(result, undecided, undecided);
      }
      after?.(warp, lanes);
    };
  }

  private leave(at: number, flow: Flow): Stretch['leave'] {
    const { operations, successors } = flow.segments[at];
    const last = operations.at(-1);
    if (successors.length === 0) return (_, frame) => frame.finish();
    try {
      if (last?.name === 'call') return this.call(last, successors[0]);
      if (last?.name === 'brx') return switching(last, successors, this.context);
      return last && successors.length > 1
        ? branching(last, successors, flow, this.context)
        : jumping(successors[0]);
    } catch (error) {
      if (!(error instanceof Unsupported) || !last) throw error;
      throw new Halt('syntax', `the operands of ${last.instruction.opcode} cannot be read`, last);
    }
  }

  private call(operation: Operation, next: number): Stretch['leave'] {
    if (aborts(operation)) return jumping(next);
    const counter = this.counters.reserve(COUNTERS);
    this.unmodelled.set(operation, counter);
    const routineOf = (procedure: Procedure): Routine => this.routines.get(procedure) as Routine;
    return calling(operation, next, { ...this.context, routineOf }, (warp, lanes) => {
      this.counters.issue(counter, lanes, warp.doubt);
      // Through a pointer among its arguments it may have written anything, but `printf` writes nothing.
      if (operation.call?.name === 'vprintf') return;
      this.context.block.shared.forgetAll();
      warp.local.forgetAll();
    });
  }

  private latch(loop: LoopSpan, flow: Flow): Stretch['leave'] {
    let place: Place | undefined;
    return repeating(loop, flow, this.context, () => {
      place ??= exitsOf(loop, flow).at(-1)?.place;
      if (place) this.openLoops.add(place);
    });
  }
}

/** What `trap`, a failed assertion and an `exit` inside a call do, besides leaving the procedure. */
function ending(operation: Operation): Step | undefined {
  if (aborts(operation)) {
    const message = operation.name === 'trap' ? 'the kernel traps' : 'an assertion in the kernel fails';
    return (warp, lanes) => {
      if (lanes & ~warp.doubt) throw new Halt('bad-value', message, operation);
    };
  }
  if (operation.name !== 'exit' || operation.procedure.isKernel) return undefined;
  return (warp, lanes) => {
    warp.live &= ~(lanes & ~warp.doubt);
    warp.mayHaveExited |= lanes & warp.doubt;
  };
}
