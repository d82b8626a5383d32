import { fail } from '../../base/errors.js';
import { quote } from '../../base/format.js';
import { onceEach } from '../../base/lazy.js';
import type { Instruction, Place } from '../instruction.js';
import type { Body, Module, Operand, Routine, Statement, Variable } from '../parse/syntax.js';
import { splitOpcode } from '../parse/types.js';
import { labelled, Names } from './names.js';
import {
  type Call,
  itemsOf,
  type Operation,
  type Procedure,
  type Program,
  registersIn,
  type Value,
} from './operation.js';
import { Places, type RankedPlace } from './places.js';
import { sharedOperandBytes, workOf } from './work.js';

/** Their first operand is read, though it is no address. */
const WITHOUT_RESULT =
  /^(?:bra|brx|nanosleep|pmevent|stackrestore|setmaxnreg|bar(?:rier)?(?!.*\.red)|tcgen05\.dealloc)(?:\.|$)/;
/** Any name that could be one, so that those of a later PTX are unknown values and not errors. */
const SPECIAL_REGISTER = /^%(?:pm\d|[a-z_]{3})/;
const RECOMPILE = 'check the file with ptxas';

export function link(module: Module, kernel: Routine): Program {
  if (module.addressSize !== 64) {
    const location = { file: module.file, line: kernel.line };
    fail(
      'unsupported',
      `this PTX has ${module.addressSize}-bit addresses`,
      'compile it for a 64-bit host (-m64)',
      location,
    );
  }
  return new Linker(module).link(kernel);
}

interface Pending {
  procedure: Procedure;
  routine: Routine;
  body: Body;
  caller?: RankedPlace;
}

class Linker {
  private readonly program: Program = {
    procedures: [],
    operations: [],
    registers: [],
    variables: [],
    addressed: new Map(),
  };
  private readonly pending: Pending[] = [];
  private readonly bodies = new Map<Routine, Body>();
  private readonly copies = new Map<Routine, Map<Place | undefined, Procedure>>();
  private readonly used = new Set<Variable>();
  private readonly readOpcode = onceEach((opcode: string) => {
    const parts = splitOpcode(opcode);
    return { parts, work: workOf(parts), mayHaveResult: !WITHOUT_RESULT.test(opcode) };
  });
  private readonly places: Places;
  private line = 0;

  constructor(private readonly module: Module) {
    this.places = new Places(module);
  }

  link(kernel: Routine): Program {
    this.procedureOf(kernel);
    for (const pending of this.pending) this.fill(pending);
    return { ...this.program, variables: [...this.used].sort((a, b) => a.line - b.line) };
  }

  /** A library's function is copied for each of the user's lines that calls it, so that it can name that line. */
  private procedureOf(routine: Routine, calledAt?: RankedPlace): Procedure | undefined {
    const body = this.bodies.get(routine) ?? routine.body?.();
    if (!body) return undefined;
    this.bodies.set(routine, body);
    const own = this.places.of(body.statements.find(({ position }) => position)?.position, routine.line);
    const caller = calledAt && Places.prefersCaller(own, calledAt) ? calledAt : undefined;

    const copies = this.copies.get(routine) ?? new Map<Place | undefined, Procedure>();
    this.copies.set(routine, copies);
    let procedure = copies.get(caller?.place);
    if (!procedure) {
      const { name, isKernel } = routine;
      const empty = { operations: [], parameters: [], results: [], registers: [] };
      procedure = { name, isKernel, ...empty, frame: new Map(), frameBytes: 0 };
      copies.set(caller?.place, procedure);
      this.program.procedures.push(procedure);
      this.pending.push({ procedure, routine, body, caller });
    }
    return procedure;
  }

  private fill({ procedure, routine, body, caller }: Pending): void {
    const { registers } = this.program;
    const names = new Names(procedure, routine, {
      newRegister: (bits) => (registers[registers.length] = { id: registers.length, bits }),
      lookUp: (name, offset) => this.lookUp(name, offset),
      use: (variable) => this.use(variable),
    });
    const valueOf = ({ name }: Variable): Value => names.value(named(name), body.scope);
    procedure.parameters = routine.parameters.map(valueOf);
    procedure.results = routine.results.map(valueOf);

    const first = this.program.operations.length;
    let place = caller;
    for (const statement of body.statements) {
      this.line = statement.line;
      // Where a chain of inlined calls is broken, the user's last line is the best that is known.
      const own = caller ?? this.places.of(statement.position, statement.line);
      if (!place || !Places.prefersCaller(own, place)) place = own;
      const operation = this.operation(statement, names, procedure, place);
      if (operation.name === 'bra') operation.instruction.target = first + (operation.targets?.[0] ?? 0);
      procedure.operations.push(operation);
      this.program.operations.push(operation);
    }
  }

