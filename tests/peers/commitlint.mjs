// Prints, for each configuration file and each message on standard input, the rules that
// commitlint finds broken, each with its level.
import path from "node:path";
import { text } from "node:stream/consumers";

import lint from "@commitlint/lint";
import load from "@commitlint/load";

/** @type {{ files: string[], messages: string[] }} */
const { files, messages } = JSON.parse(await text(process.stdin));

/**
 * @param {string} file
 * @returns {Promise<string[][]>}
 */
async function verdicts(file) {
  const config = await load({}, { cwd: path.dirname(file), file });
  const options = {
    parserOpts: /** @type {object | undefined} */ (config.parserPreset?.parserOpts),
    plugins: config.plugins,
    ignores: config.ignores,
    defaultIgnores: config.defaultIgnores,
  };

  const all = [];
  for (const message of messages) {
    const { errors, warnings } = await lint(message, config.rules, options);
    all.push([...errors.map(({ name }) => `error ${name}`), ...warnings.map(({ name }) => `warn ${name}`)]);
  }
  return all;
}

const results = [];
for (const file of files) {
  results.push(await verdicts(path.resolve(file)));
}
console.log(JSON.stringify(results));
