/** How an architecture's matrix library (cuBLAS, hipBLASLt) cuts up a product, and how well it runs. */
export interface GemmLibrary {
  /** The share of the published peak that the inner loop of a large tile sustains. */
  efficiency: number;
  /** Rows whose bytes are not a multiple of this cannot use the fast kernels. */
  alignment: number;
}

/** What is assumed for a GPU whose spec has no `gemm` block. */
export const DEFAULT_GEMM_LIBRARY: GemmLibrary = { efficiency: 0.85, alignment: 16 };
