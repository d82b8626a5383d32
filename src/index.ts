/** The library. Each function returns what its command prints with --json. docs/library.md has examples. */
export { type AnalysisOptions, analyze } from './analysis/analyze.js';
export { analyzeGemm, type GemmOptions, type GemmResult } from './analysis/gemm.js';
export { describeGpus, type GpuResult } from './analysis/gpus.js';
export { analyzeLlm, type LlmOptions, type LlmResult } from './analysis/llm.js';
export type { Report, Result, Section } from './analysis/result.js';
export { whatIf, type WhatIfOptions, type WhatIfResult } from './analysis/what-if.js';
export { check, type CheckOptions } from './check/check.js';
export type { CheckReport, Verdict } from './check/verdict.js';
export type { Finding, RuleId, Severity } from './findings/finding.js';
export { findGpu } from './gpu/catalog.js';
export type { Gpu, Sm } from './gpu/gpu.js';
export { type Descriptor, importKernels } from './inputs/import.js';
export type { InputOptions } from './inputs/options.js';
export type { Kernel } from './kernel/kernel.js';
export type { Caveat } from './language/caveats.js';
export { InputError, type Location, type Problem } from './language/errors.js';
export { type BlockNeeds, blocksPerSm } from './model/residency.js';
export type { Bottleneck, Time } from './model/time/time.js';
