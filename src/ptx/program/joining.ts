import { groupBy } from '../../language/records.js';
import type { Variable } from '../parse/syntax.js';
import { Alignments } from './alignment.js';
import type { Flow } from './flow.js';
import { addressOf, type Operation, spaceOf, type Value } from './operation.js';
import type { Relevance } from './relevance.js';

/** A shared load or store at a constant distance from a value that others may share. */
interface Candidate {
  operation: Operation;
  /** That value's register, or -1 for a constant address. */
  root: number;
  /** In bytes from an address that is a multiple of `alignment`. */
  start: number;
  end: number;
  alignment: number;
}

const WIDEST = 16;
const WORD = 4;
const ORDERED = /^(?:volatile|relaxed|acquire|release|mmio|async)$/;
const FENCES = new Set([
  'atom',
  'red',
  'membar',
  'fence',
  'cp',
  'stmatrix',
  'ldmatrix',
  'wmma',
  'wgmma',
  'ld',
  'st',
]);
const READS_ONLY = new Set(['ld', 'ldmatrix']);

/**
 * Marks the shared accesses that ptxas joins: neighbours in one straight run whose alignment it can prove. The
 * loads of `a[4 * i]` to `a[4 * i + 3]` are four 4-way conflicts in the PTX, and one clean request in the machine.
 */
export function joinAccesses(
  flows: Flow[],
  relevance: Relevance,
  addressOfVariable: (variable: Variable) => number | undefined,
): void {
  const runs = flows
    .flatMap(({ segments }) => segments.map(({ operations }) => operations))
    .filter((operations) => operations.filter(isJoinable).length > 1);
  if (runs.length === 0) return;
  const relevant = flows
    .flatMap(({ procedure }) => procedure.operations)
    .filter(({ instruction }) => instruction.writes.some((id) => relevance.registers[id]));
  const alignments = new Alignments(relevant, addressOfVariable);
  for (const run of runs)
    joinRun(run, (operation) => candidateOf(operation, relevance, alignments, addressOfVariable));
}

function isJoinable(operation: Operation): boolean {
  const { name, modifiers } = operation;
  return (
    (name === 'ld' || name === 'st') &&
    spaceOf(operation) === 'shared' &&
    !modifiers.some((word) => ORDERED.test(word))
  );
}

function joinRun(run: Operation[], describe: (operation: Operation) => Candidate | undefined): void {
  let open: Candidate[] = [];
  const close = (isClosed: (candidate: Candidate) => boolean): void => {
    const closing = new Set(open.filter(isClosed).map(chunkOf));
    if (closing.size === 0) return;
    const chunks = groupBy(open, chunkOf);
    for (const chunk of closing) joinChunk(chunks.get(chunk) ?? []);
    open = open.filter((candidate) => !closing.has(chunkOf(candidate)));
  };

  for (const operation of run) {
    const next = isJoinable(operation) ? describe(operation) : undefined;
    if (FENCES.has(operation.name) && mayTouchShared(operation))
      close(
        (earlier) =>
          !(READS_ONLY.has(operation.name) && earlier.operation.name === 'ld') && !isApart(earlier, next),
      );
    if (next) open.push(next);
    const { writes } = operation.instruction;
    close(
      ({ root, operation: { guard } }) => writes.includes(root) || writes.includes(guard?.register.id ?? -1),
    );
  }
  close(() => true);
}

function mayTouchShared(operation: Operation): boolean {
  return (spaceOf(operation) ?? 'shared') === 'shared';
}

function isApart(a: Candidate, b: Candidate | undefined): boolean {
  return a.root === b?.root && (a.end <= b.start || b.end <= a.start);
}

function chunkOf({ operation: { name, guard }, root, start }: Candidate): string {
  return `${name} ${root} ${Math.floor(start / WIDEST)} ${guard?.register.id} ${guard?.negated}`;
}

/** A store must fill what it is joined into. A load may fetch a word that is not used. */
function joinChunk(members: Candidate[], width = WIDEST): void {
  if (members.length < 2 || width <= WORD) return;
  const [first] = members;
  const words = new Set(
    members.flatMap(({ start, end }) => (end - start > WORD ? [start, end - WORD] : start)),
  );
  const needed = width / WORD - (first.operation.name === 'ld' && width === WIDEST ? 1 : 0);
  if (first.alignment < width || words.size < needed) {
    for (const half of groupBy(members, ({ start }) => Math.floor(start / (width / 2))).values())
      joinChunk(
        half.filter(({ start, end }) => end - start < width / 2),
        width / 2,
      );
    return;
  }
  first.operation.joined = { width, before: first.start & (width - 1) };
  for (const { operation } of members.slice(1))
    operation.instruction.joinedInto = first.operation.instruction;
}

function candidateOf(
  operation: Operation,
  { writers }: Relevance,
  alignments: Alignments,
  addressOfVariable: (variable: Variable) => number | undefined,
): Candidate | undefined {
  const width = (operation.bits / 8) * operation.vector;
  let base = addressOf(operation);
  if (!base || !('offset' in base) || width < WORD || width >= WIDEST) return undefined;
  let { offset } = base;
  for (let step; base.kind === 'register' && (step = displacement(base.register.id, writers));) {
    [base, offset] = [step.from, offset + step.by];
  }

  const low = alignments.of(base) ?? { bits: 0, residue: 0 };
  const alignment = Math.min(2 ** low.bits, WIDEST);
  const origin = base.kind === 'variable' ? addressOfVariable(base.variable) : low.residue % alignment;
  if (origin === undefined) return undefined;
  const root = base.kind === 'register' ? base.register.id : -1;
  return { operation, root, start: origin + offset, end: origin + offset + width, alignment };
}

/** A register that is only ever another one plus a constant. The other must be set once, and before it. */
function displacement(id: number, writers: Operation[][]): { from: Value; by: number } | undefined {
  if (writers[id].length !== 1) return undefined;
  const [{ name, guard, operands, instruction }] = writers[id];
  const [, from, added] = operands as (Value | undefined)[];
  if (guard || (name !== 'mov' && !(name === 'add' && added?.kind === 'integer'))) return undefined;
  const by = added?.kind === 'integer' ? Number(BigInt.asIntN(32, added.value)) : 0;
  if (from?.kind === 'variable') return { from, by: by + from.offset };
  if (from?.kind !== 'register') return undefined;
  const sources = writers[from.register.id];
  return sources.length === 1 && sources[0].instruction.index < instruction.index ? { from, by } : undefined;
}
