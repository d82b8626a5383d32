import { ceilDiv, sum } from '../../base/arithmetic.js';
import type { Texture } from '../../kernel/memory.js';
import { firstLane, forEachLane, lanesWhere } from '../../warp/lanes.js';
import type { AccessShape } from '../machine/meter.js';
import { unsupported } from '../machine/slots.js';
import { LANES } from '../machine/store.js';
import type { Slot, Step, Warp } from '../machine/warp.js';
import { itemsOf, type Operation } from '../program/operation.js';
import { type Context, forgetting, inSequence } from './compute.js';
import { measuring } from './measuring.js';
import { decoder, type Transfer } from './number-formats.js';
import { wideAddressOf } from './scalars.js';

const WIDTHS = [1, 2, 4, 8, 16];
const COORDINATES = [0, 1, 2].map(() => new Float64Array(LANES));
const ADDRESSES = new Float64Array(LANES);

/** An array is taken to lie in tiles of 8 rows of 64 bytes, whose sectors are 2 rows of 16. */
const TILE = { rows: 8, bytes: 64 };

type Position = (axis: number, coordinate: number) => number | undefined;

/**
 * `tex`, `tld4` and the surface accesses, as requests to the memory behind them. Where a filter blends rows of texels,
 * each row is one request. Only the first level of a mipmap is known, and what is fetched is unknown.
 */
export function decodeTextureAccess(operation: Operation, context: Context): Step | undefined {
  const { name, modifiers, type, bits, vector, operands } = operation;
  const isSurface = name.startsWith('su');
  const address = operands.find((operand) => operand.kind === 'address');
  const [, layered, rank] =
    modifiers.map((word) => /^(a?)([123])d$/.exec(word)).find(Boolean) ?? unsupported();
  const given = address?.kind === 'address' ? itemsOf(address.items.at(-1)) : unsupported();
  const isFloat = !isSurface && type === 'f32';
  const axes: { axis: number; slot: Slot; decode: Transfer }[] = given
    .slice(0, Number(rank) + layered.length)
    .map((value, i) => {
      const isLayer = layered !== '' && i === 0;
      return {
        axis: isLayer ? 2 : i - layered.length,
        slot: context.slots.source(value, 'b32'),
        decode: decoder(isFloat && !isLayer ? 'f32' : 's32') as Transfer,
      };
    });
  const op: AccessShape['op'] = name === 'sust' ? 'store' : name === 'sured' ? 'atomic' : 'load';
  const measures = WIDTHS.map((width) =>
    measuring(operation, { op, width, unit: 'texture', inPtx: op !== 'atomic', inSass: true }, context),
  );
  // Unformatted surface accesses count x in bytes.
  const surfaceBytes = isSurface && modifiers.includes('b') ? (bits / 8) * vector : undefined;

  const fetch = (warp: Warp, lanes: number, texture: Texture): void => {
    const texelBytes = sum(texture.channelBits, (channel) => channel) / 8;
    const width = surfaceBytes ?? texelBytes;
    const blends = name === 'tld4' || (isFloat && texture.filter === 'linear');
    let unknownLanes = 0;
    for (const row of COORDINATES) row.fill(0);
    for (const { axis, slot, decode } of axes) {
      const row = COORDINATES[axis];
      warp.expand(slot);
      decode(warp.values, slot.at, row);
      unknownLanes |= warp.unknown[slot.index] & lanes;
      const isSampled = isFloat && axis < Number(rank);
      const scale =
        isSampled && texture.normalizedCoordinates
          ? texture.size[axis]
          : axis === 0 && surfaceBytes
            ? 1 / width
            : 1;
      for (let lane = 0; lane < LANES; lane++)
        row[lane] = Math.floor(row[lane] * scale - (isSampled && blends ? 0.5 : 0)) || 0;
    }
    const size = texture.size.with(0, (texture.size[0] * texelBytes) / width);
    const position: Position = (axis, at) =>
      inside(
        at,
        size[axis],
        isSurface ? (modifiers.includes('clamp') ? 'clamp' : 'border') : modeOf(texture, axis),
      );

    for (let corner = 0; corner < (blends ? 2 ** (Number(rank) - 1) : 1); corner++) {
      let mask = 0;
      forEachLane(lanes, (lane) => {
        const x = position(0, COORDINATES[0][lane]);
        const y = position(1, COORDINATES[1][lane] + (corner & 1));
        const z = position(2, COORDINATES[2][lane] + (corner >> 1));
        const isInside = x !== undefined && y !== undefined && z !== undefined;
        ADDRESSES[lane] = texture.address + (isInside ? offsetOf(texture, x * width, y, z) : 0);
        if (isInside || (unknownLanes >>> lane) & 1) mask |= 1 << lane;
      });
      if (mask === 0) continue;
      const pattern = warp.launch.patterns.of(ADDRESSES, mask);
      const request = {
        mask,
        address: ADDRESSES[firstLane(mask)],
        pattern,
        unknownLanes,
        hasUniformOffset: false,
        knownZeros: 0,
      };
      (measures[WIDTHS.indexOf(width)] ?? measures[WIDTHS.length - 1])(warp, request, 'global');
    }
  };
  return inSequence([byTexture(operation, context, fetch), forgetting(operation, context)]);
}

