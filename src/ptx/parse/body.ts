import { onceEach } from '../../base/lazy.js';
import { lineCounter } from '../../base/line-counter.js';
import { malformed } from './malformed.js';
import { parseOperands } from './operands.js';
import type { Body, Operand, Outline, Position, Scope, Statement } from './syntax.js';
import { bitsOf } from './types.js';
import { parseVariables } from './variables.js';

const LOC =
  /\.loc\s+(\d+)\s+(\d+)\s+(\d+)(?:\s*,\s*function_name[^,;]+,\s*inlined_at\s+(\d+)\s+(\d+)\s+(\d+))?/;
const DECLARATION = /^\.(?:reg|param|shared|local|global|const|extern|align)\b/;
/** Directives that end with a semicolon. Any other, known or not, ends with its line. */
const TERMINATED = `${DECLARATION.source.slice(1)}|\\.(?:pragma|branchtargets|calltargets|callprototype)\\b`;
const PIECE = new RegExp(
  String.raw`(\s*)(?:([{}])|([\w$%]+)\s*:(?!:)|(?!${TERMINATED})(${LOC.source.replace(/\((?!\?)/g, '(?:')}|\.[a-z][^\n;]*)|([^;]*)(;|$))`,
  'y',
);
const INSTRUCTION = /^(?:@\s*(!?)\s*([\w$%]+)\s+)?([a-z]\w*(?:\s*\.\w+(?:::\w+)*)*)(?![\w.:])([^]*)$/;
const TYPE_LIKE = /\.([busf]\d+)(?![\w:])/g;
const DEEPEST_SCOPE = 1000;

/** The statements between a function's braces. */
export function parseBody(text: string, file: string, firstLine: number): Body {
  const statements: Statement[] = [];
  const scopes = [newScope()];
  const lineAt = lineCounter(text);
  const positions = new Map<string, Position>();
  const readOpcode = onceEach(opcodeOf);
  const known = new Map<string, Operand>();
  let position: Position | undefined;
  let lastLabel = '';
  let noUnroll: true | undefined;

  for (let at = 0; at < text.length;) {
    PIECE.lastIndex = at;
    const [whole, space, brace, label, directive, code, semicolon] = PIECE.exec(text) as RegExpExecArray;
    const line = firstLine - 1 + lineAt(at + space.length);
    const scope = scopes[scopes.length - 1];
    at += whole.length;
    if (brace === '{' && scopes.length < DEEPEST_SCOPE) scopes.push(newScope(scope));
    else if (brace === '}' && scopes.length > 1) scopes.pop();
    else if (brace || (code && !semicolon)) malformed(whole, { file, line });
    else if (label) scope.labels.set((lastLabel = label), statements.length);
    else if (directive) position = parsePosition(directive, positions) ?? position;
    else if (code.startsWith('.branchtargets')) scope.targets.set(lastLabel, code.split(/[\s,]+/).slice(1));
    else if (DECLARATION.test(code)) declare(code, scope, file, line);
    else if (/^\.[a-z]/.test(code)) noUnroll ??= /^\.pragma\s+"nounroll"/.test(code) || undefined;
    else if (code) {
      const [, not, predicate, written, rest] = INSTRUCTION.exec(code) ?? [];
      const opcode = written && readOpcode(written);
      const operands = opcode && parseOperands(rest, known);
      if (!opcode || !operands) malformed(code, { file, line });
      const guard = predicate ? { name: predicate, negated: not === '!' } : undefined;
      statements.push({ opcode, guard, operands, scope, line, position, noUnroll });
      noUnroll = undefined;
    }
  }
  return { statements, scope: scopes[0] };
}

/** Leaves out opcodes, and registers as compilers name them, which are most of the words. */
const NAME = /(?<![\w$%.])(?!%[a-z]{1,2}\d)[A-Za-z_$%][\w$]*(?![\w$.])/g;
const SHARED_DECLARATION = /(?<![\w.:])\.shared(?:::cta)?\s+(?:\.\w+\b\s*(?:\d\w*\s*)?){1,4}[^;.]+(?=;)/g;
const BARRIER = /\bbar(?:rier)?(?:\.cta)?\.(sync|arrive|red)[\w.]*\s+([^;]{1,200});/g;

export function outlineBody(text: string, file: string, firstLine: number): Outline {
  const lineAt = lineCounter(text);
  const [, source, line] = /\.loc\s+(\d+)\s+([1-9]\d*)/.exec(text) ?? [];
  return {
    shared: Array.from(text.matchAll(SHARED_DECLARATION)).flatMap(({ 0: declaration, index }) =>
      parseVariables(declaration, { file, line: firstLine - 1 + lineAt(index) }),
    ),
    names: () => new Set(text.replace(SHARED_DECLARATION, '').match(NAME)),
    barriers: Array.from(text.matchAll(BARRIER), ([, kind, operands]) =>
      Number(operands.split(',')[kind === 'red' ? 1 : 0]),
    ),
    firstPosition: line ? { source: Number(source), line: Number(line) } : undefined,
  };
}

/** Nothing for an opcode with a type that PTX does not have. */
function opcodeOf(written: string): string | undefined {
  const opcode = written.replace(/\s/g, '');
  const types = Array.from(opcode.matchAll(TYPE_LIKE), ([, type]) => type);
  return types.every((type) => bitsOf(type) ?? type === 'b1024') ? opcode : undefined;
}

function newScope(parent?: Scope): Scope {
  return { parent, variables: new Map(), ranges: new Map(), labels: new Map(), targets: new Map() };
}

function declare(code: string, scope: Scope, file: string, line: number): void {
  for (const variable of parseVariables(code, { file, line })) {
    const [name, count] = variable.name.split('<');
    (count ? scope.ranges : scope.variables).set(name, variable);
  }
}

/**
 * A `.loc` names only the nearest call that it was inlined at. That call had a `.loc` of its own before, which
 * `known` remembers, so the chain reaches the kernel. Line 0 means that the compiler made the code up.
 */
function parsePosition(loc: string, known: Map<string, Position>): Position | undefined {
  const match = LOC.exec(loc);
  if (!match || match[2] === '0') return undefined;
  const position: Position = { source: Number(match[1]), line: Number(match[2]) };
  if (match[4]) {
    const call = { source: Number(match[4]), line: Number(match[5]) };
    position.inlinedAt = known.get(match.slice(4).join()) ?? call;
  }
  known.set(match.slice(1, 4).join(), position);
  return position;
}