  private operation(
    statement: Statement,
    names: Names,
    procedure: Procedure,
    ranked: RankedPlace,
  ): Operation {
    const { opcode, scope } = statement;
    const { parts, work, mayHaveResult } = this.readOpcode(opcode);

    const targets = parts.name === 'bra' || parts.name === 'brx' ? this.targets(statement) : undefined;
    const call = parts.name === 'call' ? this.call(statement, names, ranked) : undefined;
    const written = call ? [] : targets ? statement.operands.slice(0, -1) : statement.operands;
    const operands = written.map((operand) => names.value(operand, scope));
    const guard = statement.guard && names.value(named(statement.guard.name, statement.guard.negated), scope);
    if (guard && (guard.kind !== 'register' || guard.register.bits !== 1))
      this.refuse('the guard is not a predicate register');

    const hasResult = operands[0]?.kind !== 'address' && mayHaveResult;
    const results = call?.results ?? operands.slice(0, hasResult ? 1 : 0);
    const accumulates = parts.name === 'wgmma';
    const sources = call ? [call.pointer, ...call.args] : operands.slice(accumulates ? 0 : results.length);
    const { place } = ranked;
    const instruction: Instruction = {
      index: this.program.operations.length,
      opcode,
      name: parts.name,
      type: parts.type || undefined,
      guarded: guard !== undefined,
      noUnroll: statement.noUnroll,
      reads: registersIn([guard, ...sources]),
      writes: registersIn(results),
      immediates: operands.flatMap((operand) =>
        operand.kind === 'integer' || operand.kind === 'float' ? Number(operand.value) : [],
      ),
      work,
      sharedBytes: sharedOperandBytes(parts, operands[1]?.kind !== 'vector'),
      target: undefined,
      polls: undefined,
      vectorizedInto: undefined,
      location: place.location,
      sourceText: place.sourceText,
    };
    const { name, modifiers, types, type, bits, vector } = parts;
    return {
      name,
      modifiers,
      types,
      type,
      bits,
      vector,
      instruction,
      place,
      procedure,
      guard,
      operands,
      targets,
      call,
      vectorized: undefined,
    };
  }

  private targets({ opcode, operands, scope }: Statement): number[] {
    const last = operands.at(-1);
    const name = last?.kind === 'name' ? last.name : '';
    const labels = opcode.startsWith('brx') ? labelled(scope, ({ targets }) => targets.get(name)) : undefined;
    return (labels?.filter(Boolean) ?? [name]).map(
      (label) =>
        labelled(scope, (outer) => outer.labels.get(label)) ??
        this.refuse(`the label ${quote(label)} is not defined`),
    );
  }

  private call({ operands, scope }: Statement, names: Names, place: RankedPlace): Call {
    const at = operands.findIndex((operand) => operand.kind === 'name');
    const callee = operands[at] as Operand | undefined;
    if (callee?.kind !== 'name') this.refuse('the call names no function');
    const [results, args] = [operands[at - 1], operands[at + 1]].map((list: Operand | undefined) =>
      list?.kind === 'list' ? itemsOf(names.value(list, scope)) : [],
    );
    const routine = this.module.functions.get(callee.name);
    if (routine) return { name: callee.name, procedure: this.procedureOf(routine, place), results, args };
    // OptiX supplies functions that no module declares.
    if (!names.declares(callee.name, scope)) return { name: callee.name, results, args };
    return { name: 'through a pointer', pointer: names.value(callee, scope), results, args };
  }

  private lookUp(name: string, offset: number): Value {
    const variable = this.module.variables.get(name);
    if (variable) {
      this.use(variable);
      return { kind: 'variable', variable, offset };
    }
    if (this.takeAddress(name)) return { kind: 'function', name };
    if (name[0] !== '%') this.refuse(`${quote(name)} is not declared`);
    if (!SPECIAL_REGISTER.test(name)) this.refuse(`the register ${quote(name)} is not declared`);
    return { kind: 'special', name: name.slice(1) };
  }

  /** An initializer may hold the addresses of other variables and of functions. */
  private use(first: Variable): void {
    const variables = [first];
    for (const variable of variables) {
      if (this.used.has(variable)) continue;
      this.used.add(variable);
      for (const item of variable.initial ?? []) {
        const name = /(?:^|\()([A-Za-z_$][\w$]*)(?![\w$(])/.exec(item)?.[1];
        const other = name && !this.takeAddress(name) && this.module.variables.get(name);
        if (other) variables.push(other);
      }
    }
  }

  private takeAddress(name: string): boolean {
    const routine = this.module.functions.get(name);
    const procedure = routine && !routine.isKernel && this.procedureOf(routine);
    if (procedure) this.program.addressed.set(name, procedure);
    return routine !== undefined;
  }

  private refuse(message: string): never {
    fail('syntax', message, RECOMPILE, { file: this.module.file, line: this.line });
  }
}

function named(name: string, negated = false): Operand {
  return { kind: 'name', name, negated, offset: 0 };
}
