import { InputError, type ProblemCode } from '../base/errors.js';
import { quote } from '../base/format.js';
import { LIMITS } from '../base/limits.js';

/** C's precedence, with `**` above it for powers. */
const PRECEDENCE = {
  '||': 1,
  '&&': 2,
  '|': 3,
  '^': 4,
  '&': 5,
  '==': 6,
  '!=': 6,
  '<': 7,
  '<=': 7,
  '>': 7,
  '>=': 7,
  '<<': 8,
  '>>': 8,
  '+': 9,
  '-': 9,
  '*': 10,
  '/': 10,
  '%': 10,
  '**': 11,
} as const;

export type BinaryOperator = keyof typeof PRECEDENCE;
export type UnaryOperator = '-' | '+' | '!' | '~';

/** Where a node stands in its expression's text. */
export interface Span {
  start: number;
  end: number;
}

/** `digits` is the literal without separators or C suffixes, so `BigInt(digits)` is exact for an integer. */
export type Expression = Span &
  (
    | { kind: 'number'; value: number; digits: string }
    | { kind: 'name'; name: string }
    | { kind: 'member'; object: Expression; member: string }
    | { kind: 'index'; object: Expression; index: Expression }
    | { kind: 'call'; name: string; args: Expression[] }
    | { kind: 'cast'; type: string; operand: Expression }
    | { kind: 'unary'; operator: UnaryOperator; operand: Expression }
    | { kind: 'binary'; operator: BinaryOperator; left: Expression; right: Expression }
    | { kind: 'ternary'; condition: Expression; then: Expression; otherwise: Expression }
    | { kind: 'unit'; operand: Expression; unit: string }
  );

