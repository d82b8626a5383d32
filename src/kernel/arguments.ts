import { splitOutsideBrackets } from '../language/dims.js';
import type { Params } from '../language/quantity.js';
import { leaf, type Schema } from '../language/schema.js';
import { DIMENSIONS } from '../language/units.js';
import { readNumber, readText } from '../language/values.js';
import type { Argument } from './kernel.js';

/** A list, or its text: `ptr,ptr,n,{ptr,4}`. */
export function argumentsSchema(): Schema<Argument[]> {
  return leaf({ type: ['array', 'string', 'number'] }, (value, params) => {
    const items = Array.isArray(value) ? value : splitOutsideBrackets(readText(value));
    return items.map((item) => readArgument(item, params));
  });
}

function readArgument(value: unknown, params: Params): Argument {
  if (Array.isArray(value)) return value.map((field) => readArgument(field, params));
  if (value === null) return 0;
  const text = readText(value);
  const fields = /^[[{](.*)[\]}]$/.exec(text)?.[1];
  if (fields !== undefined) return readArgument(splitOutsideBrackets(fields), params);
  if (/^ptr$/i.test(text)) return 'ptr';
  if (/^(true|false|null)$/i.test(text)) return Number(/^true$/i.test(text));
  if (/^-?(\d+|0x[\da-f]+)$/i.test(text) && !Number.isSafeInteger(Number(text))) return text;
  return readNumber(text, DIMENSIONS.number, params, { min: -Infinity, max: Infinity });
}
