import { sum } from '../../../base/arithmetic.js';
import type { Access } from '../../../warp/simulation.js';
import { granulesOf } from './flow.js';
import { bytesMoved, isAimedByData, keepsOrder, type Pricing } from './pricing.js';

/** One global access's requests over the whole launch. */
export interface Requests {
  access: Access;
  /** Those of its sectors, and the fewest that would do. */
  bytes: number;
  idealBytes: number;
  lines: number;
  wavefronts: number;
  /** The lines with a partly covered sector, and the bytes of the sectors that it is the first to write a part of. */
  partialLines: number;
  opened: number;
  /** The share of its stores that L1 merges into the store before. */
  mergedShare: number;
  /** The share of its lines whose sectors the block wants at different times. */
  piecemeal: number;
  /** The separate rows of its requests, for each of its bytes. */
  stripsPerByte: number;
  /** The bytes that its block had touched before, and how many of them each cache has lost by then. */
  reused?: number;
  lostByL1: number;
  lostByL2: number;
  /** The bytes over which the blocks that run together spread it. */
  span: number;
  skipsL1: boolean;
  /** Unknown data decides its addresses. They are a stream if it only moves whole warps. */
  isAimed: boolean;
  isStream: boolean;
  /** Its lanes go to unrelated lines. */
  isRandom: boolean;
}

/** Scaled up from the traced block where there is one, and otherwise judged by the totals. */
export function requestsOf(access: Access, pricing: Pricing): Requests {
  const { gpu, figures, caches, outlook } = pricing;
  const { sector, line } = granulesOf(gpu);
  const bytes = bytesMoved(access, pricing);
  const fixed = pricing.fixed.has(access);
  const seen = pricing.traced?.get(access);
  const isAimed = isAimedByData(access, pricing.traced);
  const isStream = isAimed && keepsOrder(access, pricing);
  const wanted = access.requests * gpu.sm.warpSize * access.width;
  const isScattered = isAimed && !isStream && outlook !== 'best' && bytes >= 2 * wanted;
  const idealBytes = sector * ((access.worst ?? access).idealSectors ?? Infinity);
  const common = {
    access,
    bytes,
    idealBytes,
    skipsL1: pricing.ops?.get(access)?.skipsL1 ?? false,
    isAimed,
    isStream,
  };
  const lookups = (lines: number): number => lines / figures.get('l1LinesPerClock');

  if (!seen || fixed || (isAimed && !isStream)) {
    const counted = fixed ? undefined : access.lines;
    const lines = Math.max(access.requests, counted ?? bytes / (isScattered ? sector : line));
    const isStrided = isScattered || bytes > 1.5 * idealBytes;
    return {
      ...common,
      lines,
      wavefronts: isScattered ? Math.max(access.requests, lookups(lines)) : lines,
      partialLines: isStrided ? lines : 0,
      opened: isStrided ? bytes : 0,
      mergedShare: 0,
      piecemeal: 0,
      stripsPerByte: 0,
      lostByL1: 0,
      lostByL2: 0,
      span: Infinity,
      isRandom: isScattered,
    };
  }
  const scale = bytes / sector / seen.sectors;
  const reused = (share: (distance: number) => number): number =>
    seen.sampled &&
    (bytes * sum(seen.reused, ([distance, sectors]) => sectors * share(distance))) / seen.sampled;
  const lines = seen.lines * scale;
  return {
    ...common,
    lines,
    wavefronts: Math.max(seen.wavefronts * scale, lookups(lines)),
    partialLines: seen.partialLines * scale,
    opened: seen.sampled && (bytes * seen.opened) / seen.sampled,
    mergedShare: seen.merged / seen.sectors,
    piecemeal: seen.sampled && Math.min(1, (2 * seen.resumed) / seen.sampled),
    stripsPerByte: seen.strips / (seen.sectors * sector),
    reused: reused(() => 1),
    lostByL1: reused(caches.l1Misses),
    lostByL2: reused(caches.l2Misses),
    span: seen.highest - seen.lowest + line,
    isRandom: access.pattern?.kind === 'scattered' && bytes < lines * 2 * sector,
  };
}
