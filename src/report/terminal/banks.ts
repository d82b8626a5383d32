import { describeOutcome, ways } from '../../findings/access-words.js';
import { excessOf } from '../../warp/by-line.js';
import type { LayoutFix } from '../../warp/simulation.js';
import { memoryView } from './accesses.js';
import { indented, wrap } from './text.js';
import type { View } from './view.js';

export const banksView = memoryView({
  title: 'Banks',
  space: 'shared',
  verdict: (total, worst) => {
    if (excessOf(worst) > 0) return `${ways(worst)} bank conflict`;
    return excessOf(total.worst) > 0 ? 'bank conflicts depend on data' : 'no bank conflicts';
  },
  grade: {
    title: 'Conflict',
    cell: (total, worst) =>
      excessOf(worst) > 0 ? ways(worst) : excessOf(total.worst) > 0 ? 'by data' : 'none',
  },
  fixes: ({ layouts = [] }, view) => layouts.map((layout) => layoutLines(layout, view)),
});

function layoutLines(layout: LayoutFix, { style }: View): string[] {
  const { array, kind, description, alternative } = layout;
  const block = (fix: LayoutFix, label: string): string[] => [
    ...wrap(`${fix.description}.`, `${style.bold(label)} `, '  '),
    ...indented(fix.code, 4),
    ...wrap(describeOutcome(fix), '  '),
  ];
  if (kind === 'none')
    return wrap(
      `${description}. Change which lane takes which element.`,
      `${style.bold(`Layout of ${array}:`)} `,
      '  ',
    );
  return [...block(layout, `Fix for ${array}:`), ...(alternative ? block(alternative, 'Or:') : [])];
}
