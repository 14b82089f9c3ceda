import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { files: ['src/**'], languageOptions: { globals: globals.browser }, rules: { 'no-restricted-properties': ['error', { property: 'innerHTML' }] } },
  { files: ['test/**'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
