import { formatList } from '../base/format.js';
import { groupBy, unique } from '../base/records.js';
import { isExecution } from '../ptx/execution.js';
import { atLine } from './access-words.js';
import type { Facts } from './facts.js';
import type { Draft } from './finding.js';

/** Instructions that are modelled once their argument is described. */
const LACKING: [opcodes: RegExp, what: string, example: string][] = [
  [
    /^cp\.(?!.*im2col::).*\.tensor\./,
    'tensor map',
    'tensormap(dtype=bf16, dims=4096x1024, box=64x128, swizzle=128)',
  ],
  [
    /^(?:tex|tld4|suld|sust|sured)\.(?!.*(?:cube|ms)\.)/,
    'texture or surface',
    'texture(size=1920x1080, bytes=4)',
  ],
];

/** What makes the totals of an executed launch partial: one finding for each source line. */
export function notModelled({ simulation, kernel }: Facts): Draft[] {
  if (!isExecution(simulation)) return [];
  // A program's launches take no figures from flags.
  const takesFlags = kernel.origin?.kind !== 'recording';
  const lines = groupBy(simulation.unmodelled, ({ location }) => `${location.line} ${location.file}`);
  const instructions = [...lines.values()].map((unmodelled): Draft => {
    const opcodes = unique(unmodelled.map(({ opcode }) => opcode));
    const lacking = LACKING.find(([pattern]) => opcodes.every((opcode) => pattern.test(opcode)));
    const cause = lacking
      ? `${opcodes.length > 1 ? 'have' : 'has'} no known ${lacking[1]}`
      : `${opcodes.length > 1 ? 'are' : 'is'} not modelled`;
    return {
      rule: 'not-modelled',
      severity: 'warning',
      message: `${formatList(opcodes)}${atLine(unmodelled[0])} ${cause}. The totals leave out any traffic and arithmetic there, and the results are unknown.`,
      fix: lacking
        ? `Record the program with gpuperf run, or describe the argument: ${lacking[2]}.`
        : takesFlags
          ? 'Give --bytes and --flops for the whole launch, to complete the roofline.'
          : undefined,
      location: unmodelled[0].location,
    };
  });
  const loops = simulation.openLoops.map((loop): Draft => ({
    rule: 'data-dependent',
    severity: 'warning',
    message: `Data decides when the loop${atLine(loop)} ends, so it was cut short. The totals are partial, and have no upper bound.`,
    fix: takesFlags
      ? 'Read its accesses per request, and give --bytes and --flops for a typical input to complete the roofline.'
      : 'Values that kernels compute are unknown, and those that the host copies in are known. For a full count, record a run in which the host copies in typical ones.',
    location: loop.location,
  }));
  return [...instructions, ...loops];
}
