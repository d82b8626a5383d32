import { roundUp } from '../../base/arithmetic.js';
import type { Operand, Routine, Scope, Variable } from '../parse/syntax.js';
import { bitsOf } from '../parse/types.js';
import type { Procedure, Register, RegisterValue, Value } from './operation.js';

const COMPONENTS = 'xyzwrgba';

export interface Outside {
  newRegister: (bits: number) => Register;
  /** What a name means when the procedure does not declare it. */
  lookUp: (name: string, offset: number) => Value;
  use: (variable: Variable) => void;
}

/** Resolves the names in one procedure's operands. */
export class Names {
  private readonly registers = new Map<Variable, Map<string, Register>>();
  private readonly values = new Map<Operand, { scope: Scope; value: Value }>();
  private readonly signature: Map<string, Variable>;

  constructor(
    private readonly procedure: Procedure,
    { parameters, results }: Routine,
    private readonly outside: Outside,
  ) {
    this.signature = new Map([...parameters, ...results].map((variable) => [variable.name, variable]));
  }

  value(operand: Operand, scope: Scope): Value {
    if ('items' in operand)
      return { kind: operand.kind, items: operand.items.map((item) => this.value(item, scope)) };
    if (operand.kind !== 'name') return operand;
    const known = this.values.get(operand);
    if (known?.scope === scope) return known.value;
    const value = this.named(operand, scope);
    this.values.set(operand, { scope, value });
    return value;
  }

  private named({ name, negated, offset }: Operand & { kind: 'name' }, scope: Scope): Value {
    if (name === '_') return { kind: 'sink' };
    const dot = name.indexOf('.');
    const [stem, component] = [
      dot < 0 ? name : name.slice(0, dot),
      dot < 0 ? undefined : name.slice(dot + 1),
    ];
    const variable = this.declaration(stem, scope);
    if (!variable) return this.outside.lookUp(name, offset);
    if (variable.space !== 'reg') return this.variable(variable, offset);

    const element = (index: number): RegisterValue => {
      const register = this.register(variable, index === 0 ? stem : `${stem}.${index}`);
      return { kind: 'register', register, negated, offset };
    };
    if (variable.vector === 1) return component ? { ...element(0), selector: component } : element(0);
    if (component)
      return COMPONENTS.includes(component)
        ? element(COMPONENTS.indexOf(component) % 4)
        : { kind: 'unreadable' };
    return { kind: 'vector', items: Array.from({ length: variable.vector }, (_, index) => element(index)) };
  }

  declares(name: string, scope: Scope): boolean {
    return this.declaration(name, scope) !== undefined;
  }

  private declaration(name: string, innermost: Scope): Variable | undefined {
    for (let scope: Scope | undefined = innermost; scope; scope = scope.parent) {
      const found = scope.variables.get(name) ?? rangeOf(name, scope);
      if (found) return found;
    }
    return this.signature.get(name);
  }

  private register(declaration: Variable, name: string): Register {
    let named = this.registers.get(declaration);
    if (!named) this.registers.set(declaration, (named = new Map()));
    let register = named.get(name);
    if (!register) {
      named.set(name, (register = this.outside.newRegister(bitsOf(declaration.type) as number)));
      this.procedure.registers.push(register);
    }
    return register;
  }

  private variable(variable: Variable, offset: number): Value {
    const { procedure } = this;
    if (procedure.isKernel && this.signature.get(variable.name) === variable)
      return { kind: 'variable', variable, offset };
    if (variable.space !== 'local' && variable.space !== 'param') {
      this.outside.use(variable);
      return { kind: 'variable', variable, offset };
    }
    if (!procedure.frame.has(variable)) {
      const start = roundUp(procedure.frameBytes, Math.max(variable.align, 4));
      procedure.frame.set(variable, start);
      procedure.frameBytes = start + variable.bytes;
    }
    return { kind: 'variable', variable, owner: procedure, offset };
  }
}

/** `%r12` belongs to `%r<24>`, or to `%r1<4>`. */
function rangeOf(name: string, { ranges }: Scope): Variable | undefined {
  for (let end = name.length - 1; name[end] >= '0' && name[end] <= '9'; end--) {
    const range = ranges.get(name.slice(0, end));
    if (range) return range;
  }
  return undefined;
}

/** What a label stands for in the nearest scope that has it. */
export function labelled<T>(innermost: Scope, find: (scope: Scope) => T | undefined): T | undefined {
  for (let scope: Scope | undefined = innermost; scope; scope = scope.parent) {
    const found = find(scope);
    if (found !== undefined) return found;
  }
  return undefined;
}
