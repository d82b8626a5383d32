/** The limits that `check` holds a kernel to. Shares run from 0 to 1. */
export interface Budget {
  minOccupancy?: number;
  minBlocksPerSm?: number;
  maxRegisters?: number;
  maxStackBytes?: number;
  maxSmem?: number;
  maxSpillBytes?: number;
  minWaveEfficiency?: number;
  maxBankConflict?: number;
  minCoalescing?: number;
  maxTime?: number;
}

export type BudgetName = keyof Budget;

/** The budgets that a kernel may break, each with the reason. */
export type Exemptions = Partial<Record<BudgetName, string>>;
