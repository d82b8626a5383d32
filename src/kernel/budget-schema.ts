import { count, positive, quantity, share, size, text } from '../language/fields.js';
import { described, optionalFields, type Schema } from '../language/schema.js';
import { DIMENSIONS } from '../language/units.js';
import type { Budget, BudgetName, Exemptions } from './budget.js';

export function budgetFields(): Record<BudgetName, Schema<number>> {
  return {
    minOccupancy: described('least occupancy, such as 25%', share()),
    minBlocksPerSm: described('fewest resident blocks per SM', count()),
    maxRegisters: described('most registers per thread', count()),
    maxStackBytes: described('largest stack frame per thread', size()),
    maxSmem: described('most shared memory per block, static plus dynamic', size()),
    maxSpillBytes: described('most spill stores plus spill loads', size()),
    minWaveEfficiency: described('least efficiency of the waves per SM, such as 80%', share()),
    maxBankConflict: described('worst bank conflict; 1 is none', quantity(DIMENSIONS.ratio, { min: 1 })),
    minCoalescing: described('least coalescing of any global access, such as 80%', share()),
    maxTime: described('longest estimated time, such as 500us', positive(DIMENSIONS.seconds)),
  };
}

export function budgetSchema(): Schema<Budget> {
  return optionalFields(budgetFields());
}

export function exemptionsSchema(): Schema<Exemptions> {
  return optionalFields(Object.fromEntries(Object.keys(budgetFields()).map((name) => [name, text()])));
}
