import type { Facts, Rule } from '../findings/facts.js';
import type { Draft, Finding } from '../findings/finding.js';
import { launchFailures, optIns, partialWarps } from '../findings/launch.js';
import { aboveRoof } from '../findings/roof.js';
import { spills } from '../findings/spills.js';
import { unconfirmedFigures } from '../findings/unconfirmed.js';
import { defined, unique } from '../language/records.js';
import type { Section } from './result.js';

/** The rules that each section brings into a report. */
const RULES: Readonly<Record<Section, readonly Rule[]>> = {
  occupancy: [launchFailures, spills, optIns, partialWarps, unconfirmedFigures],
  waves: [launchFailures],
  roofline: [aboveRoof, unconfirmedFigures],
  bandwidth: [launchFailures, aboveRoof, unconfirmedFigures],
  accesses: [],
  time: [],
};

const SEVERITIES = ['error', 'warning', 'note'];

/** The findings of these sections, the most important first. */
export function findingsOf(facts: Facts, sections: readonly Section[]): Finding[] {
  const { source, origin } = facts.kernel;
  const drafts: Draft[] = unique(sections.flatMap((section) => RULES[section])).flatMap((rule) =>
    rule(facts),
  );
  return drafts
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity))
    .map(({ remedy, ...finding }) =>
      defined({ ...finding, location: finding.location ?? source ?? origin?.location }),
    );
}
