import type { Argument, Kernel } from '../kernel/kernel.js';
import { roundUp } from '../language/arithmetic.js';
import { fail } from '../language/errors.js';
import { plural, quote } from '../language/format.js';
import { floatBits } from './instructions/number-formats.js';
import type { AddressMap } from './machine/address-map.js';
import { describeParameters, type Parameter } from './parameters.js';

const POINTER = /^ptr(?:\s*\+\s*(\d+))?$/;
const TYPED = /^([usif])(8|16|32|64):(.*)$/;
const INTEGER = /^([+-]?)(\d+|0x[\da-f]+)$/i;
const WORDS: Readonly<Record<string, string>> = {
  inf: 'Infinity',
  '-inf': '-Infinity',
};
/** Stands for a value that is not known, and so counts as data. */
const UNKNOWN = 'unknown';

/** Writes a launch's arguments into the kernel's parameters, and makes a buffer for each `ptr`. */
export function bindArguments(kernel: Kernel, parameters: Parameter[], addresses: AddressMap): void {
  const args = kernel.args ?? [];
  const refuse = (code: 'missing' | 'bad-value', message: string): never =>
    fail(code, message, describeParameters(kernel, parameters), kernel.origin?.locate?.(['args']));

  const needed = neededCount(parameters);
  if (args.length < needed || args.length > parameters.length) {
    const takes = plural(args.length < needed ? needed : parameters.length, 'argument');
    const given = args.length === 1 ? '1 is' : `${args.length || 'none'} ${args.length ? 'are' : 'is'}`;
    refuse(kernel.args ? 'bad-value' : 'missing', `${quote(kernel.name)} takes ${takes}, and ${given} given`);
  }

  parameters.forEach((parameter, index) => {
    const { variable } = parameter;
    const complain = (problem: string): never => refuse('bad-value', `argument ${index + 1} ${problem}`);
    const writer = new Writer(addresses, addresses.of(variable), `arg${index + 1}`, complain);
    const argument = args[index] ?? 'ptr';
    if (variable.isArray) writer.structure(argument, parameter);
    else if (Array.isArray(argument)) complain(`is a list, but its parameter is one ${variable.type}`);
    else writer.value(String(argument), 0, scalarType(String(argument), parameter));
  });
}

/** Parameters at the end that the PTX marks as pointers may be left out. */
function neededCount(parameters: Parameter[]): number {
  return parameters.findLastIndex(({ variable }) => !variable.isPointer) + 1;
}

function scalarType(text: string, { variable, fields }: Parameter): string {
  const typed = TYPED.exec(text);
  return typed?.[1] === 'f' ? `f${variable.bytes * 8}` : (fields.get(0) ?? variable.type);
}

class Writer {
  private field = 0;

  constructor(
    private readonly addresses: AddressMap,
    private readonly base: number,
    private readonly name: string,
    private readonly complain: (problem: string) => never,
  ) {}

  /** Lays the fields out as C does. What is left at the end is unknown. */
  structure(argument: Argument, { variable, fields }: Parameter): void {
    if (argument === UNKNOWN) return;
    let end = 0;
    for (const item of flatten(argument)) {
      const type = fieldType(item, end, fields, variable.bytes);
      const bytes = Number(type.slice(1)) / 8;
      const offset = roundUp(end, bytes);
      end = offset + bytes;
      this.field++;
      if (end > variable.bytes) this.complain(`has more fields than fit its ${variable.bytes} bytes`);
      this.value(item, offset, type);
    }
    const missed = [...fields.keys()].filter((offset) => offset >= end);
    if (missed.length > 0)
      this.complain(`has fields for ${end} bytes, but the kernel reads one at byte ${Math.min(...missed)}`);
  }

  value(written: string, offset: number, type: string): void {
    const text = TYPED.exec(written)?.[3] ?? written;
    if (text === UNKNOWN) return;
    const bits = Number(type.slice(1));
    const value = this.bitsOf(Object.hasOwn(WORDS, text) ? WORDS[text] : text, type, bits);
    this.addresses.constants.writeInteger(this.base + offset, bits / 8, value);
  }

  private bitsOf(text: string, type: string, bits: number): bigint {
    const pointer = POINTER.exec(text);
    if (pointer) {
      if (bits !== 64 || type[0] === 'f') this.complain(`is ptr, but its parameter is ${type}`);
      const buffer = this.addresses.addBuffer(this.field ? `${this.name}.${this.field}` : this.name);
      return BigInt(buffer.base) + BigInt(pointer[1] ?? 0);
    }
    const number = Number(text);
    if (Number.isNaN(number) || text.trim() === '')
      this.complain(`is ${quote(text)}, which is neither ptr nor a number`);
    if (type[0] === 'f') return floatBits(number, type);

    const integer = INTEGER.exec(text);
    if (!integer && !Number.isInteger(number)) {
      if (type[0] === 'b' && bits >= 16) return floatBits(number, `f${bits}`);
      this.complain(`is ${text}, but its parameter is an integer (${type})`);
    }
    const value = integer ? BigInt(integer[2]) * (integer[1] === '-' ? -1n : 1n) : BigInt(number);
    if (value !== BigInt.asIntN(bits, value) && value !== BigInt.asUintN(bits, value))
      this.complain(`is ${text}, which does not fit ${bits} bits`);
    return value;
  }
}

function flatten(argument: Argument): string[] {
  return Array.isArray(argument) ? argument.flatMap(flatten) : [String(argument)];
}

/** The type given with a field, or the one that the kernel reads there, or else `int` or `float`. */
function fieldType(text: string, end: number, fields: Map<number, string>, bytes: number): string {
  const typed = TYPED.exec(text);
  if (typed) return `${typed[1] === 'f' ? 'f' : 's'}${typed[2]}`;
  if (POINTER.test(text)) return 'u64';
  const readAt = (size: number): string | undefined => {
    const type = fields.get(roundUp(end, size));
    return type?.slice(1) === String(8 * size) ? type : undefined;
  };
  const read = readAt(1) ?? readAt(2) ?? readAt(4) ?? readAt(8);
  if (read) return read;
  if (bytes - end === 1) return 'u8';
  const size = bytes - end < 4 ? 16 : Math.abs(Number(text)) >= 2 ** 32 ? 64 : 32;
  return `${Number.isInteger(Number(text)) ? 's' : 'f'}${size}`;
}
