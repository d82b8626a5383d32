import type { Importer } from '../importer.js';
import { forEachLine, logText, withoutPrefix } from '../lines.js';
import { METRIC_LABELS } from './metrics.js';
import { addReading, type ProfiledLaunch, profiledKernels } from './profile.js';

/** What follows the name in a launch's first line: its shape, or in old versions a date or the total sizes. */
const AFTER_NAME =
  / \((\d+, \d+, \d+)\) ?x ?\((\d+, \d+, \d+)\)(?=, |$)|, \d{4}-\w{3}-\d\d [\d:]{8}, Context |, Context \d+, Stream |, Block Size \d+, Grid Size /;

const HEADING = /, Context \d+, Stream \d|, Invocations \d+ *$|, \d+ invocations? *$/m;

export const ncuText: Importer = {
  format: 'Nsight Compute export',
  whenEmpty: 'its ==ERROR== or ==WARNING== lines say why nothing was profiled',
  recognises: (source) =>
    [HEADING, /==PROF== |\bRegisters Per Thread +register/].some((mark) => mark.test(logText(source))),
  read: (source, context) => {
    const metricLine = new RegExp(
      `^(${METRIC_LABELS.join('|')}|[a-z\\d]+__[\\w.]+)\\s+(?:([^\\s\\d(]\\S*)\\s+)?(.*)`,
      'i',
    );
    const launches: ProfiledLaunch[] = [];
    const hasHeadings = HEADING.test(logText(source));
    forEachLine(source, context, (whole, location) => {
      const line = withoutPrefix(whole);
      const heading = AFTER_NAME.exec(line);
      if (heading && heading.index > 0) {
        const details = line.slice(heading.index);
        launches.push({
          name: line.slice(0, heading.index),
          location,
          grid: heading[1],
          block: heading[2],
          capability: /, CC ([\d.]+)/.exec(details)?.[1],
          invocations: /, Invocations (\d+)|, (\d+) invocation/.exec(details)?.slice(1).join(''),
          readings: new Map(),
        });
      } else {
        const [, label, unit = '', values] = metricLine.exec(line) ?? [];
        if (!label) return;
        // Someone may have copied a table without its heading.
        if (launches.length === 0 && hasHeadings) return;
        if (launches.length === 0) launches.push({ name: 'kernel', location, readings: new Map() });
        const launch = launches[launches.length - 1];
        if (label.endsWith('display_name')) addReading(launch, label, '', line.slice(label.length).trim());
        // A summary has columns for the minimum, the maximum and the average.
        else
          addReading(launch, label, unit, launch.invocations ? (values.split(/\s+/).at(-1) ?? '') : values);
      }
    });
    const lastLine = logText(source).slice(logText(source).lastIndexOf('\n') + 1);
    if (metricLine.test(withoutPrefix(lastLine))) {
      const message = 'the export ends in the middle of a table, so its last figure may be cut short';
      context.warn(message, { file: source.file }, 'incomplete');
    }
    return profiledKernels(launches, context);
  },
};
