/** How findings and reports name accesses and what they cost. */
import { formatLocation, type Location } from '../base/errors.js';
import { fileName } from '../base/file-name.js';
import { formatCount, formatNumber, formatShare, formatSize, plural } from '../base/format.js';
import type { Figures, Total } from '../warp/by-line.js';
import type { Access, LayoutFix, Pattern } from '../warp/simulation.js';

/** AMD's caches have no sectors. They move whole lines, which are counted as sectors. */
export function costNoun({ space, sectorIsLine }: Access): string {
  return space === 'shared' ? 'wavefront' : sectorIsLine ? 'cache line' : 'sector';
}

/** Whether the label is the user's own expression, and not an instruction. */
export function isExpression({ label }: Access): boolean {
  return /[[*&+]/.test(label);
}

/** "load of tile[x][y]", or for an instruction "shared load of tile at kernels.cu:31". */
export function describeAccess(access: Access): string {
  const { space, op, label, array } = access;
  if (isExpression(access)) return `${op} ${op === 'store' || op === 'stmatrix' ? 'to' : 'of'} ${label}`;
  return `${space} ${op}${array ? ` of ${array}` : ''}${atLine(access)}`;
}

export function atLine(place: { location?: Location }): string {
  const line = shortPlace(place);
  return line ? ` at ${line}` : '';
}

/** "kernels.cu:31". */
export function shortPlace({ location }: { location?: Location }): string | undefined {
  return location?.line ? formatLocation({ file: fileName(location.file), line: location.line }) : undefined;
}

/** "32-way", or "2.5-way" where requests differ. */
export function ways({ cost, ideal }: Figures): string {
  const ratio = formatNumber(cost / ideal);
  return `${ratio === '1' && cost > ideal ? '<1.01' : ratio}-way`;
}

/** For a share that is estimated. */
export function wholePercent(share: number): string {
  return `${Math.min(100, Math.round(100 * share))}%`;
}

export function efficiency({ cost, ideal }: Figures): string {
  return formatShare(ideal / cost);
}

/** "256 wavefronts where 8 would do". */
export function describeCost({ cost, ideal }: Figures, noun: string): string {
  return `${plural(cost, noun)}${cost > ideal ? ` where ${formatCount(ideal)} would do` : ''}`;
}

/** "1 to 32 sectors a request". */
export function describeRange({ best, worst, requests }: Total, noun: string): string {
  const [least, most] = [best, worst].map(({ cost }) => formatNumber(cost / requests));
  return `${least === most ? '' : `${least} to `}${most} ${noun}${most === '1' ? '' : 's'} a request`;
}

export function describePattern({ kind, stride = 0, structBytes }: Pattern): string {
  if (kind !== 'strided') return kind;
  const by = `strided by ${Number.isInteger(stride) ? formatCount(stride) : formatNumber(stride)}`;
  return structBytes ? `${by}, in an array of ${formatSize(structBytes)} structures` : by;
}

/** What a layout achieves and costs, in sentences. */
export function describeOutcome({
  wavefronts,
  wavefrontsBefore,
  idealWavefronts,
  extraBytes,
  occupancy,
}: LayoutFix): string {
  const gain =
    wavefronts === idealWavefronts
      ? 'Simulated again, no conflict is left'
      : `Nothing that was tried removes every conflict: this leaves ${formatCount(wavefronts)} of ${formatCount(wavefrontsBefore)} wavefronts (ideal ${formatCount(idealWavefronts)})`;
  if (extraBytes === 0) return `${gain}. It takes no more memory.`;
  return `${gain}. It takes ${formatSize(extraBytes)} more shared memory${occupancy ? `, ${effectOf(occupancy)}` : ''}.`;
}

function effectOf({
  blocksPerSm,
  blocksPerSmBefore,
  ratio,
  ratioBefore,
  atMost,
}: NonNullable<LayoutFix['occupancy']>): string {
  if (blocksPerSm === 0) return 'with which the kernel cannot launch';
  if (blocksPerSm === blocksPerSmBefore)
    return atMost ? 'which costs no occupancy' : `and occupancy stays at ${formatShare(ratio)}`;
  const fall = `from ${formatShare(ratioBefore)} to ${formatShare(ratio)}`;
  return atMost
    ? `and occupancy falls ${fall}, unless registers already hold it lower`
    : `and occupancy falls ${fall}`;
}
