import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ['tests/*.js', 'pin.js'], languageOptions: { globals: globals.node } },
  {
    rules: {
      // Names come from users' files, and must stay text.
      'no-restricted-properties': ['error', { property: 'innerHTML' }, { property: 'insertAdjacentHTML' }],
    },
  },
];
