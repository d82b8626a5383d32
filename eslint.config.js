import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';
import noImportCycle from './scripts/no-import-cycle.js';

/** The folders of src/. Each imports only from the rows above its own. */
const layers = [
  ['base'],
  ['platform'],
  ['schema', 'io'],
  ['ptx/parse'],
  ['gpu', 'kernel'],
  ['recording'],
  ['importers'],
  ['warp'],
  ['accesses', 'ptx'],
  ['model'],
  ['workloads', 'findings'],
  ['calibration'],
  ['inputs'],
  ['analysis'],
  ['programs'],
  ['check', 'diff', 'tune'],
  ['report'],
  ['cli'],
];

const layerRules = layers.slice(0, -1).flatMap((row, depth) =>
  row.map((folder) => {
    const forbidden = layers
      .slice(depth)
      .flat()
      .filter((other) => other !== folder);
    // The parser is a layer of its own, below the importers and the rest of ptx/.
    const isParser = folder === 'ptx/parse';
    const parser = forbidden.includes('ptx/parse') ? '' : '(?!parse/)';
    const regex = `^(\\.\\./)+(${forbidden.join('|')})/${parser}${isParser ? '|^\\.\\./[^.]' : ''}`;
    return {
      files: [`src/${folder}/**`],
      ignores: folder === 'ptx' ? ['src/ptx/parse/**'] : [],
      rules: {
        'no-restricted-imports': [
          'error',
          { patterns: [{ regex, message: 'A folder imports only from the layers above it.' }] },
        ],
        'no-restricted-globals': ['error', 'process', 'console'],
      },
    };
  }),
);

export default defineConfig(
  { ignores: ['dist', '.compiled', 'test/fixtures'] },
  js.configs.recommended,
  typescript.configs.strict,
  {
    rules: {
      eqeqeq: 'error',
      'no-eval': 'error',
      'no-new-func': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**'],
    plugins: { local: { rules: { 'no-import-cycle': noImportCycle } } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      'local/no-import-cycle': 'error',
      // The build loads a module at its first use, and copies its exports then.
      'no-restricted-syntax': [
        'error',
        {
          selector: 'ImportDeclaration[specifiers.length=0]',
          message: 'An import must not be for its side effects.',
        },
        {
          selector: 'ExportNamedDeclaration > VariableDeclaration[kind!="const"]',
          message: 'An export must not change.',
        },
      ],
    },
  },
  {
    files: ['test/**'],
    rules: { '@typescript-eslint/no-explicit-any': 'off', '@typescript-eslint/no-non-null-assertion': 'off' },
  },
  {
    files: ['**/*.cjs'],
    languageOptions: {
      sourceType: 'commonjs',
      globals: { exports: 'writable', __dirname: 'readonly', console: 'readonly', process: 'readonly' },
    },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  layerRules,
);
