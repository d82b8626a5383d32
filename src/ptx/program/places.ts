import { defined } from '../../base/records.js';
import type { Place } from '../execution.js';
import type { Module, Position } from '../parse/syntax.js';

/** Whose code a file holds. A report names the innermost line of the lowest rank. */
const USER = 0;
const LIBRARY = 1;
const INTRINSICS = 2;
const PTX_ONLY = 3;

const INTRINSICS_FILE =
  /(?:^|\/)(?:sm_\d+_\w+\.h(?:pp)?|(?:cuda_(?:fp\d+|bf16|pipeline\w*|awbarrier\w*)|device_\w*functions|math_functions|vector_functions|texture_\w+|surface_\w+|mma|__clang_cuda\w+)\.h(?:pp)?|standard\.py)$/;
const LIBRARY_FILE =
  /^\/usr\/(?:include|lib|local\/cuda)|^\/opt\/(?:cuda|nvidia)|\/targets\/[^/]+\/include\/|GPU Computing Toolkit|-packages\/|\/include\/(?:cccl|cub|thrust|cute|cutlass|crt|cooperative_groups|c\+\+)[/.]/;
const LONGEST_TEXT = 200;

export interface RankedPlace {
  place: Place;
  rank: number;
}

interface SourceFile {
  path: string;
  rank: number;
  lines?: string[];
  places: Map<number, RankedPlace>;
}

/** Finds the user's line for each statement. Statements of one line share one `Place`. */
export class Places {
  private readonly files = new Map<number, SourceFile | undefined>();

  constructor(private readonly module: Module) {}

  of(position: Position | undefined, ptxLine: number): RankedPlace {
    let best: { at: Position; file: SourceFile } | undefined;
    for (let at = position; at && best?.file.rank !== USER; at = at.inlinedAt) {
      const file = this.file(at.source);
      if (file && (!best || file.rank < best.file.rank)) best = { at, file };
    }
    if (!best) return { place: { location: { file: this.module.file, line: ptxLine } }, rank: PTX_ONLY };

    const ranked = best.file.places.get(best.at.line) ?? this.describe(best.file, best.at.line);
    best.file.places.set(best.at.line, ranked);
    return ranked;
  }

  /** Whether a function's own lines tell the user less than the line that calls it. */
  static prefersCaller(own: RankedPlace, caller: RankedPlace): boolean {
    return caller.rank < own.rank;
  }

  private describe(file: SourceFile, line: number): RankedPlace {
    file.lines ??= this.read(file);
    const sourceText = file.lines[line - 1]?.trim().slice(0, LONGEST_TEXT) || undefined;
    return { place: defined({ location: { file: file.path, line }, sourceText }), rank: file.rank };
  }

  private file(source: number): SourceFile | undefined {
    if (!this.files.has(source)) {
      const path = this.module.sources.get(source);
      this.files.set(
        source,
        path === undefined ? undefined : { path, rank: rankOf(path), places: new Map() },
      );
    }
    return this.files.get(source);
  }

  /** Also corrects the file's path, when it is found somewhere else than recorded. */
  private read(file: SourceFile): string[] {
    const found = this.module.sourceFile?.(file.path);
    file.path = found?.path ?? file.path;
    return found?.lines ?? [];
  }
}

/** Whether a source file is one of CUDA's, or of a library that the user only calls. */
export function isLibraryFile(path: string): boolean {
  return rankOf(path) !== USER;
}

function rankOf(path: string): number {
  const portable = path.replaceAll('\\', '/');
  return INTRINSICS_FILE.test(portable) ? INTRINSICS : LIBRARY_FILE.test(portable) ? LIBRARY : USER;
}
