import { sum } from '../../base/arithmetic.js';
import { forEachLane } from '../../warp/lanes.js';
import { joined, type Rows } from '../../warp/tally/bulk.js';
import { type Block, offsetInBlock, rankOf } from '../machine/block.js';
import { Halt } from '../machine/halt.js';
import { unsupported } from '../machine/slots.js';
import type { BoxRows, TensorBox } from '../machine/tensor-box.js';
import type { Step, Warp } from '../machine/warp.js';
import { itemsOf, type Operation, registersIn, type Value } from '../program/operation.js';
import type { Copy } from '../sync-event.js';
import type { Context } from './compute.js';
import { mbarrierAt } from './mbarriers.js';
import { LOWEST_ADDRESS, newSite } from './measuring.js';
import { type Scalar, scalarOf, sharedAddressOf, wideAddressOf } from './scalars.js';
import { tensorBoxReader } from './tensor-maps.js';

/** Bulk copies move multiples of this, between addresses that are. */
const UNIT_BYTES = 16;

/** What one lane's copy covers. */
interface Extent {
  /** In global memory. Where it is not `isPlaced`, they are a stand-in of the right shape. */
  rows: BoxRows[];
  isPlaced: boolean;
  /** What arrives, and what that spans in shared memory. */
  bytes: number;
  span: number;
  box?: TensorBox;
}

/** Nothing where the size is unknown. */
type ExtentOf = (warp: Warp, lane: number) => Extent | undefined;

/** `cp.async.bulk` and `cp.reduce.async.bulk`, plain or `.tensor`. A copy is done as soon as it is issued. */
export function decodeBulkCopy(operation: Operation, context: Context): Step {
  const { modifiers, operands, instruction } = operation;
  const has = (modifier: string): boolean => modifiers.includes(modifier);
  const direction = directionOf(modifiers);
  const rest = [...operands];
  const [target, source] = direction === 'prefetch' ? [undefined, rest.shift()] : rest.splice(0, 2);
  const isOutward = direction === 'store' || direction === 'reduce';
  const global = direction === 'shared' ? undefined : isOutward ? target : source;
  const size = has('tensor') ? undefined : scalarOf(rest.shift(), context);
  const barrier = has('mbarrier::complete_tx::bytes') ? sharedAddressOf(rest.shift(), context) : undefined;
  const extentOf = size
    ? plainExtent(global, size, context)
    : tensorExtent(operation, global, has('im2col') ? rest.shift() : undefined, context);
  const mask = has('multicast::cluster') ? scalarOf(rest.shift(), context) : undefined;
  const destination = barrier && sharedAddressOf(target, context);
  const measure =
    direction === 'shared' || direction === 'prefetch'
      ? undefined
      : measuringRows(operation, direction, context);
  const notModelled = context.notModelled(operation);
  const keepsValues = context.slice.memories.has('shared');
  const isPaired = has('cta_group::2');

  const copyIn = (warp: Warp, lane: number): void => {
    const { block, launch } = warp;
    const extent = extentOf(warp, lane);
    if (extent) measure?.(warp, lane, extent);
    else notModelled(warp, 1 << lane);

    const [to, at] = [destination?.(warp, lane), barrier?.(warp, lane)];
    const receivers = !destination
      ? []
      : mask
        ? multicastTo(block, mask(warp, lane))
        : [block.ownerOf(to ?? 0)];
    const isSure = ((warp.mayExecute >>> lane) & 1) === 0;
    block.cluster.isUncertain ||= !isSure && destination !== undefined;
    const phases: number[] = [];
    for (const receiver of receivers) {
      if (keepsValues) fill(receiver, to, extent, isSure && direction === 'load');
      const signalled = mbarrierAt(isPaired ? inPairOf(receiver, at) : receiver, at);
      if (signalled) phases.push(signalled.id);
      signalled?.completeBytes(extent?.bytes);
    }
    const first = extent?.rows[0] && joined(extent.rows[0]);
    launch.log.transfer(instruction, {
      kind: 'copy',
      step: 0,
      direction,
      bytes: extent ? sum(extent.rows, ({ bytes, count }) => bytes * count) : 0,
      rowBytes: first?.bytes ?? 0,
      address: extent?.isPlaced ? first?.address : undefined,
      sharedBytes: direction === 'prefetch' ? 0 : (extent?.bytes ?? 0),
      multicast: Math.max(receivers.length, 1),
      phases,
    });
  };
  // CUTLASS has a whole warp issue each store. Where repeating a copy would change nothing, ptxas issues it once.
  const registers = registersIn(operands).map((id) => context.slots.register(id));
  const isIdempotent = direction === 'store' || direction === 'prefetch';
  return (warp, lanes) => {
    const isOnce = isIdempotent && warp.areUniform(registers, lanes);
    forEachLane(isOnce ? lanes & -lanes : lanes, (lane) => copyIn(warp, lane));
  };
}

/** The blocks that a multicast mask names. */
export function multicastTo({ cluster }: Block, mask: number | undefined): Block[] {
  cluster.isUncertain ||= mask === undefined;
  return cluster.blocks.filter(({ rank }) => ((mask ?? 0) >> rank) & 1);
}

