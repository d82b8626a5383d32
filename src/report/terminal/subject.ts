import type { Result } from '../../analysis/result.js';
import { shortName } from '../short-name.js';
import { withoutParameters } from '../../kernel/name.js';

export function shortId(id: string): string {
  return shortName(withoutParameters(id), 56);
}

/** "transpose on H100 SXM". */
export function subjectOf({ id, gpuName }: Pick<Result, 'id' | 'gpuName'>): string {
  return `${shortId(id)} on ${gpuName}`;
}
