import type { BankRule } from '../../src/gpu/gpu.js';
export const HOPPER = {
  sm: { warpSize: 32 },
  banks: {
    count: 32,
    width: 4,
    basis: 'measured',
    pairedLoads: true,
    matrixOps: ['ldmatrix', 'stmatrix'],
    phases: [
      { width: 4, lanes: 32 },
      { width: 8, lanes: 16 },
      { width: 16, lanes: 8 },
    ],
  } as BankRule,
  coalescing: { sector: 32, line: 128, basis: 'documented' as const },
};