/** `txq` and `suq`, for a size. */
export function decodeTextureQuery(operation: Operation, context: Context): Step | undefined {
  const axis = ['width', 'height', 'depth'].findIndex((word) => operation.modifiers.includes(word));
  const result = context.slots.result(operation.operands[0], 'b32');
  const query = byTexture(operation, context, (warp, lanes, { size }) => {
    warp.fill(result, lanes, size[axis]);
    warp.wrote(result, lanes, 0);
  });
  return inSequence([forgetting(operation, context), query]);
}

/** Runs `action` on each set of lanes that name one texture. */
function byTexture(
  operation: Operation,
  context: Context,
  action: (warp: Warp, lanes: number, texture: Texture) => void,
): Step {
  const handleIn = wideAddressOf(
    operation.operands.find((operand) => operand.kind === 'address'),
    context,
  );
  const notModelled = context.notModelled(operation);
  return (warp, lanes) => {
    for (let rest = lanes; rest !== 0;) {
      const handle = handleIn(warp, firstLane(rest));
      const group = lanesWhere(rest, (lane) => handleIn(warp, lane) === handle);
      const texture = warp.launch.memory.textures.find((each) => each.handle === handle);
      if (texture) action(warp, group, texture);
      else notModelled(warp, group);
      rest &= ~group;
    }
  };
}

/** Only normalized coordinates wrap or mirror. */
function modeOf(
  { layout, addressModes, normalizedCoordinates }: Texture,
  axis: number,
): Texture['addressModes'][number] {
  const mode = layout === 'linear' ? 'border' : (addressModes[axis] ?? 'clamp');
  return mode === 'border' || normalizedCoordinates ? mode : 'clamp';
}

/** Nothing for the border, which is not in memory. */
function inside(at: number, size: number, mode: Texture['addressModes'][number]): number | undefined {
  if (at >= 0 && at < size) return at;
  if (mode === 'border') return undefined;
  if (mode === 'clamp' || !Number.isFinite(at)) return at < 0 ? 0 : size - 1;
  const period = mode === 'wrap' ? size : 2 * size;
  const within = ((at % period) + period) % period;
  return within < size ? within : period - 1 - within;
}

function offsetOf({ layout, pitch, size }: Texture, byte: number, y: number, z: number): number {
  const row = z * size[1] + y;
  if (layout !== 'array' || size[1] === 1) return row * pitch + byte;
  const tile = Math.floor(row / TILE.rows) * ceilDiv(pitch, TILE.bytes) + Math.floor(byte / TILE.bytes);
  return (
    tile * TILE.rows * TILE.bytes +
    (byte & 32) * 8 +
    (row & 6) * 32 +
    (byte & 16) * 2 +
    (row & 1) * 16 +
    (byte & 15)
  );
}