const SPACE = /\s*/y;
const NUMBER =
  /(0x[\da-f][\da-f_']*|0b[01][01_']*|(?:\d[\d_']*\.?\d*|\.\d+)(?:e[+-]?\d+)?)(?:(?:ul{0,2}|ll?u?|f)(?![a-z]))?/iy;
const NAME = /[A-Za-z_]\w*/y;
const OPERATOR = /\|\||&&|==|!=|<=|>=|<<|>>|\*\*|[|^&<>+\-*/%]/y;
const UNARY = /[-+!~]/y;
const UNIT = /[A-Za-zµμ]+(?:\/s(?:ec)?\b)?|%(?=\s*$)/y;
const INTEGER_TYPE =
  /(?:(?:std::)?(?:unsigned|signed|long|short|char|int|uint|size_t|ptrdiff_t|u?int(?:8|16|32|64)_t)\b\s*){1,4}/
    .source;
const CAST = new RegExp(`\\(\\s*(${INTEGER_TYPE})\\)|static_cast\\s*<\\s*(${INTEGER_TYPE})>`, 'y');

/**
 * Parses a C expression. With `units`, a word after a product is its unit: `2 * 24 KiB + 128` is
 * `((2 * 24) KiB) + 128`, and `1/3 ms` is a third of a millisecond.
 */
export function parseExpression(text: string, { units = false } = {}): Expression {
  return new Parser(text, units).whole();
}

/** Fails with a problem that underlines `span` in the expression `text`. */
export function failAt(text: string, span: Span, code: ProblemCode, message: string, hint?: string): never {
  const excerpt = { text, start: span.start, length: Math.max(1, span.end - span.start) };
  throw new InputError({ code, message, hint, excerpt });
}

class Parser {
  private at = 0;
  private depth = 0;

  constructor(
    private readonly text: string,
    private readonly units: boolean,
  ) {}

  whole(): Expression {
    if (this.text.length > LIMITS.expressionLength)
      this.refuse(`longer than ${LIMITS.expressionLength} characters`);
    const expression = this.ternary();
    if (this.skipSpace() < this.text.length) this.unexpected('an operator');
    return expression;
  }

  private ternary(): Expression {
    const start = this.skipSpace();
    const condition = this.binary(1);
    if (!this.take('?')) return condition;
    const then = this.nested(() => this.ternary());
    this.expect(':');
    const otherwise = this.nested(() => this.ternary());
    return { kind: 'ternary', condition, then, otherwise, start, end: otherwise.end };
  }

  private binary(weakest: number): Expression {
    const start = this.skipSpace();
    let left = this.unary();
    for (;;) {
      const unit = this.units && weakest <= PRECEDENCE['*'] && this.match(UNIT);
      if (unit) {
        left = { kind: 'unit', operand: left, unit: unit[0], start, end: this.at };
        continue;
      }
      const before = this.at;
      const operator = this.match(OPERATOR)?.[0] as BinaryOperator | undefined;
      if (!operator || PRECEDENCE[operator] < weakest) {
        this.at = before;
        return left;
      }
      const right = this.nested(() => this.binary(PRECEDENCE[operator] + (operator === '**' ? 0 : 1)));
      left = { kind: 'binary', operator, left, right, start, end: this.at };
    }
  }

  private unary(): Expression {
    const start = this.skipSpace();
    const operator = this.match(UNARY)?.[0] as UnaryOperator | undefined;
    // The pattern of a cast takes milliseconds to compile.
    const mayBeCast = this.text[start] === '(' || this.text.startsWith('static_cast', start);
    const cast = mayBeCast ? this.match(CAST) : undefined;
    if (!operator && !cast) return this.postfix();
    const operand = this.nested(() => this.binary(PRECEDENCE['**']));
    if (operator) return { kind: 'unary', operator, operand, start, end: this.at };
    return { kind: 'cast', type: (cast?.[1] ?? cast?.[2] ?? '').trim(), operand, start, end: this.at };
  }

  private postfix(): Expression {
    const start = this.skipSpace();
    let object = this.primary();
    for (;;) {
      if (this.take('[')) {
        const index = this.closedBy(']');
        object = { kind: 'index', object, index, start, end: this.at };
      } else if (this.take('.')) {
        const member = this.match(NAME)?.[0] ?? this.unexpected('a name');
        object = { kind: 'member', object, member, start, end: this.at };
      } else return object;
    }
  }

  private primary(): Expression {
    const start = this.skipSpace();
    if (this.take('(')) return this.closedBy(')');
    const digits = this.match(NUMBER)?.[1].replace(/[_']/g, '');
    if (digits) return { kind: 'number', value: Number(digits), digits, start, end: this.at };
    const name = this.match(NAME)?.[0] ?? this.unexpected('a number or a name');
    if (!this.take('(')) return { kind: 'name', name, start, end: this.at };
    const args: Expression[] = [];
    do args.push(this.nested(() => this.ternary()));
    while (this.take(','));
    this.expect(')');
    return { kind: 'call', name, args, start, end: this.at };
  }

  private closedBy(bracket: string): Expression {
    const inner = this.nested(() => this.ternary());
    this.expect(bracket);
    return inner;
  }

  private nested(parse: () => Expression): Expression {
    if (++this.depth > LIMITS.expressionDepth) this.refuse(`nested more than ${LIMITS.expressionDepth} deep`);
    const expression = parse();
    this.depth--;
    return expression;
  }

  /** The position of the next token. The cursor stays put, so that spans end where their last token does. */
  private skipSpace(): number {
    SPACE.lastIndex = this.at;
    SPACE.test(this.text);
    return SPACE.lastIndex;
  }

  private match(token: RegExp): RegExpExecArray | undefined {
    token.lastIndex = this.skipSpace();
    const found = token.exec(this.text);
    if (found) this.at = token.lastIndex;
    return found ?? undefined;
  }

  private take(mark: string): boolean {
    const at = this.skipSpace();
    if (this.text[at] === mark) this.at = at + 1;
    return this.text[at] === mark;
  }

  private expect(mark: string): void {
    if (!this.take(mark)) this.unexpected(quote(mark));
  }

  private unexpected(wanted: string): never {
    const start = this.skipSpace();
    const token = /^\w+|^./su.exec(this.text.slice(start))?.[0];
    const message = `${token ? `unexpected ${quote(token)} in` : 'unexpected end of'} ${quote(this.text)}`;
    failAt(this.text, { start, end: start + (token?.length ?? 0) }, 'syntax', message, `expected ${wanted}`);
  }

  private refuse(reason: string): never {
    const hint = 'name its parts under "params" or "let"';
    throw new InputError({ code: 'limit', message: `the expression is ${reason}`, hint });
  }
}
