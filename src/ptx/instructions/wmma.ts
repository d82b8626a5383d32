import { firstLane } from '../../warp/lanes.js';
import { MATRIX_ROW_BYTES, MATRIX_ROWS } from '../../warp/banks.js';
import type { AccessShape } from '../machine/meter.js';
import type { AddressPattern } from '../machine/patterns.js';
import { unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import type { Slot, Step } from '../machine/warp.js';
import type { Operation } from '../program/operation.js';
import { isMatrixProduct, matrixShape } from '../program/work.js';
import { addressing, both, type Handler } from './addressing.js';
import { type Context, forgetting, inSequence } from './compute.js';
import { measuring } from './measuring.js';
import { addressIn, overwriting } from './memory.js';

/** A matrix as it lies in memory: in rows or in columns, both called lines. */
interface Matrix {
  lines: number;
  lineBytes: number;
}

type Spot = [line: number, byte: number];

/** The requests that move a matrix: where each starts, and where each lane is from there. */
interface Tiling extends Pick<AccessShape, 'op' | 'width' | 'matrices'> {
  starts: Spot[];
  spotOf: (lane: number) => Spot;
}

const QUAD = 4;
const LARGEST_MATRIX = 4096;

/**
 * PTX hides how `wmma` spreads a matrix over the lanes. The SASS uses the fragments of `mma`: four
 * lanes to a line and eight lines to a request, or `ldmatrix` for 8- and 16-bit operands in shared memory.
 */
export function decodeWmma(operation: Operation, context: Context): Step | undefined {
  if (isMatrixProduct(operation)) return forgetting(operation, context);
  const { modifiers, bits, operands } = operation;
  const { m, n, k } = matrixShape(operation) ?? unsupported();
  const role = modifiers.find((modifier) => /^[abcd]$/.test(modifier)) ?? unsupported();
  const [rows, columns] = role === 'a' ? [m, k] : role === 'b' ? [k, n] : [m, n];
  const isColumnMajor = modifiers.includes('col');
  const [lines, length] = isColumnMajor ? [columns, rows] : [rows, columns];
  const matrix = { lines, lineBytes: (length * bits) / 8 };
  if (lines < 1 || matrix.lineBytes < QUAD || lines * matrix.lineBytes > LARGEST_MATRIX) unsupported();
  const stride = context.slots.source(operands[2] ?? { kind: 'integer', value: BigInt(length) }, 'u32');

  const op = modifiers[0] === 'load' ? 'load' : 'store';
  const isOperand = role === 'a' || role === 'b';
  const plain =
    !isOperand && isColumnMajor
      ? transposedFragments(matrix, op, bits / 8)
      : fragments(matrix, op, isOperand ? Math.max(4, bits / 8) : bits / 4);
  const usesLdmatrix = isOperand && bits <= 16 && matrix.lineBytes % MATRIX_ROW_BYTES === 0;
  const inShared = requesting(operation, usesLdmatrix ? matrixLoads(matrix) : plain, stride, false, context);
  const elsewhere = requesting(operation, plain, stride, true, context);
  const step = addressing(addressIn(operation, context), (warp, request, space) =>
    (space === 'shared' ? inShared : elsewhere)(warp, request, space),
  );
  return inSequence([step, forgetting(operation, context)]);
}

function requesting(
  operation: Operation,
  tiling: Tiling,
  stride: Slot,
  inPtx: boolean,
  context: Context,
): Handler {
  const { op, width, matrices, starts, spotOf } = tiling;
  const shape: AccessShape = { op, width, matrices, inPtx, inSass: true };
  const measure = measuring(operation, shape, context);
  const handle = both(op === 'store' ? overwriting(width) : undefined, measure);
  const rows = -1 >>> (LANES - (matrices ?? 4) * MATRIX_ROWS);
  let last: { pitch: number; pattern: AddressPattern } | undefined;
  return (warp, request, space) => {
    const { address } = request;
    const pitch = (warp.word(stride, firstLane(request.mask)) * operation.bits) / 8;
    const offsetOf = ([line, byte]: Spot): number => line * pitch + byte;
    if (last?.pitch !== pitch || !last.pattern.isKept) {
      const offsets = new Float64Array(LANES).map((_, lane) => offsetOf(spotOf(lane)));
      shape.rowBytes = pitch;
      last = { pitch, pattern: warp.launch.patterns.of(offsets, rows | 0) };
    }
    const isStrideUnknown = (warp.unknown[stride.index] & request.mask) !== 0;
    request.hasUniformOffset &&= !isStrideUnknown;
    request.unknownLanes = request.unknownLanes !== 0 || isStrideUnknown ? last.pattern.mask : 0;
    request.mask = last.pattern.mask;
    request.pattern = last.pattern;
    for (const start of starts) {
      request.address = address + offsetOf(start);
      handle(warp, request, space);
    }
  };
}

function fragments({ lines, lineBytes }: Matrix, op: Tiling['op'], widest: number): Tiling {
  const width = Math.min(widest, lineBytes / QUAD);
  const starts = spots(lines / MATRIX_ROWS, lineBytes / (QUAD * width), (down, across) => [
    down * MATRIX_ROWS,
    across * QUAD * width,
  ]);
  return { op, width, starts, spotOf: (lane) => [Math.floor(lane / QUAD), (lane % QUAD) * width] };
}

/** An accumulator's lanes hold pairs of neighbouring columns, which lie on different lines here. */
function transposedFragments({ lines, lineBytes }: Matrix, op: Tiling['op'], width: number): Tiling {
  const starts = spots(lines / QUAD, lineBytes / (MATRIX_ROWS * width), (down, across) => [
    (down >> 1) * MATRIX_ROWS + (down & 1),
    across * MATRIX_ROWS * width,
  ]);
  return { op, width, starts, spotOf: (lane) => [2 * (lane % QUAD), Math.floor(lane / QUAD) * width] };
}

function matrixLoads({ lines, lineBytes }: Matrix): Tiling {
  const tiles = (lines / MATRIX_ROWS) * (lineBytes / MATRIX_ROW_BYTES);
  const spotOf = (row: number): Spot => [row % lines, Math.floor(row / lines) * MATRIX_ROW_BYTES];
  const starts = spots(Math.ceil(tiles / 4), 1, (request) => spotOf(request * LANES));
  return {
    op: 'ldmatrix',
    width: MATRIX_ROW_BYTES,
    matrices: tiles >= 4 ? 4 : tiles >= 2 ? 2 : 1,
    starts,
    spotOf,
  };
}

function spots(down: number, across: number, spotAt: (down: number, across: number) => Spot): Spot[] {
  return Array.from({ length: down * across }, (_, i) => spotAt(i % down, Math.floor(i / down)));
}
