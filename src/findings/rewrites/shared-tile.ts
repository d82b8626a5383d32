import { maxBy, sum } from '../../base/arithmetic.js';
import { formatCount, formatList, formatSize, plural } from '../../base/format.js';
import { totalSmem } from '../../kernel/kernel.js';
import { volume } from '../../schema/dims.js';
import { stepWithinThread, type Touch, touchesOf } from '../threads.js';
import type { Draft } from '../finding.js';
import {
  describeFootprint,
  occupancyWith,
  overheadOf,
  scaled,
  secondsWithTerms,
  smSeconds,
  type Subject,
} from './price.js';
import { type ArrayLoads, loadsByArray } from './array-loads.js';
import { Sharing } from './sharing.js';
import type { Access } from '../../warp/simulation.js';

/** L1 serves repeats too, so a tile and its barriers pay only from this many uses. */
const LEAST_USES = 8;
/** A block's part of an array that is no larger is one tile. A larger one goes through the tile step by step. */
const LARGEST_TILE = 8192;
const LONGEST_STEP = 256;
const SQUARE = 32;
const WAVEFRONT_BYTES = 128;

interface Tile extends ArrayLoads {
  bytes: number;
  /** Its size in elements, or else in bytes. */
  shape: string;
  uses: number;
  isStepped: boolean;
}

/** Global data that a block loads many times. */
export function sharedTile(subject: Subject): (Draft & { seconds: number; isStepped: boolean }) | undefined {
  const { gpu, kernel, execution, time } = subject;
  const arrays = loadsByArray(subject, 'global').filter(({ seconds }) => seconds >= 0.02 * time.seconds);
  const [row, rows] = new Sharing(subject, arrays).extent;
  const square = rows < SQUARE / 2 ? squareTiles(subject, arrays, rows) : undefined;
  const step = square ? SQUARE : Math.min(LONGEST_STEP, row);
  const tiles =
    square ?? arrays.map((loads) => tileOf(subject, loads, step)).filter(({ uses }) => uses >= LEAST_USES);
  const smem = totalSmem(kernel) + sum(tiles, ({ bytes }) => bytes);
  if (
    tiles.length === 0 ||
    smem > gpu.sm.shared.perBlock ||
    occupancyWith(subject, { smem, dynamicSmem: 0 }) === 0
  )
    return undefined;

  const spared = sum(tiles, (tile) => tile.seconds - smSeconds(gpu, wavefrontsWith(tile, subject)));
  const lead = maxBy(tiles, ({ accesses, seconds }) => (square && isBroadcast(accesses) ? 0 : seconds));
  const isStepped = tiles.some((tile) => tile.isStepped);
  const isByColumn = tiles.some(({ accesses }) =>
    accesses.some(({ sectors = 0, requests }) => sectors > 8 * requests && accesses[0].width <= 8),
  );
  const fetched = (execution.footprint?.blockReadBytes ?? Infinity) * (square ? 2 / SQUARE : 1);
  const reread = Math.min(1, fetched / (time.l2Bytes ?? 1));
  // In a loop, constant offsets into the tile replace 64-bit index arithmetic.
  const changed = isStepped ? { ...overheadOf(subject)(0.5), ...scaled(time, ['l2'], reread) } : {};
  return {
    isStepped,
    rule: 'shared-tile',
    severity: 'warning',
    message: square
      ? `A block covers only ${plural(rows, 'row')} of the result, so little of what it loads of ${lead.name} is shared.`
      : `A block loads each element ${formatList(tiles.map(({ name, uses }) => `of ${name} ${formatCount(Math.round(uses))} times`))}.`,
    fix: `${square ? `Give each block ${SQUARE}x${SQUARE} results. ` : ''}${isStepped ? `For every ${step} passes of the loop, let` : 'Let'} the block copy ${formatList(tiles.map(({ name, shape }) => `${shape} of ${name}`))} into a shared-memory tile${isByColumn ? ', along its rows and with one element of padding in each' : ''}, call __syncthreads(), and read the tile. ${describeFootprint(subject, { smem })}`,
    location: maxBy(lead.accesses, ({ requests }) => requests).location,
    seconds: secondsWithTerms(time, { ...changed, l1: (time.terms.l1 ?? 0) - spared }),
  };
}

function isBroadcast(accesses: Access[]): boolean {
  return accesses.every(({ pattern }) => pattern?.kind === 'broadcast');
}

/** A product whose blocks are few rows high: all lanes take the same element of one array, and each its own of the other. */
function squareTiles(
  { execution: { footprint }, blocks, block }: Subject,
  arrays: ArrayLoads[],
  rows: number,
): Tile[] | undefined {
  const [same, own] = [true, false].map((wanted) =>
    arrays.filter(({ accesses }) => isBroadcast(accesses) === wanted),
  );
  if (same.length !== 1 || own.length !== 1 || same[0].requests !== own[0].requests) return undefined;
  const [ofSame, ofOwn] = [same, own].map(([{ name }]) => footprint?.arrays[name]);
  if (!ofSame || !ofOwn || ofOwn.blockReadBytes < SQUARE * ofOwn.readBytes) return undefined;
  // The blocks that load the same columns must have rows of their own, and each thread a long loop.
  const rowBytes = ofSame.blockReadBytes / blocks / rows;
  const hasColumns = ofOwn.blockReadBytes / blocks >= ((volume(block) / rows) * rowBytes) / 2;
  if (!hasColumns || ofSame.readBytes < SQUARE * rowBytes || rowBytes < SQUARE * same[0].accesses[0].width)
    return undefined;
  return arrays.map((loads) => ({
    ...loads,
    bytes: SQUARE ** 2 * loads.accesses[0].width,
    shape: `${SQUARE}x${SQUARE} elements`,
    uses: SQUARE,
    isStepped: true,
  }));
}

function tileOf({ execution, block, blocks }: Subject, loads: ArrayLoads, step: number): Tile {
  const { name, accesses } = loads;
  const isStepped = (execution.footprint?.arrays[name].blockReadBytes ?? 0) / blocks > LARGEST_TILE;
  const touches: Touch[] = [];
  for (let thread = 0; thread < volume(block); thread++)
    touches.push(...touchesOf(execution.trace.typical, thread, accesses, isStepped ? step : LONGEST_STEP));
  const { width } = accesses[0];
  const addresses = Float64Array.from(new Set(touches.map(({ address }) => address))).sort();
  const rows = addresses.filter((address, at) => address - addresses[at - 1] !== width).length;
  const [columns, bytes] = [addresses.length / rows, addresses.length * width];
  const shape = !Number.isInteger(columns)
    ? formatSize(bytes)
    : rows > 1
      ? `${rows}x${columns} elements`
      : `${columns} elements`;
  return { ...loads, bytes, shape, uses: touches.length / addresses.length, isStepped };
}

/** Lanes that share their addresses and walk along a row get four words in two wavefronts. Each word is also copied in. */
function wavefrontsWith({ accesses, requests, uses }: Tile, { execution, gpu }: Subject): number {
  const [{ width, idealSectors = Infinity, requests: ofFirst }] = accesses;
  const full = (gpu.sm.warpSize * width) / WAVEFRONT_BYTES;
  const isVector = width >= 8 || stepWithinThread(execution.trace.typical, accesses) === width;
  const reading = isVector && idealSectors <= ofFirst ? full / 2 : Math.max(1, full);
  return requests * (reading + (3 * Math.max(1, full)) / uses);
}