/** With `.cta_group::2`, the mbarrier is in the even or the odd block of each receiver's pair, as its address says. */
function inPairOf(receiver: Block, address = 0): Block {
  return receiver.cluster.blocks[(receiver.rank & ~1) | (rankOf(address) & 1)] ?? receiver;
}

function directionOf(modifiers: string[]): Copy['direction'] {
  const [to, from] = modifiers.filter((modifier) => /^(?:shared|global)/.test(modifier));
  if (modifiers.includes('prefetch')) return 'prefetch';
  if (to === 'global') return modifiers.includes('reduce') ? 'reduce' : 'store';
  return from === 'global' ? 'load' : 'shared';
}

function plainExtent(operand: Value | undefined, size: Scalar, context: Context): ExtentOf {
  const [start, presumed] = [false, true].map(
    (presumes) => operand && wideAddressOf(operand, context, presumes),
  );
  return (warp, lane) => {
    const [address, bytes] = [start?.(warp, lane), size(warp, lane)];
    if (bytes === undefined || bytes < 0) return undefined;
    const row = { address: presumed?.(warp, lane) ?? 0, bytes, count: 1, stride: 0, firstRow: 0, skipped: 0 };
    return { rows: start && bytes > 0 ? [row] : [], isPlaced: address !== undefined, bytes, span: bytes };
  };
}

function tensorExtent(
  operation: Operation,
  operand: Value | undefined,
  filter: Value | undefined,
  context: Context,
): ExtentOf {
  const { modifiers } = operation;
  const boxAt = tensorBoxReader();
  const map = wideAddressOf(operand, context);
  const given = operand?.kind === 'address' ? operand.items.slice(1).flatMap(itemsOf) : unsupported();
  const [coordinates, offsets] = [given, itemsOf(filter)].map((values) =>
    values.map((value) => scalarOf(value, context)),
  );
  // A gather or scatter takes a column, then four rows.
  const isGather = modifiers.some(
    (modifier) => modifier === 'tile::gather4' || modifier === 'tile::scatter4',
  );
  const rank = isGather ? 2 : coordinates.length;
  return (warp, lane) => {
    const { box, isKnown } = boxAt(warp, map(warp, lane)) ?? {};
    if (!box) return undefined;
    if (box.map.dims.length !== rank)
      throw new Halt(
        'bad-value',
        `this ${rank}D copy is given a ${box.map.dims.length}D tensor map`,
        operation,
      );
    let isPlaced = isKnown === true;
    const read = (scalar: Scalar): number => scalar(warp, lane) ?? ((isPlaced = false), 0);
    const [start, within] = [coordinates.map(read), offsets.map((offset) => read(offset) & 0xffff)];
    const rows = isGather
      ? start
          .slice(1)
          .flatMap((row, firstRow) => box.rowsAt([start[0], row]).map((found) => ({ ...found, firstRow })))
      : box.rowsAt(start, within);
    const boxes = isGather ? 4 : 1;
    return { rows, isPlaced, bytes: boxes * box.bytes, span: boxes * box.rowCount * box.pitch, box };
  };
}

function measuringRows(
  operation: Operation,
  direction: 'load' | 'store' | 'reduce',
  context: Context,
): (warp: Warp, lane: number, extent: Extent) => void {
  const op = direction === 'reduce' ? 'atomic' : direction;
  const site = newSite(
    operation,
    { op, width: UNIT_BYTES, unit: 'tma', inPtx: op !== 'atomic', inSass: true },
    context,
  );
  return (warp, lane, { rows, isPlaced }) => {
    const { memory, meter } = warp.launch;
    const isSure = ((warp.mayExecute >>> lane) & 1) === 0;
    if (rows.length === 0) return;
    const { address } = rows[0];
    if (isPlaced && isSure && address < LOWEST_ADDRESS)
      throw new Halt(
        'bad-value',
        `the kernel copies at the address ${address}, which is in no buffer`,
        operation,
      );
    const buffer = memory.bufferAt(address);
    if (op !== 'load') warp.block.global.forgetBuffer(buffer);
    meter.bulk(site, warp, buffer, { rows: rows.map<Rows>(joined), isPlaced, isSure, lane });
  };
}

/** Gives shared memory what a copy brings. Few of those values are ever wanted, so each is fetched when it is read. */
function fill(
  { shared, global }: Block,
  to: number | undefined,
  extent: Extent | undefined,
  keepsValues: boolean,
): void {
  if (to === undefined || !extent) return shared.forgetAll();
  const { rows, isPlaced, span, box } = extent;
  const start = offsetInBlock(to);
  if (!keepsValues || !isPlaced || box?.movesValues === false) return shared.copyLazily(start, span);
  const pitch = box?.pitch ?? span;
  shared.copyLazily(start, span, (address) => {
    const offset = (box?.swizzled(address) ?? address) - start;
    const [row, column] = [Math.floor(offset / pitch), offset % pitch];
    const found = rows.find(({ firstRow, count }) => row >= firstRow && row < firstRow + count);
    const within = column - (found?.skipped ?? 0);
    if (!found || within < 0 || within >= found.bytes)
      return box && column < box.rowBytes ? box.filler : undefined;
    if (within + 4 > found.bytes) return undefined;
    const word = global.read(found.address + (row - found.firstRow) * found.stride + within, 0, 4);
    return global.wasKnown ? word : undefined;
  });
}
