/** Rewrites docs/accuracy.md and its plot from the recorded measurements. */
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { kernelSections } from './accuracy/kernel-sections.js';
import { kernelTrials, type SetName, SETS } from './accuracy/kernels.js';
import { accuracyPlot } from './accuracy/plot.js';
import { workloadSections } from './accuracy/workloads.js';

const PLOT = 'images/accuracy.svg';
const [page, plot] = ['accuracy.md', PLOT].map((name) =>
  fileURLToPath(new URL(`../docs/${name}`, import.meta.url)),
);

const trials = (Object.keys(SETS) as SetName[]).flatMap(kernelTrials);
const text = `# Accuracy

How far the estimates are from times measured on an H100 SXM and an H200 SXM. No other GPU was measured.
\`npm run accuracy\` writes this page from the recorded measurements, and needs no GPU.

${kernelSections(trials, PLOT)}

${workloadSections()}
`;
writeFileSync(plot, accuracyPlot(trials));
writeFileSync(page, await format(text, { ...(await resolveConfig(page)), filepath: page }));
