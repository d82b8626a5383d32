/** JavaScript callers have no type checker, so the library checks the form of what it is given. */
import { fail } from './errors.js';
import { formatList, quote } from './format.js';
import { isRecord } from './records.js';

/** What an option must be, in words and as a test. */
export type Form = readonly [expected: string, holds: (value: unknown) => boolean];

const isText = (value: unknown): boolean => typeof value === 'string';

export const TEXT: Form = ['a text', isText];
export const TEXTS: Form = ['a text, or a list of them', (value) => [value].flat().every(isText)];
export const LIST: Form = ['a list of texts', (value) => Array.isArray(value) && value.every(isText)];
export const OBJECT: Form = ['an object', isRecord];
export const FUNCTION: Form = ['a function', (value) => typeof value === 'function'];
export const BOOLEAN: Form = ['true or false', (value) => typeof value === 'boolean'];

export function oneOf(choices: readonly string[]): Form {
  return [formatList(choices.map(quote), 'or'), (value) => choices.includes(value as string)];
}

export function listOf([expected, holds]: Form): Form {
  return [`a list of ${expected}`, (value) => Array.isArray(value) && value.every(holds)];
}

export function requireForm(name: string, value: unknown, [expected, holds]: Form): void {
  if (!holds(value)) fail('usage', `${name} must be ${expected}`, 'see docs/library.md');
}

/** Options that are left out pass. */
export function requireOptions<T extends object>(options: T, forms: { [K in keyof T]?: Form }): void {
  requireForm('the options', options, OBJECT);
  for (const [name, form] of Object.entries(forms) as [keyof T & string, Form][])
    if (options[name] !== undefined) requireForm(`the option ${quote(name)}`, options[name], form);
}

/** An object as the text of a document, which the same schema then checks as it would a file. */
export function asDocument(value: object, what: string): string {
  try {
    return JSON.stringify(
      value,
      (_, item) => (typeof item === 'number' && !Number.isFinite(item) ? String(item) : item),
      1,
    );
  } catch {
    return fail('usage', `${what} is not plain data`, 'give only objects, lists, texts and numbers');
  }
}
