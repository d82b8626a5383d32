import { it } from 'vitest';
import { importDamaged, SAMPLES } from './fuzz.js';

it.each(SAMPLES)('a damaged %s gives sound kernels or a message', (sample) => importDamaged(sample, 12));
