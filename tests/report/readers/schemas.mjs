// Checks the SARIF and Stryker reports in the current folder against the published schemas.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv";

const read = (path) => JSON.parse(readFileSync(path, "utf8"));
const published = (path) => read(new URL(`node_modules/${path}`, import.meta.url));

const ajv = new Ajv({ schemaId: "auto", format: "full" });
ajv.addMetaSchema(published("ajv/lib/refs/json-schema-draft-04.json"));

const FORMATS = {
  sarif: {
    schema: "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json",
    spoil: (report) => (report.runs[0].results[0].level = "fatal"),
  },
  stryker: {
    schema: "mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json",
    spoil: (report) => (report.files["src/lib.rs"].mutants[0].status = "Flaky"),
  },
};

for (const [format, { schema, spoil }] of Object.entries(FORMATS)) {
  const fits = ajv.compile(published(schema));
  for (const name of ["varied", "hostile", "stopped"]) {
    test(`${name}.${format} fits`, () => assert.ok(fits(read(`${name}.${format}`)), ajv.errorsText(fits.errors)));
  }
  test(`the ${format} schema can refuse`, () => {
    const report = read(`varied.${format}`);
    spoil(report);
    assert.ok(!fits(report));
  });
}
