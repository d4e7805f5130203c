// Compiles the spec's schemas into validators.js, so that k6 neither loads Ajv nor compiles at run time.
const fs = require("node:fs");
const Ajv = require("ajv/dist/2020");
const standalone = require("ajv/dist/standalone");
const addFormats = require("ajv-formats");
const esbuild = require("esbuild");
const yaml = require("yaml");

const { schemas } = yaml.parse(fs.readFileSync("openapi.yaml", "utf8")).components;
const ajv = addFormats(new Ajv({ schemas, code: { source: true } }));
esbuild.buildSync({
  stdin: { contents: standalone(ajv, { Task: "Task", Error: "Error" }), resolveDir: process.env.NODE_PATH },
  bundle: true,
  format: "cjs",
  minify: true,
  outfile: "validators.js",
});
