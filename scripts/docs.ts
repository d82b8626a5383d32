/** Rewrites the JSON Schemas, and the command output in the manual or in the pages that are named. */
import { writeFileSync } from 'node:fs';
import { manualPages, pageText, SCHEMA_FILES, schemaText } from './generated.js';

const named = process.argv.slice(2);
if (named.length === 0) for (const file of SCHEMA_FILES) writeFileSync(file, schemaText(file));
for (const page of named.length > 0 ? named : manualPages()) writeFileSync(page, pageText(page));
