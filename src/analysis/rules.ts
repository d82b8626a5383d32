import { ACCESS_RULES } from '../findings/accesses.js';
import { narrowerType, slowFp64, tensorCores } from '../findings/arithmetic.js';
import { forAuthor } from '../findings/authors.js';
import { joinedByCause, withoutEchoes } from '../findings/causes.js';
import { withoutLaunchAdviceForCollectives } from '../findings/collective.js';

import { deadlock } from '../findings/deadlock.js';
import type { Facts, Rule } from '../findings/facts.js';
import { farFromRoof } from '../findings/far-from-roof.js';
import type { Draft, Finding } from '../findings/finding.js';
import {
  clusterGrids,
  clusterOptIns,
  launchFailures,
  otherBuilds,
  partialWarps,
  smemOptIns,
} from '../findings/launch.js';
import { notModelled } from '../findings/not-modelled.js';
import { bytesInFlight, launchOverhead, lowOccupancy, tinyBlocks } from '../findings/parallelism.js';
import { fusion } from '../findings/program/fusion.js';
import { graphs } from '../findings/program/graphs.js';
import { hostCopies } from '../findings/program/host-copies.js';
import type { ProgramFacts, ProgramFinding } from '../findings/program/steps.js';
import { rank } from '../findings/ranking.js';
import { asyncCopy } from '../findings/rewrites/async-copy.js';
import { atomicContention } from '../findings/rewrites/atomics.js';
import { loneLanes } from '../findings/rewrites/lone-lanes.js';
import { tiles } from '../findings/rewrites/tiles.js';
import { vectorLoads } from '../findings/rewrites/vector-loads.js';
import { aboveRoof } from '../findings/roof.js';
import { spills } from '../findings/spills.js';
import { waveTail } from '../findings/tail.js';
import { unconfirmedFigures } from '../findings/unconfirmed.js';
import { defined, unique } from '../base/records.js';
import { type Section, SECTIONS } from './result.js';

/** The rules that each section brings into a report. */
const RULES: Readonly<Record<Section, readonly Rule[]>> = {
  occupancy: [
    launchFailures,
    spills,
    smemOptIns,
    clusterOptIns,
    otherBuilds,
    partialWarps,
    unconfirmedFigures,
  ],
  waves: [launchFailures, clusterGrids],
  roofline: [clusterGrids, aboveRoof, deadlock, notModelled, slowFp64, unconfirmedFigures],
  bandwidth: [launchFailures, aboveRoof, unconfirmedFigures],
  accesses: [launchFailures, clusterGrids, ...ACCESS_RULES, deadlock, notModelled],
  time: [
    deadlock,
    notModelled,
    waveTail,
    lowOccupancy,
    tinyBlocks,
    launchOverhead,
    bytesInFlight,
    tiles,
    loneLanes,
    vectorLoads,
    asyncCopy,
    atomicContention,
    slowFp64,
    narrowerType,
    tensorCores,
  ],
};

/** The findings of these sections, the most important first. */
export function findingsOf(facts: Facts, sections: readonly Section[]): Finding[] {
  const { source, origin } = facts.kernel;
  const asked = SECTIONS.filter((section) => sections.includes(section));
  const drafts: Draft[] = unique(asked.flatMap((section) => RULES[section])).flatMap((rule) => rule(facts));
  const offered = forAuthor(joinedByCause(withoutLaunchAdviceForCollectives(drafts, facts), facts), facts);
  const findings = withoutEchoes(rank(offered, facts), facts);
  const explanation = asked.includes('time') ? farFromRoof(facts, findings) : [];
  const firstNote = findings.filter(({ severity }) => severity !== 'note').length;
  return findings
    .toSpliced(firstNote, 0, ...explanation)
    .map((finding) =>
      defined(Object.assign({}, finding, { location: finding.location ?? source ?? origin?.location })),
    );
}

/** The findings across a program's launches, the largest saving first. */
export function programFindingsOf(facts: ProgramFacts): ProgramFinding[] {
  return [fusion, graphs, hostCopies]
    .flatMap((rule) => rule(facts).map(defined))
    .sort((a, b) => (b.saving?.seconds ?? 0) - (a.saving?.seconds ?? 0));
}
