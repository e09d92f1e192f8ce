import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["dist", "**/generated"] },
  js.configs.recommended,
  // Tests and scripts use the globals of both Node and the page that they drive.
  {
    files: ["**/*.{js,mjs,jsx}"],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    rules: { "no-undef": "off" },
  },
  ...typescript.configs.recommendedTypeChecked.map((own) => ({ ...own, files: ["{src,playground}/**/*.{ts,tsx}"] })),
  {
    files: ["{src,playground}/**/*.{ts,tsx}"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
];
