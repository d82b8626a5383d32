import { collecting } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { type Expression, parseExpression } from '../../schema/expression.js';
import type { Operand } from './syntax.js';

const NAME = /^(!?)\s*([A-Za-z_$%][\w$]*(?:\.\w+)?)\s*([+-][^]*)?$/;
/** Numbers with operators between them, whether or not `constant` has those operators. */
const CONSTANT_EXPRESSION =
  /^(?:[\s(+!~-]*(?:\(\.[su]64\)[\s(]*)?(?:\d[\w.]*|WARP_SZ)[\s)]*(?:[*/%<>=&|^?:]+|(?=[!+-])|$))+(?<=[\w)])$/;
const ELEMENT_OR_NEGATION = /^(?:-\s*[A-Za-z_$%][\w$.]*|[A-Za-z_$%][\w$]*\s*\[[^\]]+\])$/;
const INTEGER = /^(-?)(0[xX][\da-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d*)U?$/;
const HEX_FLOAT = /^(-?)0(?:f([\da-f]{8})|d([\da-f]{16}))$/i;
const DECIMAL_FLOAT = /^-?(?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[+-]?\d+)?$/i;
const GROUPS: Record<string, 'address' | 'vector' | 'list' | undefined> = {
  '[]': 'address',
  '{}': 'vector',
  '()': 'list',
};
const DEEPEST_GROUP = 4;
const UNREADABLE: Operand = { kind: 'unreadable' };

/** Nothing if the text is malformed. `known` has the operands that were read before, by their text. */
export function parseOperands(text: string, known: Map<string, Operand>, depth = 0): Operand[] | undefined {
  const operands: Operand[] = [];
  let start = 0;
  let open = 0;
  for (let at = 0; at <= text.length; at++) {
    const character = text[at];
    if (character === '[' || character === '{' || character === '(') open++;
    else if (character === ']' || character === '}' || character === ')') open--;
    else if (at === text.length || (character === ',' && open === 0)) {
      const item = text.slice(start, at).trim();
      if (item === '' && start === 0 && at === text.length) break;
      if (open !== 0) return undefined;
      const earlier = known.get(item);
      const operand = earlier ?? readOperand(item, known, depth);
      if (!operand) return undefined;
      if (!earlier && !('items' in operand)) known.set(item, operand);
      operands.push(operand);
      start = at + 1;
    }
  }
  return operands;
}

/** One value of an initializer. */
export function parseOperand(text: string): Operand {
  return readOperand(text, new Map(), 0) ?? UNREADABLE;
}

function readOperand(text: string, known: Map<string, Operand>, depth: number): Operand | undefined {
  const name = NAME.exec(text);
  if (name && name[2] !== 'WARP_SZ') {
    const offset = name[3] ? constant(name[3].replace(/^\+\s*/, '')) : 0n;
    if (offset === undefined) return CONSTANT_EXPRESSION.test(name[3]) ? UNREADABLE : undefined;
    return {
      kind: 'name',
      name: name[2],
      negated: name[1] === '!',
      offset: Number(BigInt.asIntN(64, offset)),
    };
  }
  const kind = GROUPS[text[0] + text.at(-1)];
  const value = kind && (kind !== 'list' || /[,%]/.test(text)) ? undefined : constant(text);
  if (value !== undefined)
    return { kind: 'integer', value: value < 0n ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value) };
  const literal = parseFloatLiteral(text);
  if (literal) return literal;
  if (CONSTANT_EXPRESSION.test(text) || ELEMENT_OR_NEGATION.test(text)) return UNREADABLE;
  if (depth === DEEPEST_GROUP || !(kind ?? text.includes('|'))) return undefined;
  const items = parseOperands(kind ? text.slice(1, -1) : text.replace('|', ','), known, depth + 1);
  return items && (items.length > 0 || kind === 'list') ? { kind: kind ?? 'pair', items } : undefined;
}

function parseFloatLiteral(text: string): Operand | undefined {
  const hex = HEX_FLOAT.exec(text);
  if (!hex) return DECIMAL_FLOAT.test(text) ? { kind: 'float', value: Number(text) } : undefined;
  const bits = hex[2] ? 32 : 64;
  const literal = BigInt(`0x${hex[2] ?? hex[3]}`) ^ (hex[1] ? 1n << BigInt(bits - 1) : 0n);
  const { buffer } = BigUint64Array.of(literal);
  const [value] = hex[2] ? new Float32Array(buffer) : new Float64Array(buffer);
  return { kind: 'float', value, literal: { bits, value: literal } };
}

/** An integer, or the constant expression that inline assembly may have in its place. */
function constant(text: string): bigint | undefined {
  const literal = INTEGER.exec(text);
  if (text.length > LIMITS.expressionLength) return undefined;
  if (literal) return BigInt(literal[2].replace(/^0(?=\d)/, '0o')) * (literal[1] ? -1n : 1n);
  if (HEX_FLOAT.test(text) || DECIMAL_FLOAT.test(text) || text.includes('%')) return undefined;
  const expression = collecting([], () => parseExpression(text));
  return expression && evaluate(expression);
}

function evaluate(node: Expression): bigint | undefined {
  if (node.kind === 'name') return node.name === 'WARP_SZ' ? 32n : undefined;
  if (node.kind === 'number') return INTEGER.test(node.digits) ? constant(node.digits) : undefined;
  if (node.kind === 'unary') {
    const operand = evaluate(node.operand);
    if (operand === undefined) return undefined;
    return { '-': -operand, '+': operand, '~': ~operand, '!': BigInt(!operand) }[node.operator];
  }
  if (node.kind !== 'binary') return undefined;
  const [a, b] = [evaluate(node.left), evaluate(node.right)];
  if (a === undefined || b === undefined) return undefined;
  const results: Record<string, bigint | undefined> = {
    '+': a + b,
    '-': a - b,
    '*': a * b,
    '/': b ? a / b : undefined,
    '<<': a << (b & 63n),
    '>>': a >> (b & 63n),
    '&': a & b,
    '|': a | b,
    '^': a ^ b,
  };
  return results[node.operator];
}
