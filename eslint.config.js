import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["build*/", ".cache/", "**/dist/"] },
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["**/*.ts", "**/*.tsx"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    // Users' text stays text.
    rules: {
      "no-restricted-syntax": [
        "error",
        "JSXIdentifier[name='dangerouslySetInnerHTML']",
        "Identifier[name='innerHTML']",
      ],
    },
  },
);
