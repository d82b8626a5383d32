import { share, size } from '../language/fields.js';
import { optionalFields, type Schema } from '../language/schema.js';
import type { GemmLibrary } from './gemm-library.js';

export function gemmLibrarySchema(): Schema<Partial<GemmLibrary>> {
  return optionalFields({ efficiency: share(), alignment: size(1) });
}
