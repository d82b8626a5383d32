/**
 * A register tile gives one thread the work of several, which then load the words that they share only once. In a
 * matrix product each thread loads 2 words for a multiply-add, and 8 by 8 threads load 16 different ones for 64. The
 * trace shows this for any kernel, as far as the threads that share words are in one block.
 */
import { maxBy, minBy, roundUp, sum } from '../../base/arithmetic.js';
import { formatDims, formatList, plural } from '../../base/format.js';
import { totalSmem } from '../../kernel/kernel.js';
import { type Dim3, volume } from '../../schema/dims.js';
import { wholePercent } from '../access-words.js';
import type { Draft } from '../finding.js';
import { accumulatorsOf } from './data-flow.js';
import {
  describeFootprint,
  efficiencyOf,
  occupancyWith,
  overheadOf,
  scaled,
  secondsOf,
  type Subject,
} from './price.js';
import { type ArrayLoads, loadsByArray } from './array-loads.js';
import { Sharing, type Tile } from './sharing.js';

const SIDES = [1, 2, 4, 8];
const MOST_RESULTS = 64;
const USUAL_BLOCK = 256;
/** A smaller tile wins if its time is no further than this from the best. */
const NEARLY_AS_FAST = 1.07;
/** At this occupancy, warps wait about as long as they issue. */
const EXPOSED_AT = 0.125;

export function registerTile(subject: Subject): (Draft & { seconds: number }) | undefined {
  const { gpu, kernel, block, blocks, execution, time } = subject;
  const costOf = (arrays: ArrayLoads[]): number => sum(arrays, ({ seconds }) => seconds);
  const arrays = maxBy([loadsByArray(subject, 'global'), loadsByArray(subject, 'shared')], costOf).filter(
    ({ seconds }) => seconds >= 0.02 * time.seconds,
  );
  if (arrays.length === 0) return undefined;
  const isShared = arrays[0].accesses[0].space === 'shared';
  const sharing = new Sharing(subject, arrays);
  const results = resultsOf(subject);
  const overhead = overheadOf(subject);
  // Where a stencil's lanes overlap along x, a thread with several of them would load with a stride.
  const overlapsAlongX = arrays.some(
    (array) => sharing.shareOf(array, [2, 1]) < 1 && sharing.shareOf(array, [2, 1]) > 0.5,
  );
  const widest = overlapsAlongX && sharing.extent[1] > 1 ? 1 : sharing.extent[0];
  const next = nextBlock(sharing.extent);
  const mostSmem = Math.max(gpu.sm.shared.perBlock, totalSmem(kernel));
  const footprintBytes = execution.footprint?.readBytes ?? 0;

  const candidates = SIDES.flatMap((x) => SIDES.map((y): Tile => [x, y]))
    .filter(([x, y]) => x * y > 1 && x <= widest && y <= sharing.extent[1] && x * y * results <= MOST_RESULTS)
    .filter(([x, y]) => (blocks * volume(block)) / (x * y) >= gpu.smCount * USUAL_BLOCK)
    .map((tile) => {
      const [x, y] = tile;
      const share = sharing.share(tile);
      const growth = sharing.words([next[0] * x, next[1] * y]) / sharing.words(sharing.extent);
      const fewerBlocks = (volume(next) * x * y) / volume(block);
      const fetched = Math.max(growth / fewerBlocks, Math.min(1, footprintBytes / (time.l2Bytes ?? 1)));
      const others = Math.max(0, (time.terms.l1 ?? 0) - costOf(arrays));
      const registers = roundUp(
        (kernel.registers ?? 32) + results * (x * y - 1) + 2 * (x + y) * Math.min(x, y, 2),
        8,
      );
      const changes = {
        block: next,
        registers,
        smem: isShared ? roundUp(totalSmem(kernel) * growth, 1024) : totalSmem(kernel),
      };
      const occupancy = changes.smem <= mostSmem ? occupancyWith(subject, { ...changes, dynamicSmem: 0 }) : 0;
      const { issue = 0, integer } = overhead(share);
      const seconds = secondsOf(
        {
          ...time.terms,
          ...scaled(time, ['l2'], fetched),
          ...scaled(time, ['block-rate'], 1 / fewerBlocks),
          issue,
          integer,
          // Each wait serves more work, but fewer warps are left to fill it.
          latency: Math.max(
            (time.terms.latency ?? 0) * Math.sqrt(share),
            issue * Math.min(1, EXPOSED_AT / occupancy),
          ),
          l1: costOf(arrays) * share + others * (isShared ? fetched : 1),
        },
        efficiencyOf(gpu, blocks / fewerBlocks),
      );
      return { tile, share, seconds, changes, occupancy };
    })
    .filter(({ occupancy }) => occupancy > 0);
  const least = Math.min(...candidates.map(({ seconds }) => seconds));
  const good = candidates.filter(({ seconds, share }) => seconds <= NEARLY_AS_FAST * least && share < 0.75);
  if (good.length === 0) return undefined;
  // Along y, neighbouring lanes keep neighbouring addresses.
  const { tile, share, seconds, changes } = minBy(good, ({ tile: [x, y], share }) => x * y + share + x / 100);

  const lead = maxBy(arrays, (array) => array.seconds);
  const uses = usesPerWord(subject, arrays);
  const threads =
    volume(next) < volume(block) ? `, in blocks of ${next[1] > 1 ? formatDims(next) : next[0]} threads` : '';
  const along =
    sharing.extent[1] === 1 ? `${tile[0]} neighbouring threads` : `${tile[0]}x${tile[1]} threads (x by y)`;
  return {
    rule: 'register-tile',
    severity: 'warning',
    message: `Neighbouring threads load the same words of ${formatList(arrays.map(({ name }) => name))}${isShared ? ' from shared memory' : ''}${uses ? `, and each load feeds only ${uses}` : ''}.`,
    fix: `Use a register tile: give each thread the work of ${along}${threads}, with its ${results * tile[0] * tile[1]} results in registers and its loops over them unrolled.${overlapsAlongX && tile[0] > 1 ? ' Load the window that they share once, as vectors.' : ''} That leaves ${wholePercent(share)} of these loads. ${describeFootprint(subject, changes)}`,
    location: maxBy(lead.accesses, ({ requests }) => requests).location,
    seconds,
  };
}

/** A thread's results are what its loop adds up, or without a loop what it stores. */
function resultsOf({ execution, block, blocks }: Subject): number {
  const stored = (execution.footprint?.writtenBytes ?? 0) / 4 / blocks / volume(block);
  return accumulatorsOf(execution) || Math.max(1, Math.round(stored));
}

/** A thread with a tile needs too many registers for a large block. */
function nextBlock([x, y]: Tile): Dim3 {
  while (x * y > USUAL_BLOCK && (x >= y ? x : y) % 2 === 0) [x, y] = x >= y ? [x / 2, y] : [x, y / 2];
  return [x, y, 1];
}

/** How many multiply-adds use a loaded word, where that is what the kernel does. Each takes two words. */
function usesPerWord({ execution }: Subject, arrays: ArrayLoads[]): string | undefined {
  const words = sum(
    arrays.flatMap(({ accesses }) => accesses),
    ({ requests, width }) => requests * Math.max(1, width / 4),
  );
  const uses = Math.round(
    (2 * sum(execution.executed, ({ instruction, warps }) => (instruction.work?.flops === 2 ? warps : 0))) /
      words,
  );
  return uses >= 1 ? plural(uses, 'multiply-add') : undefined;
}
